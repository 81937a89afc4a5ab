"""The SQL of a metric query, in which each metric is aggregated over its own table's rows before any are combined."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core.data.table import quote_name
from core.semantic.definitions import Metric
from core.semantic.layer import Layer
from core.semantic.query import MetricQuery
from core.semantic.safeguards import Safeguard
from core.semantic.scans import Scan
from core.semantic.statement import Lines, Select, indented


def write_sql(
    query: MetricQuery, scans: Sequence[Scan], guards: Sequence[Safeguard], layer: Layer, ranks_last: str
) -> Lines:
    """`ranks_last` is a condition, or empty, for the groups that a top N takes only for want of others."""
    metrics = [layer.metrics[name] for name in query.metrics]
    select = _grouped(metrics, list(scans[0].keys), scans, layer)
    helpers = {f"{m.name} (overall)": _overall(m, scans, layer) for m in metrics if query.by}
    comments = dict.fromkeys(list(helpers)[:1], "over all groups, for the headline")
    comments |= {guard.name: guard.purpose for guard in guards}
    helpers |= {guard.name: [guard.sql] for guard in guards}
    lines = replace(select, figures={**select.figures, **helpers}, comments=comments).lines()
    if not query.by:
        return lines
    by_figure = quote_name(metrics[0].name) + ("" if query.ascending else " DESC")
    order = [by_figure, *map(quote_name, query.dimensions)]
    if query.grain:
        order.insert(1 if query.ranked == query.grain else 0, quote_name(query.grain))
    if not query.ranked:
        return [*lines, f"ORDER BY {', '.join(order)}"]
    if len(query.by) == 1:
        return [*lines, f"ORDER BY {', '.join(filter(None, (ranks_last, *order)))}", f"LIMIT {query.top}"]
    # The leaders are chosen over the whole period, and then each is split further.
    ranked = quote_name(query.ranked)
    leaders = _grouped(metrics, [query.ranked], scans, layer).lines()
    by_rank = [f"leaders.{by_figure}", f"leaders.{ranked}"]
    order = [f"figures.{term}" for term in order if term != ranked]
    order[bool(query.grain) : bool(query.grain)] = by_rank
    return [
        "SELECT figures.*",
        "FROM (",
        *indented(lines),
        ") AS figures",
        "JOIN (",
        *indented([*leaders, f"ORDER BY {by_figure}, {ranked}", f"LIMIT {query.top}"]),
        f") AS leaders ON figures.{ranked} IS NOT DISTINCT FROM leaders.{ranked}",
        f"ORDER BY {', '.join(order)}",
    ]


def _grouped(metrics: Sequence[Metric], keys: Sequence[str], scans: Sequence[Scan], layer: Layer) -> Select:
    parts = {part.name for metric in metrics for part in layer.aggregates(metric)}
    selects = [
        Select({key: scan.keys[key] for key in keys}, aggregates, scan.source)
        for scan in scans
        if (aggregates := {name: sql for name, sql in scan.aggregates.items() if name in parts})
    ]
    select = selects[0] if len(selects) == 1 else _combined(selects, layer)
    figures = {m.name: _formula(m, lambda part: str(select.figures[part.name]), layer) for m in metrics}
    return replace(select, figures=figures)


def _combined(selects: Sequence[Select], layer: Layer) -> Select:
    """Stacks the tables' groups and groups them again, which matches NULL keys and keeps those that one table lacks."""
    keys = {key: quote_name(key) for key in selects[0].keys}
    figures = {}
    for name in (name for select in selects for name in select.figures):
        figure = f"any_value({quote_name(name)})"
        figures[name] = f"coalesce({figure}, 0)" if keys and _starts_at_zero(layer.metrics[name], layer) else figure
    stacked = [line for select in selects for line in ("UNION ALL BY NAME", *select.lines())][1:]
    return Select(keys, figures, ["FROM (", *indented(stacked), ")"])


def _formula(metric: Metric, sql_of: Callable[[Metric], str], layer: Layer) -> str:
    if not metric.ratio:
        return sql_of(metric)
    above, below = (layer.metrics[name] for name in metric.ratio)
    numerator = _formula(above, sql_of, layer)
    # No refunds against some revenue is a refund rate of zero, not an unknown one.
    if _starts_at_zero(above, layer) and not numerator.startswith(("count(", "coalesce(any_value(")):
        numerator = f"coalesce({numerator}, 0)"
    return f"{numerator} / nullif({_formula(below, sql_of, layer)}, 0)"


def _overall(metric: Metric, scans: Sequence[Scan], layer: Layer) -> str | Lines:
    """Adds up the groups where that is right, and otherwise aggregates the rows again."""
    parts = layer.aggregates(metric)
    if len(scans) == 1 and all(layer.expression(part).plain_sum for part in parts):
        return _formula(metric, lambda part: f"sum({scans[0].aggregates[part.name]}) OVER ()", layer)
    if not metric.ratio and layer.expression(metric).plain_sum:
        return f"sum(any_value({quote_name(metric.name)})) OVER ()"
    return _grouped([metric], [], scans, layer).lines()


def _starts_at_zero(metric: Metric, layer: Layer) -> bool:
    return not metric.ratio and (layer.expression(metric).additive or layer.expression(metric).is_count)
