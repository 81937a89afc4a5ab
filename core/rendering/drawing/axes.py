"""The axes of an upright chart: one or more panels, one above the other, that share their x."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.rendering.drawing.canvas import Box, Canvas, Floats
from core.rendering.drawing.frame import Frame
from core.rendering.drawing.plot import Plot
from core.rendering.drawing.scales import Scale, round_numbers
from core.rendering.drawing.theme import GRID, MUTED, SMALL, STRONG, as_lettering
from core.rendering.drawing.ticks import name_ticks, scale_ticks, write_ticks
from core.rendering.fields import Field

_HEADROOM = 30


class Axes(NamedTuple):
    x: Floats
    """The pixel position of each of the plot's entries."""
    slot: float
    """The pixels from one entry to the next."""
    y: list[Scale]
    body: Box


def entry_places(plot: Plot) -> tuple[Floats, float]:
    """Where the entries lie, and the distance between two that follow one another."""
    if plot.places is None:
        return np.arange(len(plot), dtype=float), 1
    if plot.choice.x and plot.choice.x.role == "time" and plot.choice.x.grain:
        return plot.places, 1
    steps = np.diff(plot.places)
    return plot.places, max(float(steps[steps > 0].min()), float(steps.sum()) / 1e6) if steps.any() else 1


def draw_axes(
    frame: Frame, plot: Plot, extents: Sequence[tuple[float, float]], gridded: bool = True, right: float = 0
) -> Axes:
    """`extents` has the lowest and highest value of each panel; `right` is room kept for labels there."""
    canvas, panels, x_field = frame.canvas, plot.panels, plot.choice.x
    body = frame.body(at_least=400 if len(panels) == 1 else 230 * len(panels) + 60)
    measures = [panel[0].measure for panel in panels]
    grids = [
        round_numbers(low, high, 5 if len(panels) == 1 else 3, all(s.measure.column.kind == "integer" for s in panel))
        for (low, high), panel in zip(extents, panels, strict=True)
    ]
    left = body.left + (max(map(grid_margin, grids, measures)) if gridded else 0)
    places, step = entry_places(plot)
    is_line = plot.choice.type in ("line", "area")
    pad = 0.0 if is_line and plot.places is not None and places[-1] > places[0] else step / 2
    x = Scale(places[0] - pad, places[-1] + pad, left + 12 * (not pad), body.right - right)
    if x_field and plot.places is not None:
        ticks = scale_ticks(x_field, x, places[0], places[-1])
    else:
        ticks = name_ticks(plot.names, x, in_order=len(plot) > 10)
    bottom = body.bottom - 10 - 27 * max((len(tick.lines) for tick in ticks), default=0)
    write_ticks(canvas, ticks, x, bottom, marked=plot.places is not None or len(ticks) < len(plot))

    scales, height = [], (bottom - body.top + 24) / len(panels)
    for index, (panel, grid, (low, high)) in enumerate(zip(panels, grids, extents, strict=True)):
        top = body.top + index * height
        floor = top + height - 24
        if len(panels) > 1:
            canvas.write(panel[0].name, body.left, top + 12, STRONG, as_lettering(panel[0].colour))
            top += 24 if gridded else 34
        if gridded:
            scale = Scale(grid[0], grid[-1], floor, top + _HEADROOM)
            draw_grid(canvas, grid, panel[0].measure, scale, left, body.right - right)
        else:
            scale = Scale(low, high if high > low else 1, floor - _HEADROOM * (low < 0), top + _HEADROOM)
            canvas.bars([left, scale(0.0), body.right, scale(0.0) + 2], MUTED)
        scales.append(scale)
    return Axes(x(places), x(step) - x(0.0), scales, body._replace(left=left, bottom=bottom))


def grid_margin(grid: Sequence[float], measure: Field) -> float:
    return max(SMALL.width(measure.style.tick(number)) for number in grid) + 12


def draw_grid(canvas: Canvas, grid: Sequence[float], measure: Field, scale: Scale, left: float, right: float) -> None:
    for number in grid:
        y = round(scale(number))
        canvas.bars([left, y, right, y + 2], MUTED if number == 0 else GRID)
        canvas.write(measure.style.tick(number), left - 12, y, SMALL, MUTED, "right")
