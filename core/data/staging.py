"""Runs a write into a new file, inside a worker. No current version is ever opened for writing."""

import csv
import io
import re
import shutil
from dataclasses import replace
from pathlib import Path

from core.data.catalog import Catalog
from core.data.change import Difference, Staged, Statement
from core.data.differences import Comparison, first_rows
from core.data.durable import block_size, sync
from core.data.engine import Setup
from core.data.formulas import defused, defused_sql
from core.data.sandbox import Sandbox
from core.data.scope import Scope, checked_edit, checked_query, scope_of
from core.data.statements import tree_of_edit
from core.data.table import STORED_AS, Table, quote_name, quote_text
from core.errors import Refusal

_CELL_BYTES = 8


def stage(setup: Setup, catalog: Catalog, timezone: str, path: Path, statement: Statement) -> Staged:
    """A statement that makes a table or a file from a query, or that edits a table which its author sees whole."""
    if not statement.query:
        return _edit(setup, catalog, timezone, path, statement)
    checked = checked_query(statement.query)
    with scope_of(setup, catalog, checked, timezone) as scope:
        if statement.verb == "export":
            return _export(scope, checked.sql, path, Path(statement.target[0]).suffix.lower())
        return stage_query(scope, checked.sql, path)


def stage_query(scope: Scope, sql: str, path: Path) -> Staged:
    sandbox = scope.sandbox
    size = _CELL_BYTES * sum(table.row_count * len(table.columns) for table in scope.tables)

    def fill() -> Staged:
        path.unlink(missing_ok=True)
        with sandbox.writing(path, block_size(size)) as table:
            [(count,)] = sandbox.run(f"CREATE TABLE {table} AS FROM (\n{sql}\n)")
            columns = sandbox.columns_of(f"FROM {table}")
            difference = Difference(added=count, new_rows=first_rows(sandbox, columns, f"FROM {table}"))
        return Staged(path.name, columns, count, difference, scope.footprint)

    return _synced(scope.run(fill), path)


def _edit(setup: Setup, catalog: Catalog, timezone: str, path: Path, statement: Statement) -> Staged:
    tree, target = tree_of_edit(statement.sql), catalog.resolve(statement.target).table

    def edit(sandbox: Sandbox) -> Difference:
        shutil.copyfile(setup.tables_dir / target.file, path)
        with sandbox.writing(path) as table:
            [(count,)] = sandbox.run(table.join(statement.around_target))
            if not count:
                return Difference()
            if statement.verb == "insert":
                added = f"FROM {table} OFFSET {target.row_count}"
                return Difference(added=count, new_rows=first_rows(sandbox, target.columns, added))
            comparison = Comparison(sandbox, target.columns, f"{sandbox.catalog_of(target)}.{STORED_AS}", table)
            if statement.verb == "delete":
                return comparison.deleted(count)
            return comparison.updated({name.lower() for name in tree["set_info"]["columns"]})

    try:
        with scope_of(setup, catalog, checked_edit(statement.sql, tree), timezone) as scope:
            difference = scope.run(lambda: edit(scope.sandbox))
    except Refusal as refusal:
        raise type(refusal)(_in_its_own_name(str(refusal), target)) from None
    row_count = target.row_count + difference.added - difference.removed
    return _synced(Staged(path.name, target.columns, row_count, difference, scope.footprint), path)


def _in_its_own_name(message: str, target: Table) -> str:
    return re.sub(rf'(?<=[Tt]able )"?{STORED_AS}"?(?= has| does)', lambda _: target.name, message)


def _export(scope: Scope, sql: str, path: Path, suffix: str) -> Staged:
    """By way of a table, so that the rows shown are those of the file even if the query would not repeat them."""
    rows = path.with_suffix(".rows")
    staged = stage_query(scope, sql, rows)
    cells, options = "*", "FORMAT parquet"
    if suffix == ".csv":
        cells = ", ".join(
            defused_sql(f"CAST({quote_name(c.name)} AS VARCHAR)") if c.kind == "text" else quote_name(c.name)
            for c in staged.columns
        )
        opening = io.StringIO()
        opening.write("\N{BYTE ORDER MARK}")  # by which Excel knows the encoding
        csv.writer(opening).writerow(defused(column.name) for column in staged.columns)
        options = f"FORMAT csv, HEADER false, NEW_LINE '\\r\\n', PREFIX {quote_text(opening.getvalue())}, SUFFIX '\r\n'"
    with scope.sandbox.writing(rows) as table:
        scope.sandbox.run(f"COPY (SELECT {cells} FROM {table}) TO {quote_text(str(path))} ({options})")
    rows.unlink()
    return _synced(replace(staged, file=path.name), path)


def _synced(staged: Staged, path: Path) -> Staged:
    sync(path)
    sync(path.parent)
    return staged
