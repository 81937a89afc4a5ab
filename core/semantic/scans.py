"""One pass over a metric's table: its joins, its conditions and the keys that its rows are grouped by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.data.catalog import VisibleTable
from core.data.rows import Column
from core.data.table import quote_name, quote_text
from core.errors import Refusal
from core.semantic.answer_shape import Grain
from core.semantic.definitions import Dimension, Join, Metric
from core.semantic.joins import column_of, join_sql, path_to, qualified, refuse_masked, table_sql
from core.semantic.layer import Layer
from core.semantic.periods import Period
from core.semantic.query import Filter, MetricQuery


@dataclass(frozen=True)
class Scan:
    keys: Mapping[str, str]
    """SQL by the name of the dimension or grain."""
    aggregates: Mapping[str, str]
    """SQL by the name of the metric."""
    source: tuple[str, ...]
    """The lines from FROM to the end of WHERE."""
    joins: tuple[Join, ...]


def plan_scans(query: MetricQuery, period: Period, layer: Layer, week_starts: int) -> tuple[Scan, ...]:
    """Metrics share a scan when they have the same table and, if the query is about time, the same date."""
    timed = bool(query.grain or period.start or period.end)
    groups: dict[object, dict[Metric, None]] = {}
    for name in query.metrics:
        for part in layer.aggregates(layer.metrics[name]):
            time = (part.time_table_id or part.table_id, (part.time or "").lower()) if timed else None
            groups.setdefault((part.table_id, time), {})[part] = None
    return tuple(_scan(list(metrics), query, period, layer, week_starts) for metrics in groups.values())


def time_of(metric: Metric, layer: Layer) -> tuple[VisibleTable, Column]:
    if not metric.time:
        raise Refusal(
            f"{metric.name} has no date, so it cannot be limited to a period or shown over time. "
            "Ask for it without one, or have an admin set its time."
        )
    visible = layer.catalog.visible[metric.time_table_id] if metric.time_table_id else layer.table(metric)
    column = column_of(visible, metric.time)
    if not column.is_time:
        raise Refusal(f"The time of {metric.name} must be a date or a timestamp, but {column.name} is {column.type}.")
    refuse_masked(visible, {column.name}, f"the dates of {metric.name}")
    return visible, column


def text_sql(dimension: Dimension, layer: Layer, joined: bool = False) -> str:
    """The dimension's value in the form that filters compare."""
    sql, column = _sql(dimension, layer, joined), layer.expression(dimension).column
    return sql if column and column.type == "VARCHAR" else f"CAST({sql} AS VARCHAR)"


def _scan(metrics: Sequence[Metric], query: MetricQuery, period: Period, layer: Layer, week_starts: int) -> Scan:
    first = metrics[0]
    time = time_of(first, layer) if query.grain or period.start or period.end else None
    needed = {name: layer.dimensions[name].table_id for name in (*query.dimensions, *_filtered(query))}
    if time:
        needed[f"{time[0].name}.{time[1].name}"] = time[0].table.id
    joins = tuple(dict.fromkeys(j for what, table in needed.items() for j in path_to(first, table, what, layer)))
    joined = bool(joins)
    _refuse_masks(metrics, query, layer)

    keys, conditions = {}, []
    if time:
        moment = qualified(time[0], time[1].name) if joined else quote_name(time[1].name)
        conditions += [f"{moment} {op} DATE '{day}'" for op, day in ((">=", period.start), ("<", period.end)) if day]
        if query.grain:
            keys[str(query.grain)] = _first_day_sql(moment, time[1], query.grain, week_starts)
    keys |= {name: _sql(layer.dimensions[name], layer, joined) for name in query.dimensions}
    conditions += [_condition(each, layer, joined) for each in query.filters]
    source = (
        f"FROM {table_sql(layer.table(first))}",
        *(join_sql(join, layer) for join in joins),
        *(f"{'  AND' if position else 'WHERE'} {condition}" for position, condition in enumerate(conditions)),
    )
    return Scan(keys, {metric.name: _sql(metric, layer, joined) for metric in metrics}, source, joins)


def _filtered(query: MetricQuery) -> list[str]:
    return [each.dimension for each in query.filters]


def _refuse_masks(metrics: Sequence[Metric], query: MetricQuery, layer: Layer) -> None:
    uses: list[tuple[Metric | Dimension, str]] = [(metric, metric.name) for metric in metrics]
    uses += [(layer.dimensions[name], f"a filter on {name}") for name in _filtered(query)]
    # Grouping by a masked column shows the masks for what they are. Anything worked out from it would look real.
    grouped = [layer.dimensions[name] for name in query.dimensions]
    uses += [(dimension, dimension.name) for dimension in grouped if not layer.expression(dimension).column]
    for definition, use in uses:
        refuse_masked(layer.table(definition), layer.expression(definition).columns, use)


def _sql(definition: Metric | Dimension, layer: Layer, joined: bool) -> str:
    expression = layer.expression(definition)
    return expression.qualified_sql if joined else expression.sql


def _first_day_sql(moment: str, column: Column, grain: Grain, week_starts: int) -> str:
    # Truncating a zoned timestamp takes three times as long as truncating its date.
    day = moment if column.kind == "date" else f"CAST({moment} AS DATE)"
    if grain == "day":
        return day
    if grain == "week" and week_starts:
        return f"CAST(date_trunc('week', {day} - {week_starts}) AS DATE) + {week_starts}"
    return f"CAST(date_trunc('{grain}', {day}) AS DATE)"


def _condition(each: Filter, layer: Layer, joined: bool) -> str:
    text = text_sql(layer.dimensions[each.dimension], layer, joined)
    compared, values = text, [quote_text(value) for value in each.values]
    if each.unlisted:
        compared, values = f"lower({text})", [f"lower({value})" for value in values]
    if each.exclude:
        return f"({compared} NOT IN ({', '.join(values)}) OR {text} IS NULL)"
    return f"{compared} = {values[0]}" if len(values) == 1 else f"{compared} IN ({', '.join(values)})"
