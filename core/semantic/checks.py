"""Checks of definitions before they are saved. Each refuses, or gives cheap SQL for the database to judge."""

from core.errors import Refusal
from core.semantic.definitions import Dimension, Join, Metric
from core.semantic.grains import GRAINS
from core.semantic.joins import join_sql, path_to, repeated_keys_sql
from core.semantic.layer import Layer
from core.semantic.scans import time_of
from core.semantic.words import words_of


def metric_probe(metric: Metric, layer: Layer) -> str:
    """SQL that fails unless the metric is one value for a group of rows."""
    _check_name(metric, layer)
    if metric.ratio:
        parts = dict.fromkeys(_parts(metric, layer, (metric.name,)))
        return "SELECT " + ", ".join(f"(SELECT {_over_no_rows(part, layer, '{} / 1')})" for part in parts)
    if layer.expression(metric).aggregates is False:
        raise Refusal(f"The SQL of {metric.name} does not aggregate. Use a function such as sum, count or avg.")
    if metric.time:
        visible, column = time_of(metric, layer)
        path_to(metric, visible.table.id, f"{visible.name}.{column.name}", layer)
    return f"SELECT {_over_no_rows(metric, layer, '{}')} HAVING count(*) = 0"


def dimension_probe(dimension: Dimension, layer: Layer) -> str:
    """SQL that fails unless the dimension is one value for each row."""
    _check_name(dimension, layer)
    expression = layer.expression(dimension)
    if expression.aggregates:
        raise Refusal(
            f"The SQL of {dimension.name} aggregates, but a dimension has a value in each row. Make it a metric."
        )
    # WHERE admits neither aggregates nor unnest, which would multiply rows.
    return f"SELECT 1 FROM {layer.table(dimension).sql_name} WHERE {expression.sql} IS NULL LIMIT 0"


def join_probe(join: Join, layer: Layer) -> str:
    """SQL for one cell: how many keys repeat on the "one" side."""
    join_sql(join, layer)
    return repeated_keys_sql(join, layer)


def _over_no_rows(metric: Metric, layer: Layer, use: str) -> str:
    return f"{use.format(layer.expression(metric).sql)} FROM {layer.table(metric).sql_name} WHERE false"


def _parts(metric: Metric, layer: Layer, within: tuple[str, ...]) -> list[Metric]:
    if not metric.ratio:
        return [metric]
    defined = {each.name: each for each in layer.definitions.metrics}
    for name in metric.ratio:
        if name in within:
            raise Refusal(f"{name} is defined by itself ({' -> '.join((*within, name))}). Change one of these ratios.")
        if name not in defined:
            raise Refusal(f"The ratio {metric.name} uses {name}, but there is no metric of that name.")
    return [part for name in metric.ratio for part in _parts(defined[name], layer, (*within, name))]


def _check_name(definition: Metric | Dimension, layer: Layer) -> None:
    """Metrics, dimensions and grains become the columns of one result, so they cannot share a name."""
    name, words = definition.name, words_of(definition.name)
    if not any(word.isalnum() for word in words):
        raise Refusal(f"“{name}” cannot be a name. Use letters, digits and underscores.")
    if " ".join(words) in GRAINS:
        raise Refusal(
            f"“By {name}” is built in, and follows each metric's time. Use another name, such as order_{name}."
        )
    others: list[Metric | Dimension] = [*layer.definitions.metrics, *layer.definitions.dimensions]
    for other in others:
        if (type(other), other.name) != (type(definition), name) and words_of(other.name) == words:
            raise Refusal(f"{name} has the same name as the {type(other).__name__.lower()} {other.name}. Rename one.")
