"""A table as one reader sees it: their grants, added up cell by cell, as one SELECT."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import get_args

from core.access.grants import Mask
from core.access.policy import WHOLE, Rule
from core.data.catalog import Catalog, VisibleTable
from core.data.failures import ABOUT_THE_QUERY
from core.data.masks import columns_seen, masked_sql
from core.data.row_filters import condition_sql, raw_sql
from core.data.rows import Column
from core.data.sandbox import Sandbox, View
from core.data.table import Table, quote_name
from core.errors import Refusal

_EVERY_ROW = "true"
_REMEMBERED = 512
_written: dict[tuple[object, ...], View] = {}


def view_of(sandbox: Sandbox, visible: VisibleTable, catalog: Catalog, mask_key: bytes) -> View:
    if visible.rules == WHOLE:
        return View("VIEW", f"FROM {raw_sql(sandbox, visible.table)}")
    # By repr, since Python holds the attribute values 1, 1.0 and True equal.
    key = (repr(visible.rules), mask_key, *((t.id, t.name, sandbox.catalog_of(t)) for t in catalog.behind(visible)))
    known = _written.pop(key, None)  # put back last, so that the least recently used comes first
    _written[key] = known or _restricted_view(sandbox, visible, catalog.all_tables, mask_key)
    if len(_written) > _REMEMBERED:
        del _written[next(iter(_written))]
    return _written[key]


def _restricted_view(sandbox: Sandbox, visible: VisibleTable, tables: Mapping[str, Table], mask_key: bytes) -> View:
    table = visible.table
    conditions = {rule: sql for rule in visible.rules if (sql := _condition(sandbox, table, rule, tables))}
    conditions = conditions or dict.fromkeys(visible.rules, "false")
    cells = ", ".join(
        f"{_cell_sql(column, seen, conditions, mask_key)} AS {quote_name(column.name)}"
        for column, seen in zip(table.columns, columns_seen(table.columns, list(conditions)), strict=True)
    )
    admitted = _any_of(list(conditions.values()))
    # A secure view hides statistics, and keeps the reader's own expressions away from rows that are not admitted.
    return View("SECURE VIEW", f"SELECT {cells} FROM {raw_sql(sandbox, table)} WHERE {admitted}")


def _condition(sandbox: Sandbox, table: Table, rule: Rule, tables: Mapping[str, Table]) -> str | None:
    """None for a rule that no longer fits the table or the reader's attributes: it admits nothing."""
    if not all(table.column(name) for name, _ in rule.masks):  # the column may live on under another name
        return None
    if not rule.rows:
        return _EVERY_ROW
    with contextlib.suppress(Refusal, *ABOUT_THE_QUERY):
        return condition_sql(sandbox, table, rule.rows, dict(rule.values), tables)
    return None


def _cell_sql(column: Column, seen: Column, conditions: Mapping[Rule, str], mask_key: bytes) -> str:
    """In each row, the most revealing form that a rule admitting that row gives."""
    branches: list[tuple[str, str]] = []
    for mask in (None, *get_args(Mask)):
        if giving := [condition for rule, condition in conditions.items() if rule.mask_on(column.name) == mask]:
            branches.append((_any_of(giving), masked_sql(column, mask, seen, mask_key)))
            if _EVERY_ROW in giving:
                break
    *earlier, (_, last) = branches
    cases = " ".join(f"WHEN {condition} THEN {value}" for condition, value in earlier)
    return f"CASE {cases} ELSE {last} END" if earlier else last


def _any_of(conditions: Sequence[str]) -> str:
    return _EVERY_ROW if _EVERY_ROW in conditions else " OR ".join(conditions)
