"""Turns a document's joins, metrics, dimensions and descriptions into their stored form, checking each."""

from collections.abc import Mapping
from dataclasses import replace

from core.data.catalog import Catalog
from core.data.engine import Engine
from core.data.table import Table
from core.errors import Refusal
from core.semantic.checks import dimension_probe, join_probe, metric_probe
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.layer import Layer
from core.workspace.file import Document, MetricEntry, at

Descriptions = dict[str, dict[str, str]]


async def bind_definitions(document: Document, kept: Definitions, catalog: Catalog, engine: Engine) -> Definitions:
    joins, metrics, dimensions = [], {}, {}
    for index, text in enumerate(document.joins):
        with at("joins", index):
            joins.append(bind_join(text, catalog))
    for name, metric_entry in document.metrics.items():
        with at("metrics", name):
            metrics[name] = _metric(name, metric_entry, catalog)
    for name, entry in document.dimensions.items():
        with at("dimensions", name, "table"):
            table_id = _shared(catalog.find(entry.table).table).id
        dimensions[name] = Dimension(name, table_id, entry.sql, entry.synonyms, entry.description)

    definitions = Definitions(
        tuple({metric.name.lower(): metric for metric in (*kept.metrics, *metrics.values())}.values()),
        tuple({dimension.name.lower(): dimension for dimension in (*kept.dimensions, *dimensions.values())}.values()),
        tuple(dict.fromkeys((*kept.joins, *joins))),
    )
    layer = Layer(definitions, catalog, None)
    for index, join in enumerate(joins):
        with at("joins", index):
            if repeats := (await engine.query(catalog, join_probe(join, layer))).rows.rows[0][0]:
                raise Refusal(f"A join goes from many rows to one, but {repeats} values of {join.to_column} repeat.")
    for name, metric in metrics.items():
        with at("metrics", name):
            await engine.query(catalog, metric_probe(metric, layer))
    for name, dimension in dimensions.items():
        with at("dimensions", name):
            await engine.query(catalog, dimension_probe(dimension, layer))
    return definitions


def bind_descriptions(document: Document, kept: Mapping[str, Mapping[str, str]], catalog: Catalog) -> Descriptions:
    descriptions = {table_id: dict(texts) for table_id, texts in kept.items()}
    for name, text in document.descriptions.items():
        with at("descriptions", name):
            table, column = bind_described(name, catalog)
        descriptions.setdefault(table.id, {})[column] = text
    return descriptions


def bind_described(name: str, catalog: Catalog) -> tuple[Table, str]:
    """A table, with no column, or else `table.column`."""
    try:
        table = catalog.find(name).table
    except Refusal:
        if "." not in name or catalog.is_left_out(name):
            raise
        return _column(name, catalog)
    return _shared(table), ""


def bind_join(text: str, catalog: Catalog) -> Join:
    many, arrow, one = text.partition("->")
    if not (arrow and "." in many and "." in one):
        raise Refusal("Write a join from the many side to the one side: Invoice.CustomerId -> Customer.CustomerId.")
    (from_table, from_column), (to_table, to_column) = _column(many, catalog), _column(one, catalog)
    return Join(from_table.id, from_column, to_table.id, to_column)


def _metric(name: str, entry: MetricEntry, catalog: Catalog) -> Metric:
    metric = Metric(
        name, ratio=entry.ratio, synonyms=entry.synonyms, format=entry.format, description=entry.description
    )
    if entry.ratio and not (entry.table or entry.sql or entry.time):
        return metric
    if entry.ratio or not (entry.table and entry.sql):
        raise Refusal("A metric has either a `table` and `sql`, or a `ratio` of two other metrics.")
    table = _shared(catalog.find(entry.table).table)
    metric = replace(metric, table_id=table.id, sql=entry.sql)
    if not entry.time:
        return metric
    if "." in entry.time and not table.column(entry.time):
        time_table, time = _column(entry.time, catalog)
        return replace(metric, time=time, time_table_id=time_table.id if time_table != table else None)
    return replace(metric, time=_spelled(table, entry.time))


def _column(dotted: str, catalog: Catalog) -> tuple[Table, str]:
    table_name, _, name = dotted.strip().rpartition(".")
    table = _shared(catalog.find(table_name).table)
    return table, _spelled(table, name)


def _shared(table: Table) -> Table:
    if table.is_private:
        raise Refusal(f"{table.full_name} is private. Publish it before building shared definitions on it.")
    return table


def _spelled(table: Table, name: str) -> str:
    if column := table.column(name):
        return column.name
    raise Refusal(f"There is no column {name} in {table.name}.")
