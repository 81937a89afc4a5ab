"""The zip that an admin uploads to Teams: a manifest and two icons."""

import io
import json
import zipfile
from importlib.metadata import version
from importlib.resources import files

from PIL import Image, ImageDraw

_GRID = 32
_BARS = ((10, 18), (16, 14), (22, 10))
"""The middle and the top of each bar of the mark."""


def app_package(app_id: str, website: str) -> bytes:
    manifest = json.loads(files("bots.teams").joinpath("manifest.json").read_text(encoding="utf-8"))
    links = dict.fromkeys(("websiteUrl", "privacyUrl", "termsOfUseUrl"), website)
    manifest |= {"id": app_id, "version": version("sayso"), "developer": {"name": "Sayso", **links}}
    manifest["bots"][0]["botId"] = app_id
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("manifest.json", json.dumps(manifest, indent=2))
        # Teams rounds the colour icon's corners itself, and wants the outline white on nothing.
        package.writestr("color.png", _icon(192, manifest["accentColor"], margin=10))
        package.writestr("outline.png", _icon(32, "#ffffff00", margin=0))
    return out.getvalue()


def _icon(pixels: int, background: str, margin: int) -> bytes:
    """A speech bubble with three bars cut out of it, drawn large and scaled down for smooth edges."""
    unit = 16
    mark = Image.new("L", ((_GRID + 2 * margin) * unit,) * 2)
    draw = ImageDraw.Draw(mark)

    def box(*edges: float) -> list[float]:
        return [(edge + margin) * unit for edge in edges]

    draw.rounded_rectangle(box(0, 0, _GRID, _GRID), 9 * unit, fill=255, corners=(True, True, True, False))
    for middle, top in _BARS:
        draw.rounded_rectangle(box(middle - 2, top - 2, middle + 2, 24), 2 * unit, fill=0)
    icon = Image.new("RGBA", (pixels, pixels), background)
    icon.paste("#ffffff", mask=mark.resize(icon.size, Image.Resampling.BOX))
    out = io.BytesIO()
    icon.save(out, "PNG")
    return out.getvalue()
