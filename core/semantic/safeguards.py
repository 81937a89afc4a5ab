"""What would make a metric query's figures wrong without making its SQL fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.data.catalog import VisibleTable
from core.data.table import quote_text
from core.errors import Refusal
from core.semantic.definitions import Metric
from core.semantic.joins import repeated_keys_sql
from core.semantic.layer import Layer
from core.semantic.query import MetricQuery
from core.semantic.scans import Scan, text_sql


@dataclass(frozen=True)
class Safeguard:
    """A fault that only the data can show, looked for by the query itself so that both see the same data."""

    name: str
    sql: str
    """Gives one cell: zero or false when all is well."""
    refusal: str
    purpose: str
    """A comment for whoever reads the SQL."""


def safeguards(query: MetricQuery, scans: Sequence[Scan], layer: Layer) -> Iterator[Safeguard]:
    for join in dict.fromkeys(join for scan in scans for join in scan.joins):
        key = f"{layer.catalog.visible[join.to_table_id].name}.{join.to_column}"
        yield Safeguard(
            f"repeats of {key}",
            repeated_keys_sql(join, layer),
            f"{key} has repeated values, so joining to it would count some rows twice. "
            "Ask an admin to remove the duplicates.",
            "a check that the join counts no row twice: must be 0",
        )
    for each in query.filters:
        dimension = layer.dimensions[each.dimension]
        for value in each.values if each.unlisted else ():
            yield Safeguard(
                f"no {dimension.name} {value}",
                f"SELECT count(*) = 0 FROM {layer.table(dimension).sql_name} "
                f"WHERE lower({text_sql(dimension, layer)}) = lower({quote_text(value)})",
                f"No {dimension.name} that you can see is “{value}”. Check its spelling.",
                "a check that the filter's value exists: must be false",
            )


def refuse_uneven_ratio(metric: Metric, scans: Sequence[Scan], layer: Layer) -> None:
    """One region's revenue over the whole company's orders would look like an average, and be none."""
    views = {}
    for part in layer.aggregates(metric):
        own = _row_filters(layer.table(part))
        joins = next(scan.joins for scan in scans if part.name in scan.aggregates)
        joined = {_row_filters(layer.catalog.visible[join.to_table_id]) for join in joins}
        views[own, frozenset(joined - {own, frozenset()})] = part.name
    if len(views) > 1:
        first, second, *_ = views.values()
        raise Refusal(
            f"{metric.name} would be wrong for you, because you see {first} and {second} under different row filters. "
            "Ask for them separately."
        )


def _row_filters(visible: VisibleTable) -> frozenset[object]:
    return frozenset((rule.rows, rule.values) for rule in visible.rules) if visible.filtered else frozenset()
