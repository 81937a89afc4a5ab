"""A pie chart, with each slice named beside it."""

import numpy as np

from core.rendering.drawing.frame import Frame
from core.rendering.drawing.plot import Plot
from core.rendering.drawing.scales import spread
from core.rendering.drawing.theme import INK, LABEL, MUTED, OTHER, PALETTE, PAPER, STRONG
from core.rendering.formats import exact, percentage

_LABEL_HEIGHT = 62


def draw_pie(frame: Frame, plot: Plot) -> None:
    canvas, (series,) = frame.canvas, plot.series
    body = frame.body(at_least=_LABEL_HEIGHT * len(plot) + 10)
    x, y, radius = body.left + body.width / 2, body.top + body.height / 2, min(body.height / 2 - 22, 230)
    values = np.nan_to_num(series.values)
    shares = values / values.sum()
    edges = np.append(0, shares.cumsum()) * 2 * np.pi
    for at in range(len(plot)):
        arc = np.linspace(edges[at], edges[at + 1], 2 + int(shares[at] * 240))
        colour = PALETTE[at] if at < len(plot.cells) else OTHER
        canvas.area(np.append(x + radius * np.sin(arc), x), np.append(y - radius * np.cos(arc), y), colour)
    for edge in edges[1:] if len(plot) > 1 else ():
        canvas.line([x, x + (radius + 1) * np.sin(edge)], [y, y - (radius + 1) * np.cos(edge)], PAPER, 2.5)

    middles = (edges[:-1] + edges[1:]) / 2
    across, up = np.sin(middles), np.cos(middles)
    for side in (1, -1):
        slices = np.flatnonzero((across >= 0) == (side == 1)).tolist()
        heights = spread(list(y - (radius + 16) * up[slices]), _LABEL_HEIGHT, body.top + 16, body.bottom - 44)
        start = x + side * (radius + 50)
        for at, height in zip(slices, heights, strict=True):
            reach = np.array([radius + 3, radius + 16])
            elbow = x + side * max(abs(reach[1] * across[at]), np.sqrt(max(reach[1] ** 2 - (height - y) ** 2, 0)))
            xs, ys = [x + reach[0] * across[at], elbow, start - side * 8], [y - reach[0] * up[at], height, height]
            canvas.line(xs, ys, OTHER, 1.5)
            figures = f"{percentage(exact(float(shares[at])))} · {series.label(series.values[at])}"
            for text, font, colour, drop in ((plot.name(at), STRONG, INK, 0), (figures, LABEL, MUTED, 28)):
                fitted = font.fitted(text, body.right - x - radius - 50)
                canvas.write(fitted, start, height + drop, font, colour, "left" if side == 1 else "right")
