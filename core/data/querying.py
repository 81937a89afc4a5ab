"""One query from text to rows, inside a worker: guard, views, run, footprint."""

from collections.abc import Mapping
from functools import lru_cache

import duckdb

from core.access.policy import Footprint, Read
from core.data.catalog import RESERVED_SCHEMAS, Catalog, VisibleTable
from core.data.columns_read import ColumnsRead
from core.data.encoding import cell_sql
from core.data.engine import Queried, QueryLimits, Setup
from core.data.failures import ABOUT_THE_QUERY, explain
from core.data.guard import fold, guard, path_of
from core.data.rows import Cell, Column, Rows
from core.data.sandbox import Sandbox, View, ViewName, sandbox_for
from core.data.syntax import Node, parse, without_semicolon
from core.data.views import view_of
from core.errors import Refusal

_BATCH = 2048
_CELL_BYTES = 16
_REPLAYED_ROWS = 20_000


def run_query(setup: Setup, catalog: Catalog, sql: str, timezone: str, limits: QueryLimits) -> Queried:
    sql, references, columns_read = _checked(sql)
    named = [(reference, catalog.resolve(path_of(reference))) for reference in references]
    visible = {_view_name(reference, table): table for reference, table in named}
    sandbox = sandbox_for(setup)
    try:
        sandbox.set_timezone(timezone)
        sandbox.attach(stored for table in visible.values() for stored in catalog.behind(table))
        views = {name: view_of(sandbox, table, catalog, setup.mask_key) for name, table in visible.items()}
        _show(sandbox, views)
        columns = sandbox.columns_of(sql)
        try:
            rows = _fetch(sandbox, sql, columns, limits)
        except ABOUT_THE_QUERY as error:
            if any(view.kind == "SECURE VIEW" for view in views.values()):
                raise _explain_from_copies(error, sandbox, views, sql, columns, limits) from None
            raise
    except duckdb.Error as error:
        raise explain(error, sandbox, [table.table for table in visible.values()]) from None
    return Queried(rows, _footprint(named, columns_read))


@lru_cache(maxsize=32)
def _checked(text: str) -> tuple[str, list[Node], ColumnsRead]:
    sql = without_semicolon(text)
    statement = parse(sql)
    outline = guard(statement)
    if outline.parameters:
        raise Refusal("Write values into the SQL itself: it cannot have parameters such as ? or $name.")
    return sql, outline.tables, ColumnsRead(statement)


def _view_name(reference: Node, table: VisibleTable) -> ViewName:
    """The view is named as the query spells it, so the query runs exactly as it was written and checked."""
    *_, schema, name = "main", *map(fold, path_of(reference))
    if schema in RESERVED_SCHEMAS:
        raise Refusal(f"{schema} means something else to DuckDB. Call that table {table.sql_name}.")
    return schema, name


def _show(sandbox: Sandbox, views: Mapping[ViewName, View]) -> None:
    try:
        sandbox.show(views)
    except ABOUT_THE_QUERY:  # it arose in the policy, so its words may hold a hidden value or the mask key
        raise Refusal("Your access to that data no longer fits it. Ask an admin to check your grants.") from None


def _footprint(named: list[tuple[Node, VisibleTable]], columns_read: ColumnsRead) -> Footprint:
    reads: dict[str, Read] = {}
    for reference, visible in named:
        table = visible.table
        earlier = reads[table.id].columns if table.id in reads else frozenset()
        reads[table.id] = Read(table.id, earlier | columns_read.of(reference, table), visible.rules)
    return frozenset(reads.values())


def _fetch(sandbox: Sandbox, sql: str, columns: tuple[Column, ...], limits: QueryLimits) -> Rows:
    cells = ", ".join(cell_sql(column, f"#{position}") for position, column in enumerate(columns, 1))
    texts = [index for index, column in enumerate(columns) if column.kind == "text"]
    kept: list[tuple[Cell, ...]] = []
    room = limits.megabytes << 20
    with sandbox.reading(f"SELECT {cells} FROM (\n{sql}\n)") as result:
        for row in (row for batch in iter(lambda: result.fetchmany(_BATCH), []) for row in batch):
            room -= _CELL_BYTES * len(row)
            for index in texts:
                room -= len(row[index] or "")
            if room < 0 or len(kept) == limits.rows:
                break
            kept.append(row)
        else:
            return Rows(columns, tuple(kept), len(kept))
    if room < 0 and not kept:
        raise Refusal(f"A single row of that result is over {limits.megabytes} MB. Select less of it.")
    with sandbox.reading(f"SELECT count(*) FROM (\n{sql}\n)") as result:
        [(count,)] = result.fetchall()
    return Rows(columns, tuple(kept), max(count, len(kept) + 1))  # a query that samples may give fewer this time


def _explain_from_copies(
    error: duckdb.Error,
    sandbox: Sandbox,
    views: Mapping[ViewName, View],
    sql: str,
    columns: tuple[Column, ...],
    limits: QueryLimits,
) -> Refusal:
    """A row filter's error may quote a hidden value, so an error is told only if it recurs on permitted rows alone."""
    copies = {
        name: View("TABLE", f"{view.select} LIMIT {_REPLAYED_ROWS}") if view.kind == "SECURE VIEW" else view
        for name, view in views.items()
    }
    _show(sandbox, copies)
    try:
        _fetch(sandbox, sql, columns, limits)
    except ABOUT_THE_QUERY as recurring:
        return explain(recurring, sandbox)
    what = "could not be converted" if isinstance(error, duckdb.ConversionException) else "made that query fail"
    return Refusal(f"A value {what}. Try TRY_CAST or TRY(); if that does not help, ask an admin to check your grants.")
