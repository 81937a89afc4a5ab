"""Notices that a series from free SQL ends in a period that is not over."""

from dataclasses import replace
from datetime import datetime, time

from core.data.rows import Rows
from core.semantic.answer_shape import AnswerShape, Grain
from core.semantic.grains import first_day
from core.semantic.periods import Calendar

_LONGEST_FIRST: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day")
_MOST_ROWS = 5_000


def with_partial_periods(rows: Rows, shape: AnswerShape, calendar: Calendar) -> AnswerShape:
    """The grain is the longest whose first days the dates all are."""
    dated = [index for index, column in enumerate(rows.columns) if column.is_time]
    if len(dated) != 1 or len(rows.rows) > _MOST_ROWS or not any(column.is_number for column in rows.columns):
        return shape
    cells = {str(cell) for row in rows.rows if (cell := row[dated[0]])}
    try:
        moments = {datetime.fromisoformat(cell): cell for cell in cells}
    except ValueError:  # such as infinity, or a year before Christ
        return shape
    if len(moments) < 2 or any(moment.time() != time() for moment in moments):
        return shape
    week_starts = max(moments).weekday()
    grain = next(g for g in _LONGEST_FIRST if all(first_day(m.date(), g, week_starts) == m.date() for m in moments))
    current = first_day(calendar.today, grain, week_starts)
    return replace(shape, grain=grain, partial=(current.isoformat(),)) if max(moments).date() == current else shape
