"""A scatter plot: one dot for each row."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from core.rendering.chart_rules import Choice
from core.rendering.drawing.axes import draw_grid, grid_margin
from core.rendering.drawing.canvas import Box, Canvas, Floats, Text
from core.rendering.drawing.frame import Frame
from core.rendering.drawing.plot import MOST_SERIES, place_of
from core.rendering.drawing.scales import Scale, round_numbers
from core.rendering.drawing.theme import INK, OTHER, PALETTE, SMALL, STRONG
from core.rendering.drawing.ticks import scale_ticks, write_ticks
from core.rendering.drawing.tips import MOST_TIPS
from core.rendering.fields import Field
from core.rendering.formats import counted
from core.rendering.outline import Outline

_MOST_NAMED = 40


def draw_scatter(frame: Frame, outline: Outline, choice: Choice) -> None:
    canvas, across, (up,) = frame.canvas, choice.x, choice.y
    assert across
    xs, ys = np.array([place_of(across, cell) for cell in across.cells]), np.array(up.numbers, float)
    known = ~np.isnan(xs + ys)
    count = int(known.sum())
    if count < outline.size:
        frame.footnotes.append(f"{counted(outline.size - count, 'row')} without both values left out.")
    groups = _groups(choice.series, known)
    if choice.series:
        frame.legend((name, colour) for name, colour, _ in groups)

    body = frame.body(at_least=460)
    grid = round_numbers(ys[known].min(), ys[known].max(), 5, up.column.kind == "integer")
    low, high = float(np.nanmin(xs)), float(np.nanmax(xs))
    if across.role != "time":
        low, *_, high = round_numbers(low, high, 8, across.column.kind == "integer")
    left, pad = body.left + grid_margin(grid, up), (high - low) * 0.02 or 1
    x = Scale(low - pad, high + pad, left, body.right)
    ticks = scale_ticks(across, x, low, high)
    floor = body.bottom - 44 - 27 * max((len(tick.lines) for tick in ticks), default=0)
    y = Scale(grid[0], grid[-1], floor, body.top + 52)
    canvas.write(STRONG.fitted(up.heading, body.width), body.left, body.top + 12, STRONG)
    canvas.write(STRONG.fitted(across.heading, body.width), body.right, body.bottom - 12, STRONG, align="right")
    draw_grid(canvas, grid, up, y, left, body.right)
    write_ticks(canvas, ticks, x, floor, marked=True)

    radius, opacity = (
        (8, 0.85) if count <= 100 else (5, 0.55) if count <= 2000 else (2.5, 0.3 if count < 20000 else 0.15)
    )
    for _, colour, rows in sorted(groups, key=lambda group: group[1] != OTHER):
        canvas.dots(x(xs[rows]), y(ys[rows]), colour, radius, opacity)
    name = next((key for key in outline.keys if key.role == "category" and outline.tells_apart([key])), None)
    for row in np.flatnonzero(known).tolist() if count <= MOST_TIPS else ():
        dot_x, dot_y = x(float(xs[row])), y(float(ys[row]))
        told = (f"{field.heading}: {field.written(field.cells[row])}" for field in (name, across, up) if field)
        canvas.tip(Box(dot_x - 12, dot_y - 12, dot_x + 12, dot_y + 12), "\n".join(told))
    if name and count <= _MOST_NAMED:
        names = [name.written(name.cells[row]) for row in np.flatnonzero(known).tolist()]
        _name_dots(canvas, names, x(xs[known]), y(ys[known]), Box(left, body.top + 30, body.right, floor))


def _groups(series: Field | None, known: NDArray[np.bool_]) -> list[tuple[str, str, NDArray[np.bool_]]]:
    """The name, colour and rows of each of the commonest values, and of all others."""
    if series is None:
        return [("", PALETTE[0], known)]
    commonest = [cell for cell, _ in Counter(series.cells).most_common(MOST_SERIES)]
    ranks = {cell: rank for rank, cell in enumerate(commonest)}
    rank = np.array([ranks.get(cell, -1) for cell in series.cells])
    groups = [(series.written(cell, brief=True), PALETTE[at], known & (rank == at)) for cell, at in ranks.items()]
    rest = len(series.distinct) - len(commonest)
    return groups + [(f"Other ({rest:,})", OTHER, known & (rank < 0))] * bool(rest)


def _name_dots(canvas: Canvas, names: list[str], xs: Floats, ys: Floats, within: Box) -> None:
    """A dot is named only where its name covers no other, and cannot be taken for a neighbour's."""
    dots = [Box(x - 9, y - 9, x + 9, y + 9) for x, y in zip(xs, ys, strict=True)]
    for name, x, y, own in zip(names, xs, ys, dots, strict=True):
        if sum(own.overlaps(dot) for dot in dots) > 1:
            continue
        text = SMALL.fitted(name, 240)
        for label in (Text.at(text, x + 13, y, SMALL, INK), Text.at(text, x - 13, y, SMALL, INK, "right")):
            reach = label.box._replace(left=label.box.left - 16, right=label.box.right + 16)
            if not any(reach.overlaps(dot) for dot in dots if dot is not own) and canvas.write_if_clear(label, within):
                break
