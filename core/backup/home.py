"""Which files of a home are copied as they are, and which belong to the machine that it is on."""

import os
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import make_url

from core.settings import Settings
from core.store.occupancy import IN_USE, ROTATING

UNPACKED = ".restoring"
"""Where a restore keeps its files until all is checked."""


def machine_files(settings: Settings) -> set[Path]:
    """They are no part of a backup, and a home that has only these is empty."""
    databases = [settings.home / "state.db"]
    if settings.database_url.startswith("sqlite"):
        databases.append(Path(make_url(settings.database_url).database or "").resolve())
    with_logs = {Path(f"{path}{end}") for path in databases for end in ("", "-wal", "-shm", "-journal")}
    return with_logs | {settings.home / name for name in (IN_USE, ROTATING, UNPACKED, "lost+found")}


def other_files(settings: Settings) -> Iterator[Path]:
    """All but the tables, the state and the keys: templates, saved charts, and whatever the operator put there."""
    apart = machine_files(settings) | {settings.tables_dir, settings.key_file, settings.next_key_file}
    return _under(settings.home, apart | set(settings.home.glob(".secret*")), ())


def _under(folder: Path, apart: set[Path], above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, unless they lead in a circle."""
    above = (*above, folder.resolve())
    for path in sorted(set(folder.iterdir()) - apart):
        if path.is_file():
            yield path
        elif path.is_dir() and not any(each.is_relative_to(path.resolve()) for each in above):
            yield from _under(path, apart, above)


def for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
