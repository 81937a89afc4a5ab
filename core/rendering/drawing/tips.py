"""What each mark stands for, so that a page can say so under the pointer."""

import numpy as np

from core.rendering.drawing.canvas import Box, Canvas, Floats
from core.rendering.drawing.plot import Plot, Series
from core.rendering.formats import exact

MOST_TIPS = 400


def tip_bars(canvas: Canvas, plot: Plot, series: Series, boxes: Floats) -> None:
    if len(plot) * len(plot.series) <= MOST_TIPS:
        for at in np.flatnonzero(~np.isnan(series.values)).tolist():
            canvas.tip(Box(*boxes[at].tolist()), tip_text(plot, [series], at))


def tip_lines(canvas: Canvas, plot: Plot, x: Floats, body: Box) -> None:
    """A band for each place along the axis, which gives every line's value there."""
    if len(plot) <= MOST_TIPS:
        edges = [max(x[0] - 12, 0), *((x[:-1] + x[1:]) / 2).tolist(), x[-1] + 12]
        for at in range(len(plot)):
            canvas.tip(body._replace(left=edges[at], right=edges[at + 1]), tip_text(plot, plot.series, at))


def tip_text(plot: Plot, all_series: list[Series], at: int) -> str:
    lines = [plot.name(at)]
    for series in all_series:
        measure, value = series.measure if plot.choice.x else plot.choice.y[at], float(series.values[at])
        if not np.isnan(value):
            lines.append(f"{series.name or measure.heading}: {measure.style.full(exact(value))}")
    return "\n".join(lines)
