"""Calendar arithmetic in days, weeks, months, quarters and years."""

from datetime import date, timedelta
from typing import get_args

from core.semantic.answer_shape import Grain

GRAINS: dict[str, Grain] = {grain: grain for grain in get_args(Grain)}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def first_day(day: date, grain: Grain, week_starts: int) -> date:
    if grain == "day":
        return day
    if grain == "week":
        return day - timedelta((day.weekday() - week_starts) % 7)
    return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[grain], 1)


def step(first: date, grain: Grain, count: int = 1) -> date:
    """From the first day of one period to the first day of the one `count` later."""
    if grain in ("day", "week"):
        return first + timedelta(count * (7 if grain == "week" else 1))
    year, month = divmod(first.year * 12 + first.month - 1 + count * _MONTHS_IN[grain], 12)
    return date(year, month + 1, 1)
