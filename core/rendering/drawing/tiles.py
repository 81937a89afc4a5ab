"""A few figures, each written large on a tile of its own."""

import math

import numpy as np

from core.rendering.drawing.frame import ROOM, Frame
from core.rendering.drawing.lettering import Font
from core.rendering.drawing.plot import Plot
from core.rendering.drawing.theme import INK, MUTED, PALETTE, TILE
from core.rendering.fields import Field
from core.rendering.formats import exact

_GAP, _PADDING, _HEIGHT = 20, 30, 190
_CAPTION, _CHANGE = Font(28), Font(26)
_CHANGE_HEIGHT = 44
_LONGEST_FULL_FIGURE = 11


def draw_tiles(frame: Frame, plot: Plot) -> None:
    tiles = _tiles(plot)
    columns = 2 if len(tiles) == 4 else min(len(tiles), 3)
    width = (ROOM + _GAP) / columns - _GAP
    room = width - 2 * _PADDING
    captions = [_CAPTION.wrapped(caption, room, 2) for caption, _ in tiles]
    changes = [_CHANGE.wrapped(change, room, 2) if change else [] for change in _changes(plot, len(tiles))]
    below = _CHANGE_HEIGHT * max(map(len, changes))
    height = _HEIGHT + _CAPTION.line_height * (max(map(len, captions)) - 1) + below
    body = frame.body(math.ceil(len(tiles) / columns) * (height + _GAP) - _GAP + 10)
    widest = max(Font(84, bold=True).width(figure) for _, figure in tiles)
    font = Font(min(84, int(84 * room / widest)), bold=True)
    for index, ((_, figure), lines) in enumerate(zip(tiles, captions, strict=True)):
        left, top = body.left + index % columns * (width + _GAP), body.top + index // columns * (height + _GAP)
        frame.canvas.bars([left, top, left + width, top + height], TILE)
        frame.canvas.bars([left, top, left + width, top + 5], PALETTE[0])
        for row, line in enumerate(lines):
            frame.canvas.write(line, left + _PADDING, top + 46 + row * _CAPTION.line_height, _CAPTION, MUTED)
        frame.canvas.write(figure, left + _PADDING, top + height - below - 70, font, INK)
        for row, line in enumerate(changes[index]):
            frame.canvas.write(line, left + _PADDING, top + height - below + row * _CHANGE.line_height, _CHANGE, INK)


def _changes(plot: Plot, count: int) -> list[str]:
    if plot.choice.x:
        return [""] * count
    return [measure.change if (measure := y.shape.measures.get(y.column.name)) else "" for y in plot.choice.y]


def _tiles(plot: Plot) -> list[tuple[str, str]]:
    if plot.choice.x is None:
        return [(y.heading, _figure(y, value)) for y, value in zip(plot.choice.y, plot.series[0].values, strict=True)]
    return [
        (f"{series.name}, {name}" if len(plot.series) > 1 else name, _figure(series.measure, series.values[at]))
        for at, name in enumerate(plot.names)
        for series in plot.series
    ]


def _figure(measure: Field, value: float) -> str:
    if np.isnan(value):
        return "n/a"
    full = measure.style.full(exact(float(value)))
    return full if len(full) <= _LONGEST_FULL_FIGURE else measure.style.short(float(value), abs(value))
