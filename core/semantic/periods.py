"""Words for a stretch of time, read as dates."""

import contextlib
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from core.semantic.answer_shape import Grain
from core.semantic.grains import GRAINS, first_day, step
from core.semantic.words import words_of

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SMALL_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTH_NUMBERS = {name.lower()[:size]: n for n, name in enumerate(_MONTHS, 1) for size in (3, 9)} | {"sept": 9}
YEARLESS = frozenset((*_MONTH_NUMBERS, "q1", "q2", "q3", "q4", "h1", "h2"))
_ONE_DAY = timedelta(1)
_GRAIN = f"({'|'.join(GRAINS)})"
_MONTH = f"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20|21)[0-9]{2})"
_PART = r"(?P<part>q[1-4]|h[12])"
_NAMED = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}(?:-(?P<month>[0-9]{{2}})(?:-(?P<day>[0-9]{{2}}))?| (?:- )?{_PART})?",
        rf"{_PART}(?: (?:of )?{_YEAR})?",
        rf"(?:{_DAY} (?:of )?)?{_MONTH}(?: (?:of |, )?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?: (?:, )?{_YEAR})?",
    )
)
_RANGES = (
    re.compile(r"between (.+) and (.+)"),
    re.compile(r"(?:from )?(.+) (?:to|through|until|-|–) (.+)"),
)


@dataclass(frozen=True)
class Calendar:
    now: datetime
    """Aware, in the workspace's zone."""
    week_starts: int
    """0 is Monday."""

    @property
    def today(self) -> date:
        return self.now.date()


@dataclass(frozen=True)
class Period:
    """The days from `start` up to, but not including, `end`. None leaves that side open."""

    start: date | None = None
    end: date | None = None

    @property
    def label(self) -> str:
        """Its dates, in words that `read_period` reads back."""
        if self.end is None:
            return f"from {_written(self.start)} onwards" if self.start else "all time"
        last = self.end - _ONE_DAY
        if self.start is None:
            return f"up to {_written(last)}"
        if self.start == last:
            return _written(last)
        parts = 3 if self.start.year != last.year else 2 if self.start.month != last.month else 1
        return f"{_written(self.start, parts)} to {_written(last)}"

    def grains(self, today: date) -> tuple[Grain, ...]:
        """Those that show how it has gone so far, the most telling first."""
        if not self.start:
            return ("month", "year")
        days = (min(self.end or date.max, today + _ONE_DAY) - self.start).days
        if days > 100:
            return ("month", "quarter") if days <= 5 * 366 else ("quarter", "year")
        return ("week", "day") if days > 14 else ("day",) if days > 1 else ()


_Span = tuple[date, date]


def read_period(text: str, calendar: Calendar) -> Period | None:
    """None unless the whole text names one period that has at least one day."""
    try:
        period = _read(" ".join(words_of(text)), calendar)
    except (ValueError, OverflowError):  # 31 February, or a day before the year 1
        return None
    if period and period.start and period.end and period.start >= period.end:
        return None
    return period


def read_count(word: str) -> int | None:
    if word in _SMALL_NUMBERS:
        return _SMALL_NUMBERS.index(word) + 1
    return int(word) if re.fullmatch(r"[1-9][0-9]{0,3}", word) else None


def _read(text: str, calendar: Calendar) -> Period | None:
    if text == "all time":
        return Period()
    if span := _span(text, calendar):
        return Period(*span)
    found = re.fullmatch(r"(since|before|after|up to|through) (.+)", text)
    if found and (span := _span(found[2], calendar)):
        start, end = span
        sides = {"since": (start, calendar.today + _ONE_DAY), "before": (None, start), "after": (end, None)}
        return Period(*sides.get(found[1], (None, end)))
    if (found := re.fullmatch(r"(?:from )?(.+) onwards?", text)) and (span := _span(found[1], calendar)):
        return Period(span[0])
    for pattern in _RANGES:
        if (found := pattern.fullmatch(text)) and (span := _range(found[1], found[2], calendar)):
            return Period(*span)
    return None


def _range(first: str, last: str, calendar: Calendar) -> _Span | None:
    """An end without a year takes it from the other end: "November to February 2024", "March 2023 to May"."""
    if re.fullmatch(_DAY, first) and (found := re.fullmatch(rf"{_DAY} (.+)", last)):
        if int(first.rstrip("stndrh")) > int(found["day"]):  # "30 to 2 January" leaves out a month
            return None
        first = f"{first} {found[2]}"
    if re.search(_YEAR, first) and (start := _named(first, calendar.today)):
        end = _next_named(last, start[0]) or _span(last, calendar)
    elif end := _span(last, calendar):
        start = _named(first, end[1] - _ONE_DAY) or _span(first, calendar)
    else:
        return None
    return (start[0], end[1]) if start and end else None


def _next_named(text: str, day: date) -> _Span | None:
    """Of a name without a year: the first that is not over by the given day."""
    for year in (day.year, day.year + 1):
        with contextlib.suppress(ValueError):  # 29 February
            if (span := _named(f"{text} {year}", day)) and span[1] > day:
                return span
    return None


def _span(text: str, calendar: Calendar) -> _Span | None:
    if re.fullmatch(rf"the last {_GRAIN}", text):  # the calendar's last month, or the 30 days up to now
        return None
    text = re.sub(r"^(over )?the ", "", text)
    return _relative(text, calendar) or _named(text, calendar.today) or _named_with_relative_year(text, calendar.today)


def _relative(text: str, calendar: Calendar) -> _Span | None:
    today = calendar.today
    text = {"today": "this day", "yesterday": "last day"}.get(text, text.replace(" - ", " "))
    if found := re.fullmatch(rf"([wmqy])td|{_GRAIN} to date|this {_GRAIN} so far", text):
        grain = next(grain for grain in GRAINS.values() if grain.startswith(found[1] or found[2] or found[3]))
        return first_day(today, grain, calendar.week_starts), today + _ONE_DAY
    if found := re.fullmatch(rf"(this|current|last|previous) {_GRAIN}", text):
        grain = GRAINS[found[2]]
        start = step(first_day(today, grain, calendar.week_starts), grain, -(found[1] in ("last", "previous")))
        return start, step(start, grain)
    if (found := re.fullmatch(rf"(?:last|past|previous) (\w+) {_GRAIN}s?", text)) and (count := read_count(found[1])):
        grain = GRAINS[found[2]]
        end = first_day(today, grain, calendar.week_starts)
        return step(end, grain, -count), end
    return None


def _named_with_relative_year(text: str, today: date) -> _Span | None:
    if found := re.fullmatch(r"(.+?) (?:of )?(this|last) year", text):
        return _named(f"{found[1]} {today.year - (found[2] == 'last')}", today)
    if re.fullmatch(rf"this {_MONTH}", text):
        return _named(f"{text.removeprefix('this ')} {today.year}", today)
    if re.fullmatch(rf"last {_MONTH}", text):
        return _named(text.removeprefix("last "), today.replace(day=1) - _ONE_DAY)
    return None


def _named(text: str, begun_by: date) -> _Span | None:
    """A year, half, quarter, month or day. Without a year, the latest one that had begun by the given day."""
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None)
    if not found:
        return None
    fields = found.groupdict()
    month, day, months = 1, int(fields.get("day") or 1), 12
    if part := fields.get("part"):
        months = 3 if part[0] == "q" else 6
        month = (int(part[1]) - 1) * months + 1
    elif name := fields.get("month"):
        month, months = _MONTH_NUMBERS.get(name) or int(name), 1
    year = int(fields["year"] or begun_by.year - ((month, day) > (begun_by.month, begun_by.day)))
    start = date(year, month, day)
    return start, start + _ONE_DAY if fields.get("day") else step(start, "month", months)


def _written(day: date, parts: int = 3) -> str:
    return " ".join((str(day.day), _MONTHS[day.month - 1], str(day.year))[:parts])
