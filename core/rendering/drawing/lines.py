"""Line and area charts, with each line named at its end."""

import numpy as np
from numpy.typing import NDArray

from core.rendering.drawing.axes import Axes, draw_axes, entry_places
from core.rendering.drawing.canvas import Canvas, Floats, Text
from core.rendering.drawing.frame import ROOM, Frame
from core.rendering.drawing.plot import Plot, Series
from core.rendering.drawing.scales import Scale, spread
from core.rendering.drawing.theme import INK, PAPER, STRONG, as_lettering, paler
from core.rendering.drawing.tips import tip_lines

_WIDEST_NAME = 250
_MOST_DOTS = 24


def draw_lines(frame: Frame, plot: Plot) -> None:
    canvas = frame.canvas
    levels = [_levels(plot, panel) for panel in plot.panels]
    if not plot.is_stacked and any(_gaps(plot, series.values).any() for series in plot.series):
        frame.footnotes.append("Dotted lines cross gaps in the data.")
    ends = [[_end_label(plot, series) for series in panel] for panel in plot.panels]
    right = max(STRONG.width(label) for labels in ends for label in labels) + 22
    axes = draw_axes(frame, plot, [_extent(plot, values) for values in levels], right=right)
    tip_lines(canvas, plot, axes.x, axes.body)
    for panel, values, scale, labels in zip(plot.panels, levels, axes.y, ends, strict=True):
        heights = [scale(level) for level in values]
        for index in reversed(range(len(panel))):
            if plot.is_stacked:
                _fill(canvas, plot, axes.x, heights[index], scale(0.0), panel[index].colour, opacity=1)
                continue
            if plot.choice.type == "area":
                _fill(canvas, plot, axes.x, heights[index], scale(0.0), panel[index].colour, opacity=0.22)
            _stroke(canvas, plot, axes.x, heights[index], panel[index].colour)
        _write_ends(canvas, plot, axes, scale, list(zip(panel, heights, labels, strict=True)))
        if len(panel) == 1:
            _write_peak(canvas, plot, axes, panel[0], scale)


def _levels(plot: Plot, panel: list[Series]) -> Floats:
    values = np.array([series.values for series in panel])
    return np.nancumsum(values, axis=0) if plot.is_stacked else values


def _extent(plot: Plot, values: Floats) -> tuple[float, float]:
    """An area stands on zero. A line includes zero unless that would flatten it."""
    if np.isnan(values).all():
        return 0, 1
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if plot.choice.type == "area" or min(abs(low), abs(high)) < 0.6 * max(abs(low), abs(high)):
        return min(low, 0), max(high, 0)
    return low, high


def _gaps(plot: Plot, values: Floats) -> NDArray[np.bool_]:
    """For each step from one known value to the next: whether a period or a value is missing in between."""
    known, x = np.flatnonzero(~np.isnan(values)), plot.choice.x
    if x and x.role == "time" and x.grain:
        return np.diff(entry_places(plot)[0][known]) > 1.5
    return np.diff(known) > 1


def _stroke(canvas: Canvas, plot: Plot, x: Floats, y: Floats, colour: str) -> None:
    gaps, known = _gaps(plot, y), ~np.isnan(y)
    x, y, partial = x[known], y[known], plot.partial[known]
    if not len(x):
        return
    width = 4 if len(x) <= 100 else 2.5 if len(x) <= 400 else 1.5
    if len(x) > 4 * ROOM:
        gaps &= np.diff(x) > 1
    unsure = (partial[:-1] | partial[1:]) & ~gaps
    breaks = np.flatnonzero(gaps | unsure) + 1
    runs = zip(np.split(x, breaks), np.split(y, breaks), strict=True)
    solid = np.concatenate([part for run in runs for part in (_thinned(*run), [[np.nan, np.nan]])])
    canvas.line(solid[:, 0], solid[:, 1], colour, width)
    for steps, size in ((gaps, 2), (unsure, width)):
        pairs = np.add.outer(np.flatnonzero(steps), [0, 1, 1])
        canvas.line((x[pairs] * [1, 1, np.nan]).ravel(), y[pairs].ravel(), colour, size, dashed=True)
    alone = np.append(True, gaps | unsure) & np.append(gaps | unsure, True)
    dotted = alone | (len(x) <= _MOST_DOTS and len(plot.panels[0]) == 1)
    dotted[-1] = True
    canvas.dots(x[dotted], y[dotted], colour, width + 1.5)
    canvas.dots(x[partial], y[partial], colour, 7.5)
    canvas.dots(x[partial], y[partial], PAPER, 4.5)


def _thinned(x: Floats, y: Floats) -> Floats:
    """Of the many points in one column of pixels only the lowest and highest show, so no spike is lost."""
    columns, first = np.unique(x.round(), return_index=True)
    if len(x) <= 4 * len(columns):
        return np.column_stack((x, y))
    extremes = np.column_stack((np.minimum.reduceat(y, first), np.maximum.reduceat(y, first)))
    return np.column_stack((columns.repeat(2), extremes.ravel()))


def _fill(canvas: Canvas, plot: Plot, x: Floats, y: Floats, zero: float, colour: str, opacity: float) -> None:
    gaps, known = _gaps(plot, y), ~np.isnan(y)
    x, y, partial = x[known], y[known], plot.partial[known]
    if not len(x):
        return
    breaks = np.flatnonzero(gaps & (np.diff(x) > 1)) + 1
    outline: list[Floats] = []
    for run_x, run_y in zip(np.split(x, breaks), np.split(y, breaks), strict=True):
        run = (
            _thinned(run_x, run_y) if len(run_x) > 1 else np.column_stack((run_x + np.array([-2, 2]), run_y.repeat(2)))
        )
        outline += [np.array([[run[0, 0], zero]]), run, np.array([[run[-1, 0], zero]])]
    points = np.concatenate(outline)
    canvas.area(points[:, 0], points[:, 1], colour, opacity)
    for at in np.flatnonzero((partial[:-1] | partial[1:]) & ~gaps) if plot.is_stacked else ():
        canvas.area(x[[at, at, at + 1, at + 1]], [zero, y[at], y[at + 1], zero], paler(colour))


def _end_label(plot: Plot, series: Series) -> str:
    if len(plot.panels[0]) > 1 or plot.choice.series:
        return STRONG.fitted(series.name, _WIDEST_NAME)
    return plot.label(series, len(plot) - 1)


def _write_ends(canvas: Canvas, plot: Plot, axes: Axes, scale: Scale, lines: list[tuple[Series, Floats, str]]) -> None:
    wanted = [next((float(y) for y in heights[::-1] if not np.isnan(y)), scale.start) for _, heights, _ in lines]
    if plot.is_stacked:
        wanted = [(top + bottom) / 2 for top, bottom in zip(wanted, [scale(0.0), *wanted], strict=False)]
    for (series, _, label), y in zip(lines, spread(wanted, 28, scale.end - 12, scale.start - 4), strict=True):
        canvas.write(label, axes.x[-1] + 16, y, STRONG, as_lettering(series.colour))


def _write_peak(canvas: Canvas, plot: Plot, axes: Axes, series: Series, scale: Scale) -> None:
    values = np.where(plot.partial, np.nan, series.values)
    if np.isnan(values).all() or np.nanmax(values) in (np.nanmin(values), values[-1]):
        return
    at = int(np.nanargmax(values))
    text = series.label(values[at])
    x = max(axes.x[at], axes.body.left + STRONG.width(text) / 2 + 1)
    if canvas.write_if_clear(Text.at(text, x, scale(float(values[at])) - 20, STRONG, INK, "centre"), axes.body, PAPER):
        canvas.dots([axes.x[at]], [scale(float(values[at]))], series.colour, 5.5)
