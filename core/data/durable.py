"""What every writer of a version's file does alike."""

import os
from pathlib import Path

_SMALL_TABLE_BYTES = 2_000_000
_SMALL_BLOCK, _LARGE_BLOCK = 16_384, 262_144


def block_size(data_bytes: int) -> int:
    """Small blocks keep a small table's file small, but they double the size of a large one."""
    return _SMALL_BLOCK if data_bytes < _SMALL_TABLE_BYTES else _LARGE_BLOCK


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
