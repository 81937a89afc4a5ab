"""Bar charts, upright or flat: plain, grouped or stacked. Every bar starts at zero."""

import numpy as np

from core.rendering.drawing.axes import draw_axes, entry_places
from core.rendering.drawing.canvas import Box, Canvas, Floats, Text
from core.rendering.drawing.frame import ROOM, Frame
from core.rendering.drawing.plot import Plot, Series, sum_of
from core.rendering.drawing.scales import Scale
from core.rendering.drawing.theme import (
    INK,
    LABEL,
    MUTED,
    NEGATIVE,
    OTHER,
    PAPER,
    SMALL,
    STRONG,
    as_lettering,
    lettering_on,
    paler,
)
from core.rendering.drawing.tips import tip_bars

_WIDEST_BAR = 150
_MOST_LABELS = 40


def draw_upright_bars(frame: Frame, plot: Plot) -> None:
    _add_legend(frame, plot)
    places, step = entry_places(plot)
    lanes = 1 if plot.is_stacked else len(plot.panels[0])
    room = ROOM / ((places[-1] - places[0]) / step + 1) * (1 if lanes == 1 else 0.8 / lanes) - 6
    labels = [label for panel in plot.panels for label in _end_labels(plot, panel)] if room > 16 else []
    fitting = (font for font in (LABEL, SMALL) if labels and all(font.width(text) <= room for *_, text in labels))
    font = next(fitting, None)
    axes = draw_axes(frame, plot, [_extent(plot, panel) for panel in plot.panels], gridded=font is None)
    width = min(axes.slot * 0.8 / lanes, _WIDEST_BAR) if lanes > 1 else min(axes.slot * 0.72, _WIDEST_BAR)
    half = max(width - 2 * (lanes > 1 and width > 8), 1) / 2
    for panel, scale in zip(plot.panels, axes.y, strict=True):
        centres = [axes.x + (lane % lanes - (lanes - 1) / 2) * width for lane in range(len(panel))]
        for series, x, (start, end) in zip(panel, centres, _spans(plot, panel), strict=True):
            top, bottom = _pixels(scale, start, end)
            _paint(frame.canvas, plot, series, np.column_stack((x - half, top, x + half, bottom)))
        for lane, at, value, text in _end_labels(plot, panel) if font else []:
            y = scale(value) + (18 if value < 0 else -16)
            frame.canvas.write(text, centres[lane][at], y, font or SMALL, INK, "centre")
        if font is None and len(panel) == 1 and np.nanmax(panel[0].values, initial=0) > 0:
            at = int(np.nanargmax(panel[0].values))
            peak = float(panel[0].values[at])
            label = Text.at(panel[0].label(peak), axes.x[at], scale(peak) - 16, STRONG, INK, "centre")
            frame.canvas.write_if_clear(label, axes.body._replace(right=axes.body.right + 36), PAPER)


def draw_flat_bars(frame: Frame, plot: Plot) -> None:
    _add_legend(frame, plot)
    canvas, panels, names = frame.canvas, plot.panels, plot.names
    lanes = 1 if plot.is_stacked else len(panels[0])
    pitch = 26 * lanes + 18 if lanes > 1 else min(max(480 // len(plot), 33), 72)
    name_room = min(max(map(LABEL.width, names)), ROOM * (0.4 if len(panels) == 1 else 0.28))
    heading = 40 * (len(panels) > 1)
    body = frame.body(heading + pitch * len(plot))
    middles = body.top + heading + pitch * (np.arange(len(plot)) + 0.5)
    for name, middle in zip(names, middles, strict=True):
        lines = LABEL.wrapped(name, name_room, 2 if pitch >= 58 else 1)
        for row, line in enumerate(lines):
            canvas.write(line, body.left + name_room, middle + 27 * (row - (len(lines) - 1) / 2), align="right")

    font, half = (SMALL, 12.0) if lanes > 1 else (LABEL, pitch * 0.36)
    panel_width = (body.width - name_room + 10) / len(panels)
    for index, panel in enumerate(panels):
        left = body.left + name_room + 16 + index * panel_width
        right, labels = left + panel_width - 26, _end_labels(plot, panel)
        before = max((font.width(text) + 10 for *_, value, text in labels if value < 0), default=0)
        after = max((font.width(text) + 10 for *_, value, text in labels if value >= 0), default=0)
        low, high = _extent(plot, panel)
        scale = Scale(low, high if high > low else 1, left + before, max(right - after, left + before + 10))
        if heading:
            canvas.write(
                STRONG.fitted(panel[0].name, right - left), left, body.top + 14, STRONG, as_lettering(panel[0].colour)
            )
        centres = [middles + (lane % lanes - (lanes - 1) / 2) * 26 for lane in range(len(panel))]
        for series, y, (start, end) in zip(panel, centres, _spans(plot, panel), strict=True):
            near, far = _pixels(scale, start, end)
            _paint(canvas, plot, series, np.column_stack((near, y - half, far, y + half)))
        canvas.bars([scale(0.0) - 1, body.top + heading, scale(0.0) + 1, body.bottom], MUTED)
        for lane, at, value, text in labels:
            x = scale(value) + (-8 if value < 0 else 8)
            canvas.write(text, x, centres[lane][at], font, INK, "right" if value < 0 else "left")


def _add_legend(frame: Frame, plot: Plot) -> None:
    if len(plot.panels[0]) > 1 or plot.choice.series:
        frame.legend((series.name, series.colour) for series in plot.series)


def _spans(plot: Plot, panel: list[Series]) -> list[tuple[Floats, Floats]]:
    """Where each series' bars start and end. Negative parts of a stack go the other way from zero."""
    above, below = np.zeros((2, len(plot)))
    spans = []
    for series in panel:
        start = np.where(series.values < 0, below, above)
        spans.append((start, start + series.values))
        if plot.is_stacked:
            above, below = above + np.fmax(series.values, 0), below + np.fmin(series.values, 0)
    return spans


def _extent(plot: Plot, panel: list[Series]) -> tuple[float, float]:
    ends = np.array([end for _, end in _spans(plot, panel)])
    return float(np.nanmin(ends, initial=0)), float(np.nanmax(ends, initial=0))


def _pixels(scale: Scale, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    return np.minimum(scale(start), scale(end)), np.maximum(scale(start), scale(end))


def _end_labels(plot: Plot, panel: list[Series]) -> list[tuple[int, int, float, str]]:
    """The lane, entry, position and text of the figure at the end of each bar or stack."""
    if plot.is_stacked:
        ends, totals = np.array([end for _, end in _spans(plot, panel)]), sum_of(panel)
        tips = np.where(totals < 0, np.nanmin(ends, axis=0, initial=0), np.nanmax(ends, axis=0, initial=0))
        is_net = np.asarray((ends < 0).any(axis=0) & (ends > 0).any(axis=0))
        return [
            (0, at, float(tips[at]), "net " * int(is_net[at]) + panel[0].label(totals[at])) for at in range(len(plot))
        ]
    return [
        (lane, at, float(np.nan_to_num(value)), plot.label(series, at))
        for lane, series in enumerate(panel)
        for at, value in enumerate(series.values)
        if not (np.isnan(value) and plot.choice.series)
    ]


def _paint(canvas: Canvas, plot: Plot, series: Series, boxes: Floats) -> None:
    colours = np.full(len(plot), series.colour)
    if len(plot.panels[0]) == 1 and not plot.choice.series:
        colours[series.values < 0] = NEGATIVE
        colours[len(plot.cells) :] = OTHER
    for at in np.flatnonzero(plot.partial):
        colours[at] = paler(colours[at])
    tip_bars(canvas, plot, series, boxes)
    drawn = ~np.isnan(series.values)
    for colour in np.unique(colours[drawn]).tolist():
        canvas.bars(_merged(boxes[drawn & (colours == colour)]), colour)
    for at in np.flatnonzero(drawn) if plot.is_stacked and len(plot) <= _MOST_LABELS else ():
        box, colour = Box(*boxes[at]), lettering_on(colours[at])
        x, y = box.left + box.width / 2, box.top + box.height / 2
        if box.height >= 22 and box.width >= 30 and series.values[at] != sum_of(plot.series)[at]:
            label = Text.at(series.label(series.values[at]), x, y, SMALL, colour, "centre")
            canvas.write_if_clear(label, box._replace(left=box.left + 3, right=box.right - 3))


def _merged(boxes: Floats) -> Floats:
    """Thousands of bars fall on the same columns of pixels, where only their common outline can be seen."""
    if len(boxes) <= ROOM:
        return boxes
    boxes = boxes.round()
    left, first = np.unique(boxes[:, 0], return_index=True)
    top, bottom = np.minimum.reduceat(boxes[:, 1], first), np.maximum.reduceat(boxes[:, 3], first)
    return np.column_stack((left, top, left + 1, bottom))
