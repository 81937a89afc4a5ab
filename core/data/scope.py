"""Sets a worker's sandbox up for one checked statement: the tables it names, as its author sees them."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import duckdb

from core.access.policy import Footprint, Read
from core.access.quoting import QuotesData
from core.data.catalog import RESERVED_SCHEMAS, Catalog, VisibleTable
from core.data.columns_read import ColumnsRead
from core.data.engine import Setup
from core.data.failures import ABOUT_THE_QUERY, explain
from core.data.guard import fold, guard, path_of
from core.data.sandbox import Sandbox, View, ViewName, sandbox_for
from core.data.syntax import Node, parse, without_semicolon
from core.data.table import Table
from core.data.views import view_of
from core.errors import Refusal

T = TypeVar("T")

_REPLAYED_ROWS = 20_000
_BEFORE_ANY_ROW = (duckdb.ParserException, duckdb.CatalogException, duckdb.BinderException)


@dataclass(frozen=True)
class Checked:
    """A statement that has passed the guard."""

    sql: str
    references: Sequence[Node]
    columns_read: ColumnsRead


@lru_cache(maxsize=32)
def checked_query(text: str) -> Checked:
    sql = without_semicolon(text)
    tree = parse(sql)
    return Checked(sql, _references(tree), ColumnsRead(tree))


def checked_edit(sql: str, tree: Node) -> Checked:
    """All but the verb is held to the rules of a query. The target is guarded apart, as no WITH name can hide it."""
    as_query = tree | {"type": "SELECT_NODE", "modifiers": []}
    target = [] if tree["type"] == "INSERT_QUERY_NODE" else _references(tree["table"])
    return Checked(sql, [*target, *_references(as_query | {"table": None})], ColumnsRead(as_query))


def _references(tree: Node) -> list[Node]:
    outline = guard(tree)
    if outline.parameters:
        raise Refusal("Write values into the SQL itself: it cannot have parameters such as ? or $name.")
    return outline.tables


@dataclass(frozen=True)
class Scope:
    sandbox: Sandbox
    views: Mapping[ViewName, View]
    tables: Sequence[Table]
    footprint: Footprint

    def run(self, work: Callable[[], T]) -> T:
        """A row filter's error may quote a hidden value, so an error is told only if it recurs on permitted rows."""
        try:
            return work()
        except ABOUT_THE_QUERY as error:
            if all(view.kind != "SECURE VIEW" for view in self.views.values()):
                raise
            what = "could not be converted" if isinstance(error, duckdb.ConversionException) else "made that query fail"
        copies = {
            name: View("TABLE", f"{view.select} LIMIT {_REPLAYED_ROWS}") if view.kind == "SECURE VIEW" else view
            for name, view in self.views.items()
        }
        _show(self.sandbox, copies)
        work()
        raise Refusal(
            f"A value {what}. Try TRY_CAST or TRY(); if that does not help, ask an admin to check your grants."
        )


@contextlib.contextmanager
def scope_of(setup: Setup, catalog: Catalog, checked: Checked, timezone: str) -> Iterator[Scope]:
    """DuckDB's errors leave it as refusals."""
    named = [(reference, catalog.resolve(path_of(reference))) for reference in checked.references]
    visible = {_view_name(reference, table): table for reference, table in named}
    sandbox, tables = sandbox_for(setup), [table.table for table in visible.values()]
    try:
        sandbox.set_timezone(timezone)
        sandbox.attach(stored for table in visible.values() for stored in catalog.behind(table))
        views = {name: view_of(sandbox, table, catalog, setup.mask_key) for name, table in visible.items()}
        _show(sandbox, views)
        yield Scope(sandbox, views, tables, _footprint(named, checked.columns_read))
    except duckdb.Error as error:
        refusal = explain(error, sandbox, tables)
        if isinstance(error, ABOUT_THE_QUERY) and not isinstance(error, _BEFORE_ANY_ROW):
            refusal = QuotesData(str(refusal), _footprint(named, checked.columns_read))
        raise refusal from None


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
    return frozenset(reads.values()).union(*(visible.table.footprint for _, visible in named))
