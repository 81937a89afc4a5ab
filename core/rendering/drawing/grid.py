"""A dashboard as one picture. Figures stand two abreast; a chart needs the full width to be read on a phone."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import PIL.Image

from core.rendering.drawing.canvas import Canvas
from core.rendering.drawing.frame import ROOM, Frame
from core.rendering.drawing.lettering import Font
from core.rendering.drawing.panel import Panel
from core.rendering.drawing.png import as_png
from core.rendering.drawing.theme import GRID, INK, LABEL, MARGIN, MUTED, PALETTE, PAPER, STRONG, TILE, WIDTH
from core.rendering.formats import capitalised, file_name, one_line
from core.rendering.reply import Image, Preview

_GAP, _PADDING, _TILE_HEIGHT, _ROW_HEIGHT, _GUTTER = 20, 30, 230, 48, 28
_HEADING, _BODY = Font(48, bold=True), Font(28)
_LONGEST_ALT_TEXT = 1000


def compose_grid(title: str, subtitle: str, panels: Sequence[Panel]) -> Image:
    pictures = [PIL.Image.open(io.BytesIO(png)) for png in (_banner(title, subtitle).png(), *_bands(panels))]
    sheet = PIL.Image.new("RGB", (WIDTH, sum(picture.height for picture in pictures)), PAPER)
    top = 0
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (0, top))
        if at > 1:
            sheet.paste(GRID, (MARGIN, top, WIDTH - MARGIN, top + 2))
        top += picture.height
    return Image(name=file_name(title, "png"), png=as_png(np.asarray(sheet)), alt=_alt_text(title, subtitle, panels))


def _bands(panels: Sequence[Panel]) -> Iterator[bytes]:
    for are_figures, group in groupby(panels, lambda panel: bool(panel.figure)):
        run = list(group)
        if are_figures:
            yield from (_figures(run[at : at + 2]).png() for at in range(0, len(run), 2))
        else:
            yield from (panel.reply.image.png if panel.reply.image else _card(panel).png() for panel in run)


def _alt_text(title: str, subtitle: str, panels: Sequence[Panel]) -> str:
    """Every panel is named. Its headline follows whole or not at all, so that no figure is cut in two."""
    opening = f"Dashboard: {title}. {subtitle}."
    told = [one_line(f"{panel.title}.", 60) for panel in panels]
    for at, panel in enumerate(panels):
        fuller = [*told[:at], f"{told[at]} {panel.reply.text}", *told[at + 1 :]]
        told = fuller if len(" ".join((opening, *fuller))) <= _LONGEST_ALT_TEXT else told
    return " ".join((opening, *told))


def _banner(title: str, subtitle: str) -> Canvas:
    lines = _HEADING.wrapped(title, ROOM, 2, is_prose=True)
    canvas = Canvas(112 + len(lines) * _HEADING.line_height)
    canvas.bars([0, 0, WIDTH, canvas.height], INK)
    for row, line in enumerate(lines):
        canvas.write(line, MARGIN, 62 + row * _HEADING.line_height, _HEADING, PAPER)
    canvas.write(_BODY.fitted(subtitle, ROOM, is_prose=True), MARGIN, canvas.height - 50, _BODY, GRID)
    return canvas


def _figures(panels: Sequence[Panel]) -> Canvas:
    canvas, width = Canvas(_TILE_HEIGHT + 2 * _GAP), (ROOM + _GAP) / len(panels) - _GAP
    room = width - 2 * _PADDING
    for at, panel in enumerate(panels):
        left = MARGIN + at * (width + _GAP)
        font = Font(min(72, int(72 * room / Font(72, bold=True).width(panel.figure))), bold=True)
        canvas.bars([left, _GAP, left + width, _GAP + _TILE_HEIGHT], TILE)
        canvas.bars([left, _GAP, left + width, _GAP + 5], PALETTE[0])
        canvas.write(_BODY.fitted(panel.title, room, is_prose=True), left + _PADDING, _GAP + 46, _BODY, MUTED)
        canvas.write(panel.figure, left + _PADDING, _GAP + 112, font)
        for row, line in enumerate(LABEL.wrapped(_scope(panel), room, 2, is_prose=True) if _scope(panel) else ()):
            canvas.write(line, left + _PADDING, _GAP + 176 + row * 28, LABEL, MUTED)
    return canvas


def _card(panel: Panel) -> Canvas:
    frame, table = Frame(panel.title, _scope(panel), ""), panel.reply.table
    if table:
        _write_table(frame, table)
        return frame.canvas
    lines = _BODY.wrapped(panel.reply.text, ROOM, 4, is_prose=True)
    top = frame.body(len(lines) * _BODY.line_height).top
    for row, line in enumerate(lines):
        frame.canvas.write(line, MARGIN, top + (row + 0.5) * _BODY.line_height, _BODY)
    return frame.canvas


def _write_table(frame: Frame, table: Preview) -> None:
    columns = list(zip(table.columns, *table.rows, strict=True))
    widths = _widths(columns, table.numeric)
    if left_out := len(columns) - len(widths):
        frame.footnotes.append(f"{left_out} more {'column is' if left_out == 1 else 'columns are'} on the HTML page.")
    frame.footnotes += [f"{table.caption}."] * bool(table.caption)
    body, canvas = frame.body(_ROW_HEIGHT * len(columns[0])), frame.canvas
    left = body.left
    for cells, width, numeric in zip(columns, widths, table.numeric, strict=False):
        for row, cell in enumerate(cells):
            font, y = LABEL if row else STRONG, body.top + (row + 0.5) * _ROW_HEIGHT
            canvas.write(font.fitted(cell, width), left + width * numeric, y, font, INK, "right" if numeric else "left")
        left += width + _GUTTER
    for row in range(1, len(columns[0]) + 1):
        y = body.top + row * _ROW_HEIGHT
        canvas.bars([body.left, y, body.right, y + (2 if row == 1 else 1)], MUTED if row == 1 else GRID)


def _widths(columns: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[float]:
    """Of the first columns, as many as fit. Only text is ever cut: part of a number would be another number."""
    wanted = [max([STRONG.width(cells[0]), *map(LABEL.width, cells[1:])]) for cells in columns]
    least: list[float] = [width if exact else min(width, 200) for width, exact in zip(wanted, numeric, strict=True)]
    while len(least) > 1 and sum(least) + _GUTTER * (len(least) - 1) > ROOM:
        least.pop()
    spare = ROOM - sum(least) - _GUTTER * (len(least) - 1)
    for at in sorted(range(len(least)), key=lambda at: wanted[at]):
        extra = max(min(spare, wanted[at] - least[at]), 0)
        least[at], spare = least[at] + extra, spare - extra
    return [width + spare / len(least) for width in least]


def _scope(panel: Panel) -> str:
    return one_line(" · ".join(capitalised(part) for part in (panel.shape.period, *panel.shape.filters) if part))
