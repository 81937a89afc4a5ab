"""Makes a chart small enough for Teams, which accepts a larger one and then does not show it."""

import io

from PIL import Image

MOST_PIXELS = 1024
_MOST_BYTES = 1_000_000


def scaled(png: bytes, pixels: int) -> bytes:
    """At most `pixels` each way. A palette makes it about a third of the size, which matters inside a message."""
    with Image.open(io.BytesIO(png)) as original:
        picture = original.convert("RGB")
    picture.thumbnail((pixels, pixels), Image.Resampling.HAMMING)
    out = io.BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(out, "PNG")
    return out.getvalue() if out.tell() <= _MOST_BYTES else scaled(png, pixels * 3 // 4)
