"""Text as pixels. It is set straight from the font, so a dollar sign is never taken for mathematics."""

import re
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags
from PIL import Image

# Each character is taken from the first of these that is installed and has it. DejaVu Sans comes with matplotlib.
FAMILIES = (
    *("Liberation Sans", "Arial", "DejaVu Sans"),
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Hiragino Sans", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Thai", "Noto Emoji", "Symbola"),
)
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")  # in a font of one colour they show as boxes


@dataclass(frozen=True)
class Ink:
    mask: Image.Image
    rise: int
    """How far the top of the mask lies above the baseline."""


@dataclass(frozen=True)
class Font:
    size: int
    bold: bool = False

    @property
    def line_height(self) -> int:
        return round(self.size * 1.25)

    def ink(self, text: str) -> Ink:
        return _ink(self, text)

    def width(self, text: str) -> int:
        return self.ink(text).mask.width

    def fitted(self, text: str, room: float, is_prose: bool = False) -> str:
        """A name is cut in the middle if need be, because long names often differ only at their end."""
        kept = len(text)
        shown = text
        while kept and (width := self.width(shown)) > room:
            kept = min(kept - 1, int(kept * room / width))
            tail = 0 if is_prose or text.endswith("…") else kept // 3
            shown = f"{text[: kept - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"
        return shown

    def wrapped(self, text: str, room: float, most_lines: int, is_prose: bool = False) -> list[str]:
        lines: list[str] = []
        while len(lines) < most_lines - 1 and (width := self.width(text)) > room:
            end = max(1, int(len(text) * room / width))
            while end > 1 and self.width(text[:end]) > room:
                end -= 1
            end = space if (space := text.rfind(" ", 0, end + 1)) > 0 else end
            lines.append(text[:end])
            text = text[end:].lstrip()
        return [*lines, self.fitted(text, room, is_prose)]


@cache
def _face(bold: bool) -> FT2Font:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    bold_ones = {font.name for font in font_manager.fontManager.ttflist if font.weight == 700 and bold}
    wanted = (
        font_manager.FontProperties(family=[family], weight=700 if family in bold_ones else 400)
        for family in FAMILIES
        if family in installed
    )
    return font_manager.get_font([font_manager.findfont(properties) for properties in wanted])


@lru_cache(maxsize=1024)
def _ink(font: Font, text: str) -> Ink:
    face = _face(font.bold)
    face.set_size(font.size, 72)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box that names its script
        face.set_text(_SKIN_TONES.sub("", text), flags=LoadFlags.TARGET_LIGHT, features=("-kern",))
    face.draw_glyphs_to_bitmap()
    rise = (face.get_width_height()[1] - face.get_descent()) / 64
    return Ink(Image.fromarray(face.get_image().copy()), round(rise))
