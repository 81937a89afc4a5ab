"""Pixels as a PNG. Pillow's encoder tries every filter on every row, which takes longer than drawing the chart."""

import struct

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}
_NO_FILTER = b"\0"
"""Flat colours compress best as they are."""


def as_png(pixels: NDArray[np.uint8]) -> bytes:
    """From rows of RGB or RGBA."""
    height, width, channels = pixels.shape
    header = struct.pack("!II5B", width, height, 8, _COLOUR_TYPES[channels], 0, 0, 0)
    packer = zlib_ng.compressobj(2)
    packed = b"".join(packer.compress(_NO_FILTER + row.tobytes()) for row in pixels) + packer.flush()
    return _SIGNATURE + b"".join(map(_chunk, (b"IHDR" + header, b"IDAT" + packed, b"IEND")))


def _chunk(named: bytes) -> bytes:
    return struct.pack("!I", len(named) - 4) + named + struct.pack("!I", zlib_ng.crc32(named))
