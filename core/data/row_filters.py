"""Row filters: checked when an admin saves one, and turned into SQL for each reader."""

import json
from collections.abc import Mapping, Sequence
from functools import cache

import duckdb

from core.access.grants import RowFilter
from core.data.attributes import Attributes, fill_in, with_parameters
from core.data.catalog import Catalog
from core.data.engine import Setup
from core.data.failures import explain
from core.data.guard import Outline, guard, path_of
from core.data.sandbox import Sandbox, sandbox_for
from core.data.syntax import Node, descendants, parse, unparse
from core.data.table import STORED_AS, Table, quote_name
from core.errors import Refusal

_FRAME = "SELECT 1 WHERE "
_UNSTEADY = {"error", "assert_true", "random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"}


def check_row_filter(setup: Setup, table: Table, sql: str, tables: Catalog, samples: Sequence[Attributes]) -> RowFilter:
    statement, outline = parse_condition(sql)
    consulted = {".".join(path): tables.resolve(path).table for path in sorted(map(path_of, outline.tables))}
    if made := next((other for other in consulted.values() if other.owner), None):
        raise Refusal(
            f"A row filter cannot consult {made.full_name}, as a builder can change it. Use a source's table."
        )
    involved = [table, *consulted.values()]
    row_filter = RowFilter(
        sql,
        tuple(sorted({parameter["identifier"] for parameter in outline.parameters})),
        tuple((name, other.id) for name, other in consulted.items()),
        columns_named(statement, involved),
    )
    sandbox = sandbox_for(setup)
    sandbox.attach(involved)
    sandbox.show({})
    by_id = {other.id: other for other in consulted.values()}
    try:
        condition_sql(sandbox, table, row_filter, None, by_id)
        # Types are checked for everyone; the filter is run over the data once for each mix of types.
        unfilled = json.dumps(statement["where_clause"])
        trials: dict[object, Attributes] = {}
        for attributes in complete_samples(samples, row_filter.attributes):
            fill_in(json.loads(unfilled), attributes, involved)
            trials[tuple(frozenset(map(type, values)) for values in attributes.values())] = attributes
        for attributes in trials.values():
            _try_on_data(sandbox, table, condition_sql(sandbox, table, row_filter, attributes, by_id))
    except duckdb.Error as error:
        raise explain(error, sandbox, involved) from None
    return row_filter


def condition_sql(
    sandbox: Sandbox, table: Table, row_filter: RowFilter, attributes: Attributes | None, tables: Mapping[str, Table]
) -> str:
    """The filter as a condition on `raw_sql(table)`. Raises if it does not fit today's tables or these attributes."""
    statement, outline = parse_condition(row_filter.sql)
    consulted = {name: tables[id_] for name, id_ in row_filter.consults if id_ in tables}
    involved = [table, *consulted.values()]
    for reference in outline.tables:
        if not (other := consulted.get(".".join(path_of(reference)))):
            raise Refusal("A table that this row filter consults is gone.")
        _point_at(reference, sandbox.catalog_of(other))
    check_still_fits(row_filter, statement, attributes, involved)
    fill_in(statement, attributes, involved)
    condition = f"({unparse(statement).removeprefix(_FRAME)})"
    types = sandbox.columns_of(f"SELECT {condition} FROM {raw_sql(sandbox, table)} WHERE {condition}")
    if [column.type for column in types] not in (["BOOLEAN"], ['"NULL"']):
        raise Refusal("A row filter must be true or false for each row, as in Country IN :countries.")
    return condition


def check_still_fits(
    row_filter: RowFilter, statement: Node, attributes: Attributes | None, involved: Sequence[Table]
) -> None:
    """`involved` is the filtered table, then those that are consulted."""
    if attributes is not None and not all(attributes.get(name) for name in row_filter.attributes):
        raise Refusal("An attribute that this row filter needs is missing.")
    if row_filter.columns is not None:
        # A subquery that loses or gains a column still runs, but then the name means the other table's column.
        before, now = set(row_filter.columns), set(columns_named(statement, involved))
        if before - now or any(id_ != involved[0].id for id_, _ in now - before):
            raise Refusal("The columns that this row filter names have changed.")


def raw_sql(sandbox: Sandbox, table: Table) -> str:
    return f"{sandbox.catalog_of(table)}.{STORED_AS} AS {quote_name(table.name)}"


def parse_condition(sql: str) -> tuple[Node, Outline]:
    statement = parse(with_parameters(sql), after=_FRAME)
    if statement | {"where_clause": None} != _bare_frame():
        raise Refusal("A row filter is one condition and nothing more, as in Country IN :countries.")
    outline = guard(statement)
    if unsteady := sorted(outline.functions & _UNSTEADY):
        raise Refusal(f"A row filter cannot use {unsteady[0]}(): it must give each row a steady yes or no.")
    return statement, outline


@cache
def _bare_frame() -> Node:
    return parse("true", after=_FRAME) | {"where_clause": None}


def columns_named(statement: Node, tables: Sequence[Table]) -> tuple[tuple[str, str], ...]:
    names = {name.lower() for node in descendants(statement) for name in node.get("column_names", ())}
    return tuple(sorted({(table.id, name) for table in tables for name in names if table.column(name)}))


def _point_at(reference: Node, catalog: str) -> None:
    reference.update(
        alias=reference["alias"] or path_of(reference)[-1],
        qualified_name={"path": [catalog, STORED_AS]},
        schema_name=catalog,
        table_name=STORED_AS,
    )


def complete_samples(samples: Sequence[Attributes], names: Sequence[str]) -> list[Attributes]:
    """The distinct samples that have every attribute. The others admit no rows, so cannot go wrong."""
    needed = [{name: sample.get(name, ()) for name in names} for sample in samples or [{}]]
    return list({repr(sample): sample for sample in needed if all(sample.values())}.values())


def _try_on_data(sandbox: Sandbox, table: Table, condition: str) -> None:
    try:
        with sandbox.reading(f"SELECT count(*) FROM {raw_sql(sandbox, table)} WHERE {condition}") as result:
            result.fetchall()
    except duckdb.DataError:
        raise Refusal(
            "That row filter fails on some rows or for someone's attributes. "
            "Compare values of the same type, or use TRY_CAST."
        ) from None
