"""One query from text to rows, inside a worker: guard, views, run, footprint."""

from core.data.catalog import Catalog
from core.data.change import Writes
from core.data.encoding import cell_sql
from core.data.engine import Queried, QueryLimits, Setup
from core.data.rows import Cell, Column, Rows
from core.data.sandbox import Sandbox
from core.data.scope import checked_query, scope_of
from core.data.statements import writes
from core.errors import Refusal

_BATCH = 2048
_CELL_BYTES = 16


def run_query(setup: Setup, catalog: Catalog, sql: str, timezone: str, limits: QueryLimits) -> Queried:
    try:
        checked = checked_query(sql)
    except Refusal as refusal:
        raise (Writes(str(refusal)) if writes(sql) else refusal) from None
    with scope_of(setup, catalog, checked, timezone) as scope:
        columns = scope.sandbox.columns_of(checked.sql)
        return Queried(scope.run(lambda: _fetch(scope.sandbox, checked.sql, columns, limits)), scope.footprint)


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
