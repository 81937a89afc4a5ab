"""Which dates a period is compared with, and how a change is put into words."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from core.errors import Refusal
from core.rendering.formats import NumberStyle
from core.semantic.grains import GRAINS, step
from core.semantic.periods import Calendar, Period, read_period

_FIRST_YEAR = 1900
_LEAST_POINTS = Decimal("0.0001")


@dataclass(frozen=True)
class Span:
    """The days from `start` up to, but not including, `end`."""

    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    @property
    def label(self) -> str:
        return Period(self.start, self.end).label


@dataclass(frozen=True)
class Pair:
    now: Span
    before: Span
    caveats: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.now.label}, against {self.before.label}"


def read_span(text: str, calendar: Calendar) -> Span:
    period = read_period(text, calendar)
    if not period or not period.start or period.start.year < _FIRST_YEAR:
        raise Refusal(f"“{text}” is not a period with a start. Try last week, last month or Q1 2023.")
    if period.start > calendar.today:
        raise Refusal(f"The period {period.label} has not begun. Name an earlier one.")
    return Span(period.start, period.end or calendar.today + timedelta(1))


def pair_of(text: str, calendar: Calendar) -> Pair:
    """A period and the one before it. One that is not over is cut to its finished days, and so is the other."""
    whole = read_span(text, calendar)
    if running := re.search(r"\b([wmqy])(?:td\b|\w+[ -](?:to[ -]date|so far))", text.lower()):
        grain = next(grain for grain in GRAINS.values() if grain.startswith(running[1]))
        whole = Span(whole.start, step(whole.start, grain))
    now = Span(whole.start, min(whole.end, max(calendar.today, whole.start + timedelta(1))))
    if whole.start.day == whole.end.day == 1 and not re.search(r"\b(day|week)s?\b", text.lower()):
        months = (whole.end.year - whole.start.year) * 12 + whole.end.month - whole.start.month
        before = Span(_months_back(now.start, months), _months_back(now.end, months))
    else:
        before = Span(now.start - timedelta(whole.days), now.end - timedelta(whole.days))
    if before.start.year < _FIRST_YEAR:
        raise Refusal(f"The period before {whole.label} starts too early to be read. Name a later one.")
    caveats = []
    if now.end > calendar.today:
        caveats.append("Today is not over, and is compared with a whole day.")
    elif now != whole:
        caveats.append("The period is not over, so its finished days are compared with the same stretch before.")
    if now.days != before.days:
        caveats.append(f"The periods differ in length: {now.days} days against {before.days}.")
    return Pair(now, before, tuple(caveats))


def _months_back(day: date, months: int) -> date:
    first = step(day, "month", -months)
    return min(first + timedelta(day.day - 1), step(first, "month"))


def figure(value: Decimal | float | None, style: NumberStyle) -> str:
    return "no figure" if value is None else style.prose(Decimal(str(value)), abs(float(value))).removesuffix(".00")


def share(fraction: Decimal | float) -> str:
    return (
        f"{fraction:,.0%}" if abs(float(fraction)) >= 0.995 or not fraction else f"{fraction:.1%}".replace(".0%", "%")
    )


def amount(difference: Decimal, style: NumberStyle) -> str:
    """The size of a difference. That of two percentages is in points."""
    if style.format != "percent":
        return figure(abs(difference), style)
    if 0 < abs(difference) < _LEAST_POINTS:
        return "under 0.01 points"
    return style.full(abs(difference)).replace("%", " points")


def signed(difference: Decimal, style: NumberStyle) -> str:
    return ("+" if difference > 0 else "−" if difference else "") + amount(difference, style)


def size_of_change(now: Decimal, before: Decimal, style: NumberStyle) -> str:
    """Growth from zero, or across it, has no percentage."""
    if style.format == "percent" or before <= 0 or now < 0:
        return amount(now - before, style)
    growth = abs(now / before - 1)
    return share(growth) if growth >= 0.0005 else "under 0.1%"


def movement(now: Decimal | None, before: Decimal | None, style: NumberStyle) -> str:
    """Such as "rose 12.5% to $900"."""
    if now is None:
        return "had no figure"
    if before is None:
        return f"came to {figure(now, style)}, with no figure before"
    if now == before:
        return f"held at {figure(now, style)}"
    verb = "rose" if now > before else "fell"
    if not before:
        return f"{verb} from zero to {figure(now, style)}"
    return f"{verb} {size_of_change(now, before, style)} to {figure(now, style)}"


def tile_change(now: Decimal | None, before: Decimal | None, style: NumberStyle) -> str:
    """Such as "▲ 12.5% from $800"."""
    if before is None:
        return "No figure before"
    if now is None:
        return f"Was {figure(before, style)}"
    if now == before:
        return "No change"
    size = f"{size_of_change(now, before, style)} " if before else ""
    return f"{'▲' if now > before else '▼'} {size}from {figure(before, style)}"
