"""The labels along the bottom of a chart: as many as fit, never tilted."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from core.rendering.drawing.canvas import Canvas
from core.rendering.drawing.scales import Scale, round_numbers
from core.rendering.drawing.theme import INK, LABEL, MUTED, SMALL, WIDTH
from core.rendering.fields import MONTHS_IN, Field, position
from core.rendering.formats import MONTHS, clock_time
from core.semantic.answer_shape import Grain

_MOST_TICKS = 31
_GAP = 16
_SECONDS = (1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
_MONTHS = (1, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)))


class Tick(NamedTuple):
    place: float
    lines: tuple[str, ...]


def write_ticks(canvas: Canvas, ticks: Sequence[Tick], scale: Scale, top: float, marked: bool) -> None:
    for tick in ticks:
        x = scale(tick.place)
        if marked:
            canvas.bars([x - 1, top, x + 1, top + 7], MUTED)
        for row, line in enumerate(tick.lines):
            font = SMALL if marked else LABEL
            half = font.width(line) / 2 + 6
            centre = min(max(x, half), WIDTH - half)
            canvas.write(line, centre, top + 24 + 27 * row, font, MUTED if marked else INK, "centre")


def name_ticks(names: Sequence[str], scale: Scale, in_order: bool) -> list[Tick]:
    """Names that follow one another can be thinned out; of others, each is needed."""
    slot = scale(1.0) - scale(0.0)
    every = 1
    if in_order:
        widest = max(LABEL.width(word) for name in names[:: len(names) // 30 + 1] for word in name.split())
        every = math.ceil((min(widest, 220) + _GAP) / slot)
    room = min(slot * every - 8, 2 * min(scale(0.0), WIDTH - scale(len(names) - 1.0)) + slot * (every - 1) / 2)
    return [Tick(at, tuple(LABEL.wrapped(names[at], room, 2))) for at in range(0, len(names), every)]


def scale_ticks(field: Field, scale: Scale, low: float, high: float) -> list[Tick]:
    """Round times or numbers from `low` to `high`."""
    options = _time_ticks(field, low, high) if field.role == "time" else _number_ticks(field, low, high)
    return next((ticks for ticks in options if ticks and _fit(ticks, scale)), [])


def _fit(ticks: Sequence[Tick], scale: Scale) -> bool:
    return all(
        scale(b.place) - scale(a.place) >= (SMALL.width(above) + SMALL.width(below)) / 2 + _GAP
        for a, b in pairwise(ticks)
        for above, below in zip(a.lines, b.lines, strict=False)
    )


def _number_ticks(field: Field, low: float, high: float) -> Iterator[list[Tick]]:
    whole = field.column.kind == "integer"
    for steps in (24 if whole and high - low <= 24 else 8, 6, 4, 2):
        numbers = [n for n in round_numbers(low, high, steps, whole) if low <= n <= high] or [low]
        yield [Tick(n, (field.style.tick(n) if field.role == "measure" else f"{n:.12g}",)) for n in numbers]


def _time_ticks(field: Field, low: float, high: float) -> Iterator[list[Tick]]:
    """Ever coarser choices. The second line, such as the year, is written only where it changes."""
    grain = field.grain
    drawn = [moment for moment in field.moments.values() if low <= position(moment, grain) <= high]
    for moments, unit in _calendars(min(drawn), max(drawn), grain):
        lines = [_lines(moment, unit) for moment in moments]
        yield [
            Tick(position(moment, grain), line[:1] if at and line[1:] == lines[at - 1][1:] else line)
            for at, (moment, line) in enumerate(zip(moments, lines, strict=True))
        ]


def _calendars(first: datetime, last: datetime, grain: Grain | None) -> Iterator[tuple[list[datetime], Grain | None]]:
    if (last - first).total_seconds() < 1:
        yield [first], grain
    if grain not in MONTHS_IN:
        midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
        days = (7, 14) if grain == "week" else (1, 2, 7, 14)
        for seconds in (*(() if grain else _SECONDS), *(count * 86400 for count in days)):
            step = timedelta(seconds=seconds)
            steps = range(math.ceil((first - midnight) / step), (last - midnight) // step + 1)
            if len(steps) <= (_MOST_TICKS if seconds == 86400 else 13):
                yield [midnight + step * count for count in steps], None if seconds < 86400 else "day"
    start, end = (moment.year * 12 + moment.month - 1 for moment in (first, last))
    for months in _MONTHS:
        counts = range(-(-start // months) * months, end + 1, months)
        if months >= MONTHS_IN.get(grain or "day", 1) and len(counts) <= (_MOST_TICKS if months < 3 else 16):
            moments = [first.replace(count // 12, count % 12 + 1, 1, 0, 0, 0, 0) for count in counts]
            unit: Grain = "year" if months >= 12 else "quarter" if grain == "quarter" else "month"
            yield [moment for moment in moments if moment >= first], unit


def _lines(moment: datetime, unit: Grain | None) -> tuple[str, ...]:
    month, year = MONTHS[moment.month - 1][:3], str(moment.year)
    match unit:
        case "year":
            return (year,)
        case "quarter":
            return f"Q{(moment.month + 2) // 3}", year
        case "month":
            return month, year
        case None:
            return clock_time(moment.time()), f"{moment.day} {month} {year}"
    return str(moment.day), f"{month} {year}"
