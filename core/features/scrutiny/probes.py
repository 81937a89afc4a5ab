"""Reads a query for the places where it could mislead, and writes the SQL that would show whether it does."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from core.data.catalog import Catalog, VisibleTable
from core.data.table import quote_name
from core.errors import Refusal

_TESTS = (exp.EQ, exp.NEQ, exp.In)
_MOST = 6
_A_TOP_N = 20
_ROW = "sayso_row"


@dataclass(frozen=True)
class Inflation:
    aggregate: str
    tables: str
    sql: str
    """True if the join gives some summed row more than once."""


@dataclass(frozen=True)
class FilterValue:
    table: str
    column: str
    name: str
    text: str


@dataclass(frozen=True)
class Probes:
    inflations: tuple[Inflation, ...] = ()
    values: tuple[FilterValue, ...] = ()
    uncapped: str | None = None
    """Counts the rows that it would give without its LIMIT."""


def find_probes(sql: str, catalog: Catalog, row_count: int) -> Probes:
    try:
        query = sqlglot.parse_one(sql, dialect="duckdb")
        if not isinstance(query, exp.Query):
            return Probes()
        uncapped = _uncapped(query, row_count)
        compares_text = any(isinstance(each.parent, _TESTS) and each.is_string for each in query.find_all(exp.Literal))
        if not (compares_text or query.find(exp.Join)):  # tying columns to tables takes most of the time
            return Probes(uncapped=uncapped)
        scopes = traverse_scope(_qualified(query, catalog))
        inflations = {each.tables: each for scope in scopes for each in _inflations(scope)}
        values = dict.fromkeys(each for scope in scopes for each in _filter_values(scope, catalog))
    except (SqlglotError, RecursionError):  # DuckDB reads more than sqlglot does
        return Probes()
    return Probes(tuple(inflations.values())[:_MOST], tuple(values)[:_MOST], uncapped)


def _visible(table: exp.Table, catalog: Catalog) -> VisibleTable | None:
    try:
        return catalog.resolve([part.name for part in table.parts])
    except Refusal:
        return None


def _qualified(query: exp.Query, catalog: Catalog) -> exp.Query:
    """With every column tied to its table."""
    ctes = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    schema: dict[str, object] = {}
    for table in list(query.find_all(exp.Table)):
        if table.name and table.name.lower() not in ctes and (visible := _visible(table, catalog)):
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
            table.set("db", None)
            table.set("this", exp.to_identifier(visible.name, quoted=True))  # one name, even if it has a source
            schema[quote_name(visible.name)] = {quote_name(column.name): "UNKNOWN" for column in visible.columns}
    return qualify(query, dialect="duckdb", schema=schema, validate_qualify_columns=False, identify=False)


def _inflations(scope: Scope) -> Iterator[Inflation]:
    select = scope.expression
    if not isinstance(select, exp.Select) or not select.args.get("joins"):
        return
    for aggregate in scope.find_all(exp.Sum, exp.Avg):
        if isinstance(aggregate.this, exp.Distinct) or aggregate.this.find(exp.AggFunc, exp.Query):
            continue
        summed = sorted({column.table for column in _summed_columns(aggregate.this)})
        if summed and all(
            isinstance(scope.selected_sources.get(name, [None])[0], exp.Table | exp.Query) for name in summed
        ):
            names = [source.name if isinstance(source := scope.sources[name], exp.Table) else name for name in summed]
            written = f"{aggregate.key}({', '.join(column.name for column in _summed_columns(aggregate.this))})"
            yield Inflation(written, " and ".join(names), _repeats(select, summed))


def _summed_columns(amount: exp.Expression) -> list[exp.Column]:
    """A column that only decides whether a row counts, as in CASE WHEN, is not what is summed."""
    conditions = [branch.this for branch in amount.find_all(exp.If)]
    deciding = {id(column) for condition in conditions for column in condition.find_all(exp.Column)}
    return [column for column in amount.find_all(exp.Column) if id(column) not in deciding]


def _repeats(select: exp.Select, summed: list[str]) -> str:
    probe = exp.Select(
        **{part: value for part, value in select.copy().args.items() if part in ("from_", "joins", "where")}
    )
    for clause in (probe.args["from_"], *probe.args["joins"]):
        if (name := clause.this.alias_or_name) in summed:
            numbered = exp.select("*", f"row_number() OVER () AS {_ROW}").from_(clause.this.copy())
            clause.set("this", numbered.subquery(exp.to_identifier(name, quoted=True)))
    rows = ", ".join(f"{quote_name(name)}.{_ROW}" for name in summed)
    probe = probe.select(f"count(*) > count(DISTINCT row({rows}))", dialect="duckdb")
    probe = probe.where(*(f"{quote_name(name)}.{_ROW} IS NOT NULL" for name in summed), dialect="duckdb")
    if with_ := select.root().args.get("with_"):
        probe.set("with_", with_.copy())
    return probe.sql("duckdb")


def _filter_values(scope: Scope, catalog: Catalog) -> Iterator[FilterValue]:
    for test in scope.find_all(*_TESTS):
        sides = [test.this, *test.expressions] if isinstance(test, exp.In) else [test.this, test.expression]
        for column in (side for side in sides if isinstance(side, exp.Column)):
            source = scope.sources.get(column.table)
            visible = _visible(source, catalog) if isinstance(source, exp.Table) else None
            if visible and (known := visible.table.column(column.name)) and known.type == "VARCHAR":
                texts = (side.name for side in sides if side.is_string and side.name)
                yield from (FilterValue(visible.sql_name, quote_name(known.name), known.name, text) for text in texts)


def _uncapped(query: exp.Query, row_count: int) -> str | None:
    """A short, ordered list is a top N, which nobody takes for the whole."""
    limit = query.args.get("limit")
    if not isinstance(limit, exp.Limit) or limit.expression.name != str(row_count):
        return None
    if query.args.get("order") and row_count <= _A_TOP_N:
        return None
    whole = query.copy()
    for part in ("limit", "offset", "order"):
        whole.set(part, None)
    return f"SELECT count(*) FROM ({whole.sql('duckdb')})"
