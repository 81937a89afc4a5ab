"""How a metric query was read, in words."""

from datetime import timedelta

from core.semantic.periods import Calendar, Period
from core.semantic.query import Filter, MetricQuery
from core.semantic.words import listed, plural, sentence, spoken


def title(query: MetricQuery, noun: str) -> str:
    """`noun` is what a top N is of."""
    metrics = [spoken(name) for name in query.metrics]
    by = [spoken(name) for name in query.by if name != query.ranked]
    if not query.ranked:
        return sentence(listed(metrics) + (f" by {listed(by)}" if by else ""))
    leaders = noun if query.top == 1 else f"{query.top} {plural(noun)}"
    text = f"{'Bottom' if query.ascending else 'Top'} {leaders} by {metrics[0]}"
    return text + (f", with {listed(metrics[1:])}" if metrics[1:] else "") + (f", by {listed(by)}" if by else "")


def period_phrase(period: Period, calendar: Calendar) -> str:
    if period == Period():
        return ""
    running = period.start and period.end and period.start <= calendar.today < period.end - timedelta(1)
    return f"{period.label} (so far)" if running else period.label


def filter_phrase(each: Filter) -> str:
    return f"{spoken(each.dimension)}: {'all but ' if each.exclude else ''}{', '.join(each.values)}"
