"""Questions to offer. Each has been read and compiled, so that it is answered without a model."""

from collections.abc import Iterable, Iterator
from itertools import islice
from weakref import WeakKeyDictionary

from core.errors import Refusal
from core.semantic.compiler import compile_query
from core.semantic.definitions import Dimension
from core.semantic.grains import GRAINS, first_day, step
from core.semantic.joins import masked_among
from core.semantic.layer import Layer
from core.semantic.periods import Calendar, Period, read_period
from core.semantic.plain import read_without_values
from core.semantic.query import MetricQuery
from core.semantic.words import plural, sentence, spoken

_WORTH_A_TOP_5 = 7
_samples: WeakKeyDictionary[Layer, tuple[str, ...]] = WeakKeyDictionary()


def follow_ups(query: MetricQuery, layer: Layer, calendar: Calendar, row_count: int | None = None) -> tuple[str, ...]:
    """`row_count` is how many rows with a figure the query gave, if that is known."""
    try:
        query = layer.resolve(query)
    except Refusal:  # its metrics are gone, or hidden, since it was asked
        return ()
    period = (read_period(query.period, calendar) if query.period else None) or Period()
    if row_count == 0:  # only a wider question can have an answer
        wider = [["All time"]] * (period != Period()) + [[f"All {plural(spoken(f.dimension))}"] for f in query.filters]
        return _one_of_each(wider, 3, layer, calendar, query)
    is_long = query.by == query.dimensions != () and (row_count is None or row_count > _WORTH_A_TOP_5)
    used = {*query.by, *(each.dimension for each in query.filters)}
    unused = [spoken(d.name) for d in _unmasked(query.metrics[0], layer) if d.name not in used]
    grains = [grain for grain in period.grains(calendar.today) if grain != query.grain]
    over_time = [f"By {grain}" if query.grain else f"Break it down by {grain}" for grain in grains]
    kinds = (
        over_time,
        [f"Split it by {name}" if query.by == (query.grain,) and not query.top else f"By {name}" for name in unused],
        [f"What about {earlier}" for earlier in _earlier(period)],
        ["Top 5"] if is_long and not query.top else [],
        [f"Add {spoken(name)}" for name in layer.metrics if name not in query.metrics],
    )
    return _one_of_each(kinds, 3, layer, calendar, query)


def sample_questions(layer: Layer, calendar: Calendar) -> tuple[str, ...]:
    """None names a period, so they have answers however old the data is, and are the same on every day."""
    if layer not in _samples:
        _samples[layer] = _choose_samples(layer, calendar)
    return _samples[layer]


def _choose_samples(layer: Layer, calendar: Calendar) -> tuple[str, ...]:
    def pairs(turn: int) -> Iterator[tuple[str, str]]:
        for metric in _turned(list(layer.metrics), turn):
            names = [dimension.name for dimension in _unmasked(metric, layer)]
            yield from ((spoken(metric), spoken(name)) for name in _turned(names, turn))

    metrics = [spoken(name) for name in layer.metrics]
    kinds = (
        (f"{metric} by month" for metric in metrics),
        (f"top 5 {plural(dimension)} by {metric}" for metric, dimension in pairs(0)),
        (f"{metric} by {dimension} as a bar chart" for metric, dimension in pairs(1)),
        (f"{metric} by year" for metric in _turned(metrics, 2)),
        metrics,
        (f"{metric} by quarter as a bar chart" for metric in metrics),
        (f"bottom 5 {plural(dimension)} by {metric}" for metric, dimension in pairs(2)),
    )
    return _one_of_each(kinds, 4, layer, calendar, None)


def _one_of_each(
    kinds: Iterable[Iterable[str]], count: int, layer: Layer, calendar: Calendar, previous: MetricQuery | None
) -> tuple[str, ...]:
    def works(text: str) -> bool:
        try:
            query = read_without_values(text, layer, calendar, previous)
            return query is not None and query != previous and bool(compile_query(query, layer, calendar))
        except Refusal:
            return False

    return tuple(map(sentence, islice(filter(None, (next(filter(works, texts), None) for texts in kinds)), count)))


def _turned(names: list[str], turn: int) -> list[str]:
    return names[turn:] + names[:turn]


def _unmasked(metric: str, layer: Layer) -> list[Dimension]:
    def is_masked(dimension: Dimension) -> bool:
        visible = layer.table(dimension)
        try:
            return bool(visible.masks and masked_among(visible, layer.expression(dimension).columns))
        except Refusal:  # its table has lost a column since it was defined
            return True

    return [dimension for dimension in layer.dimensions_for(metric) if not is_masked(dimension)]


def _earlier(period: Period) -> list[str]:
    """The year, quarter, month, week or day before, if the period is one."""
    if not (period.start and period.end):
        return []
    for grain in GRAINS.values():
        first = first_day(period.start, grain, period.start.weekday())
        if period == Period(first, step(first, grain)):
            start = step(period.start, grain, -1)
            names = {"year": f"{start:%Y}", "quarter": f"Q{start.month // 3 + 1} {start:%Y}", "month": f"{start:%B %Y}"}
            return [names.get(grain) or Period(start, period.start).label]
    return []
