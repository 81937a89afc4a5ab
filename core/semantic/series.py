"""Results over time: the periods that have no rows, and those that are only partly covered."""

from collections.abc import Sequence
from datetime import date

from core.data.rows import Cell, Rows
from core.semantic.answer_shape import Grain
from core.semantic.grains import step
from core.semantic.periods import Calendar, Period

MOST_FILLED_ROWS = 20_000


def fill_gaps(rows: Rows, grain: Grain, empty: Sequence[Cell]) -> Rows:
    """Gives each series a row for every period from the first to the last, so that no line is drawn across a gap.

    The rows are in order of time, which is their first column. Their last columns are the figures, `empty` in new rows.
    """
    days = _first_days(rows)
    if rows.truncated or not days:
        return rows
    width = len(rows.columns) - len(empty)
    series = dict.fromkeys(row[1:width] for row in rows.rows if row[0] in days)
    found = {row[:width]: row for row in rows.rows}
    if len(found) < len(rows.rows):  # NULL, NaN and infinity are separate groups that all read as None
        return rows
    filled: list[tuple[Cell, ...]] = []
    day, last = min(days.values()), max(days.values())
    while day <= last:
        if len(filled) > MOST_FILLED_ROWS:
            return rows
        keys = [(day.isoformat(), *each) for each in series]
        filled += [found.pop(key, (*key, *empty)) for key in keys]
        day = step(day, grain)
    filled += found.values()
    return Rows(rows.columns, tuple(filled), len(filled))


def partial_periods(rows: Rows, grain: Grain, period: Period, calendar: Calendar) -> tuple[str, ...]:
    start, end = period.start or date.min, min(period.end or date.max, calendar.today)
    return tuple(sorted(day.isoformat() for day in _first_days(rows).values() if day < start or step(day, grain) > end))


def _first_days(rows: Rows) -> dict[Cell, date]:
    """Leaves out NULL and the dates that stand for "never", such as infinity and 9999-12-31."""
    cells = {row[0] for row in rows.rows}
    return {c: date.fromisoformat(c) for c in cells if isinstance(c, str) and len(c) == 10 and "1000" < c < "9000"}
