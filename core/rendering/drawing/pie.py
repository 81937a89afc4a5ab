"""A pie chart, with its slices listed beside it in clockwise order. A list stays readable however thin they are."""

import numpy as np

from core.rendering.drawing.canvas import Box
from core.rendering.drawing.frame import Frame
from core.rendering.drawing.lettering import Font
from core.rendering.drawing.plot import Plot
from core.rendering.drawing.theme import GRID, INK, MUTED, OTHER, PALETTE, PAPER, STRONG, lettering_on
from core.rendering.drawing.tips import tip_text
from core.rendering.formats import exact, percentage

_ROW_HEIGHT = 58
_SMALLEST_LABELLED = 0.06
_NAME, _SHARE = Font(26), Font(26, bold=True)


def draw_pie(frame: Frame, plot: Plot) -> None:
    canvas, (series,) = frame.canvas, plot.series
    body = frame.body(at_least=_ROW_HEIGHT * len(plot) + 10)
    radius = min(body.height / 2 - 4, 230)
    x, y = body.left + radius, body.top + body.height / 2
    shares = series.values / series.values.sum()
    edges = np.append(0, shares.cumsum()) * 2 * np.pi
    figures = [plot.label(series, at) for at in range(len(plot))]
    left, share_end = x + radius + 50, body.right - max(map(_NAME.width, figures)) - 30

    for at, share in enumerate(shares):
        colour, percent = PALETTE[at] if at < len(plot.cells) else OTHER, percentage(exact(float(share)))
        arc = np.linspace(edges[at], edges[at + 1], 2 + int(share * 240))
        canvas.area(np.append(x + radius * np.sin(arc), x), np.append(y - radius * np.cos(arc), y), colour)
        if share >= _SMALLEST_LABELLED:
            angle, reach = arc.mean(), radius * (0.76 if share < 0.15 else 0.6) * (len(plot) > 1)
            canvas.write(
                percent, x + reach * np.sin(angle), y - reach * np.cos(angle), STRONG, lettering_on(colour), "centre"
            )

        tip_x, tip_y = x + radius * 0.65 * np.sin(arc.mean()), y - radius * 0.65 * np.cos(arc.mean())
        half = radius * min(0.25, 1.5 * share)
        canvas.tip(Box(tip_x - half, tip_y - half, tip_x + half, tip_y + half), tip_text(plot, [series], at))

        row = y + (at - (len(plot) - 1) / 2) * _ROW_HEIGHT
        canvas.bars([left, row - 11, left + 22, row + 11], colour)
        canvas.write(_NAME.fitted(plot.name(at), share_end - _SHARE.width(percent) - left - 54), left + 34, row, _NAME)
        canvas.write(percent, share_end, row, _SHARE, INK, "right")
        canvas.write(figures[at], body.right, row, _NAME, MUTED, "right")
        if at:
            canvas.bars([left, row - _ROW_HEIGHT / 2, body.right, row - _ROW_HEIGHT / 2 + 1], GRID)

    is_wide = shares > 0.01  # a divider would cover a thinner slice
    for edge in edges[:-1][is_wide & np.roll(is_wide, 1)] if len(plot) > 1 else ():
        canvas.line([x, x + (radius + 1) * np.sin(edge)], [y, y - (radius + 1) * np.cos(edge)], PAPER, 2.5)
