"""Marks at pixel positions, and their PNG. Painting on Agg directly skips the figures and axes that cost the time."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from core.rendering.drawing.lettering import Font
from core.rendering.drawing.png import as_png
from core.rendering.drawing.theme import HEIGHT, INK, LABEL, WIDTH
from core.rendering.reply import Tip

Floats = NDArray[np.float64]
Align = Literal["left", "centre", "right"]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True)
class Text:
    text: str
    box: Box
    font: Font
    colour: str

    @classmethod
    def at(cls, text: str, x: float, y: float, font: Font = LABEL, colour: str = INK, align: Align = "left") -> "Text":
        """`y` is the middle of a capital letter."""
        ink = font.ink(text)
        left = round(x - ink.mask.width * {"left": 0, "centre": 0.5, "right": 1}[align])
        top = round(y + font.size * 0.35) - ink.rise - 1
        return cls(text, Box(left, top, left + ink.mask.width, top + ink.mask.height), font, colour)


@dataclass(frozen=True)
class Shape:
    kind: Literal["bars", "area", "line", "dashes", "dots"]
    points: Floats
    """Rows of x and y; for bars, of left, top, right and bottom. A NaN breaks a line."""
    colour: str
    size: float = 0
    """A line's width, or a dot's radius."""
    opacity: float = 1


@dataclass
class Canvas:
    height: int = HEIGHT
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    tips: list[Tip] = field(default_factory=list)

    def tip(self, box: Box, text: str) -> None:
        """A mark too small to point at is given more room."""
        width, height = max(box.width, 4), max(box.height, 12)
        left, top = box.left - (width - box.width) / 2, box.top - (height - box.height) / 2
        left, width = (round(100 * each / WIDTH, 2) for each in (left, width))
        top, height = (round(100 * each / self.height, 2) for each in (top, height))
        self.tips.append(Tip(text=text, left=left, top=top, width=width, height=height))

    def write(
        self, text: str, x: float, y: float, font: Font = LABEL, colour: str = INK, align: Align = "left"
    ) -> None:
        self.texts.append(Text.at(text, x, y, font, colour, align))

    def write_if_clear(self, text: Text, within: Box, backing: str | None = None) -> bool:
        """Unless it would cross other text or the edge of `within`. A backing colour hides gridlines behind it."""
        left, top, right, bottom = text.box
        inside = within.left <= left and right <= within.right and within.top <= top and bottom <= within.bottom
        padded = Box(left - 4, top - 1, right + 4, bottom + 1)
        if is_clear := inside and not any(padded.overlaps(other.box) for other in self.texts):
            self.texts.append(text)
            if backing:
                self.bars(padded, backing)
        return is_clear

    def bars(self, boxes: ArrayLike, colour: str) -> None:
        self.shapes.append(Shape("bars", np.asarray(boxes, float).reshape(-1, 4), colour))

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, opacity: float = 1) -> None:
        self.shapes.append(Shape("area", np.column_stack((x, y)), colour, opacity=opacity))

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float, dashed: bool = False) -> None:
        self.shapes.append(Shape("dashes" if dashed else "line", np.column_stack((x, y)), colour, width))

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, radius: float, opacity: float = 1) -> None:
        self.shapes.append(Shape("dots", np.column_stack((x, y)), colour, radius, opacity))

    def png(self) -> bytes:
        renderer, downwards = _renderer(self.height), Affine2D().scale(1, -1).translate(0, self.height)
        pixels = np.asarray(renderer.buffer_rgba())
        pixels.fill(255)
        for shape in self.shapes:
            if len(shape.points):
                _paint(renderer, shape, downwards)
        image = Image.fromarray(pixels)
        image.readonly = 0  # so that it writes on the same pixels, not on a copy
        for text in self.texts:
            image.paste(text.colour, (int(text.box.left), int(text.box.top)), text.font.ink(text.text).mask)
        return as_png(pixels)


@lru_cache(maxsize=1)
def _renderer(height: int) -> Any:
    """Fresh memory for each picture would cost as much as painting it."""
    return RendererAgg(WIDTH, height, 72)  # type: ignore[no-untyped-call]


def _paint(renderer: RendererBase, shape: Shape, downwards: Affine2D) -> None:
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    colour = to_rgba(shape.colour, shape.opacity)
    match shape.kind:
        case "bars":
            corners = shape.points.round()[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
            renderer.draw_path(pen, Path.make_compound_path_from_polys(corners), downwards, colour)
        case "area":
            renderer.draw_path(pen, Path(shape.points), downwards, colour)
        case "dots":
            dot = Affine2D().scale(shape.size)
            renderer.draw_markers(pen, Path.unit_circle(), dot, Path(shape.points), downwards, colour)
        case "line" | "dashes":
            pen.set_foreground(colour)
            pen.set_linewidth(shape.size)
            pen.set_joinstyle("round")
            pen.set_capstyle("round")
            if shape.kind == "dashes":
                pen.set_dashes(0, [shape.size * 1.2, shape.size * 2.2])
            renderer.draw_path(pen, Path(shape.points), downwards)
