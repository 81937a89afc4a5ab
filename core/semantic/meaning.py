"""What one reading of a question asks for, by itself or as a change to the question before."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import TypeVar

from core.semantic.clauses import (
    By,
    Chart,
    Clause,
    Everything,
    Metrics,
    Mode,
    OverTime,
    Qualifier,
    Reading,
    Top,
    When,
    Where,
)
from core.semantic.grains import GRAINS
from core.semantic.layer import Layer
from core.semantic.periods import Calendar, Period, read_period
from core.semantic.query import Filter, MetricQuery
from core.semantic.vocabulary import MORE_IS_BETTER
from core.semantic.words import words_of

Kind = TypeVar("Kind")


class _Unclear(Exception):
    """The words can mean two things, or something that a metric query cannot say."""


def meaning_of(reading: Reading, layer: Layer, calendar: Calendar, previous: MetricQuery | None) -> MetricQuery | None:
    modes = {clause.name for clause in _all(Mode, reading)}
    clauses = [clause for clause in reading if not isinstance(clause, Mode)]
    try:
        _require(clauses)
        _check_order(clauses)
        metrics = _one(Metrics, clauses)
        if metrics:
            _check_qualifiers(clauses, metrics, layer)
        stands_alone = metrics and not (Qualifier("rank") in clauses and not _all(Top, clauses))
        if previous is None or (stands_alone and not modes):
            _require(stands_alone and "add" not in modes)
            return _applied(clauses, None, calendar, adding=False)
        query = _applied(clauses, previous, calendar, adding="add" in modes)
        if stands_alone and modes == {"either"}:
            _require(query == _applied(clauses, None, calendar, adding=False))
        return query
    except _Unclear:
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _Unclear


def _all(kind: type[Kind], clauses: Sequence[Clause]) -> list[Kind]:
    return [clause for clause in clauses if isinstance(clause, kind)]


def _one(kind: type[Kind], clauses: Sequence[Clause]) -> Kind | None:
    found = _all(kind, clauses)
    _require(len(found) <= 1)
    return found[0] if found else None


def _check_order(clauses: Sequence[Clause]) -> None:
    for position, clause in enumerate(clauses):
        following = clauses[position + 1] if position + 1 < len(clauses) else None
        match clause, following:
            case Qualifier(), _:
                _require(isinstance(next(dropwhile(_describes_metrics, clauses[position:]), None), Metrics))
            case Top(before_metric=Qualifier()), _:
                _require(isinstance(following, Metrics) and len(following.names) == 1)
            case Top(), Metrics():  # "top 5 sales" may be the five largest sales
                raise _Unclear
            case Where(bare=True), _:  # "EMEA revenue" and "what about EMEA", but not "revenue enterprise"
                _require(isinstance(following, Metrics) or (position == 0 and not _all(Metrics, clauses)))
            case Where(filter=Filter(exclude=True)), Where(filter=Filter(exclude=False)):
                raise _Unclear  # "excluding Rock in France" may leave out only French rock


def _describes_metrics(clause: Clause) -> bool:
    match clause:
        case Qualifier() | Where(bare=True) | By(manner="adverb"):
            return True
    return False


def _check_qualifiers(clauses: Sequence[Clause], metrics: Metrics, layer: Layer) -> None:
    """The answer to "how many sales" is no amount of money, and the total of an average is no average."""
    qualifiers = (*_all(Qualifier, clauses), *(top.before_metric for top in _all(Top, clauses)))
    kinds = {qualifier.kind for qualifier in qualifiers if qualifier} - {"rank"}
    for metric in (layer.metrics[name] for name in metrics.names) if kinds else ():
        _require(not metric.ratio)
        expression = layer.expression(metric)
        _require(expression.additive or expression.is_count)
        _require("count" not in kinds or (expression.answers_how_many and metric.format == "number"))
        _require("amount" not in kinds or not expression.is_count)


def _applied(clauses: Sequence[Clause], previous: MetricQuery | None, calendar: Calendar, adding: bool) -> MetricQuery:
    named, when, chart = _one(Metrics, clauses), _one(When, clauses), _one(Chart, clauses)
    before = previous or MetricQuery(metrics=named.names if named else ())
    _require(not (adding and (when or chart or _all(Top, clauses))))
    metrics = tuple(dict.fromkeys((*(before.metrics if adding or not named else ()), *(named.names if named else ()))))
    filters = _filters(clauses, before.filters, adding)
    _require(previous or not _all(Everything, clauses))  # "revenue for all countries": in one figure, or for each?
    if any(top.judges for top in _all(Top, clauses)):
        _require(len(metrics) == 1 and MORE_IS_BETTER.issuperset(words_of(metrics[0])))
    period = when.words if when else before.period
    by, top, ascending = _breakdown(_with_grain(clauses, period, calendar), before, filters, adding)
    _require(top or Qualifier("rank") not in clauses)
    same_columns = by == before.by and len(metrics) == len(before.metrics)
    shown = chart.type if chart else ("table" if before.as_table else before.chart) if same_columns else None
    return MetricQuery(
        metrics=metrics,
        by=by,
        filters=filters,
        period=period,
        top=top,
        ascending=ascending,
        chart=None if shown == "table" else shown,
        as_table=shown == "table",
    )


def _with_grain(clauses: Sequence[Clause], period: str | None, calendar: Calendar) -> Sequence[Clause]:
    """Says what "over time" is by, unless the question does."""
    if not _one(OverTime, clauses) or any(name in GRAINS for group in _all(By, clauses) for name in group.names):
        return clauses
    grains = (read_period(period or "", calendar) or Period()).grains(calendar.today)
    _require(grains and not any(top.name in GRAINS for top in _all(Top, clauses)))
    return [*clauses, By(grains[:1], "split")]


def _filters(clauses: Sequence[Clause], before: tuple[Filter, ...], adding: bool) -> tuple[Filter, ...]:
    new = [clause.filter for clause in _all(Where, clauses)]
    cleared = [clause.dimension for clause in _all(Everything, clauses)]
    changed = [*(each.dimension for each in new), *cleared]
    _require(len(set(changed)) == len(changed))
    filters = [each for each in before if each.dimension not in changed]
    for each in new:
        old = [other for other in before if other.dimension == each.dimension]
        if (each.exclude and not old) or not (each.exclude or adding):
            filters.append(each)
            continue
        _require(len(old) == 1 and not old[0].unlisted)
        if old[0].exclude == each.exclude:
            values = tuple(dict.fromkeys((*old[0].values, *each.values)))
        else:
            values = tuple(value for value in old[0].values if value not in each.values)
        _require(values or old[0].exclude)
        if values:
            filters.append(old[0].model_copy(update={"values": values}))
    return tuple(filters)


def _breakdown(
    clauses: Sequence[Clause], before: MetricQuery, filters: tuple[Filter, ...], adding: bool
) -> tuple[tuple[str, ...], int | None, bool]:
    """The new `by`, `top` and `ascending`."""
    groups, top = _all(By, clauses), _one(Top, clauses)
    names = [name for group in groups for name in group.names]
    if top and top.name:
        names.insert(0, top.name)
    _require(len(set(names)) == len(names))
    grains = [name for name in names if name in GRAINS]
    _require(len(grains) <= 1)

    splits = adding or any(group.manner == "split" for group in groups)
    ranks_dimension = before.ranked in before.dimensions
    if not names or (top and top.name in before.by and not groups):
        kept = list(before.by)
    elif splits or (names == grains and not top and (before.grain or ranks_dimension)):
        pinned = {each.dimension for each in filters if len(each.values) == 1 and not each.exclude}
        kept = [name for name in before.by if name not in pinned and not (grains and name in GRAINS)]
    else:
        kept = []
    by = tuple(dict.fromkeys((*kept, *names)))
    dimensions = [name for name in by if name not in GRAINS]
    ranked = next(iter(dimensions or by), None)

    if top:
        # "Top 3 products by revenue by country" and "... per month" ask for the best within each.
        _require(ranked and len(dimensions) <= 1 and top.name in (None, ranked))
        _require(len(by) == 1 or all(group.manner in ("by", "split") for group in groups))
        return by, top.count, top.ascending
    chosen = {clause.filter.dimension for clause in _all(Where, clauses) if not clause.filter.exclude}
    chosen |= {clause.dimension for clause in _all(Everything, clauses)}
    if before.top and ranked == before.ranked and ranked not in chosen:
        return by, before.top, before.ascending
    _require(not (before.top and before.ranked in by and before.ranked not in chosen))
    return by, None, before.ascending and not before.top and by == before.by
