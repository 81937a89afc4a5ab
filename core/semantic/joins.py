"""Following joins from a metric's table, without multiplying or losing its rows."""

from collections.abc import Iterable

from core.data.catalog import VisibleTable
from core.data.rows import Column
from core.data.table import quote_name
from core.errors import Refusal
from core.semantic.definitions import Join, Metric
from core.semantic.layer import Layer, Path


def path_to(metric: Metric, table_id: str, what: str, layer: Layer) -> Path:
    """The one way from the metric's table to the table that holds `what`."""
    start, goal = layer.table(metric), layer.catalog.visible[table_id]
    match layer.paths(start.table.id, table_id):
        case [path]:
            return path
        case [] if _fans_out(start.table.id, table_id, layer):
            why = f"one row of {start.name} can match many rows of {goal.name}, and would be counted for each"
            step = f"Use a metric of a table that has one {what} in each row"
        case []:
            why, step = f"no join leads from {start.name} to {goal.name}", "An admin can add one"
        case paths:
            ways = " or through ".join(" and ".join(_key_name(join, layer) for join in path) for path in paths)
            why = f"{goal.name} can be reached through {ways}"
            step = "An admin can keep just one of these joins"
    raise Refusal(f"{metric.name} cannot be combined with {what}: {why}. {step}.")


def _fans_out(start: str, goal: str, layer: Layer) -> bool:
    return any(layer.paths(table_id, start) and layer.paths(table_id, goal) for table_id in layer.catalog.visible)


def _key_name(join: Join, layer: Layer) -> str:
    return f"{layer.catalog.visible[join.from_table_id].name}.{join.from_column}"


def column_of(visible: VisibleTable, name: str) -> Column:
    column = visible.table.column(name)
    if column is None:
        raise Refusal(f"{visible.name} has no column named {name}.")
    return column


def masked_among(visible: VisibleTable, columns: Iterable[str]) -> list[str]:
    masked = {name.lower() for name in visible.masks}
    return sorted(name for name in columns if name.lower() in masked)


def refuse_masked(visible: VisibleTable, columns: Iterable[str], use: str) -> None:
    if masked := masked_among(visible, columns):
        raise Refusal(
            f"{visible.name}.{masked[0]} is masked for you, so {use} would be wrong. Ask an admin if you need it."
        )


def qualified(visible: VisibleTable, column: str) -> str:
    return f"{quote_name(visible.name)}.{quote_name(column)}"


def table_sql(visible: VisibleTable) -> str:
    return f"{visible.sql_name} AS {quote_name(visible.name)}" if visible.qualified else visible.sql_name


def join_sql(join: Join, layer: Layer) -> str:
    many, one = layer.catalog.visible[join.from_table_id], layer.catalog.visible[join.to_table_id]
    reference, key = column_of(many, join.from_column), column_of(one, join.to_column)
    for visible, column in ((many, reference), (one, key)):
        refuse_masked(visible, {column.name}, f"joining {many.name} to {one.name}")
    # The database would convert one side, after which the distinct keys 7 and 007 both match.
    if reference.kind != key.kind and not (reference.is_number and key.is_number):
        raise Refusal(
            f"{many.name}.{reference.name} ({reference.type}) cannot be joined to {one.name}.{key.name} ({key.type}). "
            "Give both columns the same type."
        )
    return f"LEFT JOIN {table_sql(one)} ON {qualified(many, reference.name)} = {qualified(one, key.name)}"


def repeated_keys_sql(join: Join, layer: Layer) -> str:
    one = layer.catalog.visible[join.to_table_id]
    key = quote_name(column_of(one, join.to_column).name)
    return f"SELECT count(*) FROM (SELECT {key} FROM {one.sql_name} GROUP BY 1 HAVING count({key}) > 1)"
