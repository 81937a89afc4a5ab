"""Stages a cleaned copy of a table, inside a worker. In doubt, a value is left as it is."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from core.data.catalog import Catalog
from core.data.change import Cleaned
from core.data.engine import Setup
from core.data.files.cells import Cells, Field
from core.data.files.inference import infer
from core.data.files.options import ReadOptions
from core.data.rows import Column
from core.data.sandbox import Sandbox
from core.data.scope import checked_query, scope_of
from core.data.staging import stage_query
from core.data.table import quote_name
from core.errors import Refusal

_CELLS = "temp.main.cells"
_PADDING = "' \t\r\n\N{NO-BREAK SPACE}'"
# NA is Namibia and None can be an answer, so those count as missing only among numbers or dates.
_PLACEHOLDERS = "('', 'n/a', '#n/a', 'null', 'nan', '-', '--', '–', '—', '?')"
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|token|hash|url|password))$|[a-z](Id|ID|Key)$")


def clean(setup: Setup, catalog: Catalog, timezone: str, path: Path, table_id: str) -> Cleaned:
    visible = catalog.visible[table_id]
    columns = {f"c{index}": column for index, column in enumerate(visible.columns)}
    texts = {
        c: column for c, column in columns.items() if column.type == "VARCHAR" and column.name not in visible.masks
    }
    with scope_of(setup, catalog, checked_query(f"FROM {visible.sql_name}"), timezone) as scope:
        sandbox = scope.sandbox
        try:
            copy = f"CREATE TEMP TABLE {_CELLS} AS FROM {visible.sql_name} AS t({', '.join(columns)})"
            scope.run(lambda: sandbox.run(copy))
            [(rows,)] = sandbox.run(f"SELECT count(*) FROM {_CELLS}")
            trimmed = sum(
                _set(sandbox, c, f"trim({c}, {_PADDING})", f"trim({c}, {_PADDING}) NOT IN ({c}, '')") for c in texts
            )
            emptied = sum(_set(sandbox, c, "NULL", f"lower(trim({c}, {_PADDING})) IN {_PLACEHOLDERS}") for c in texts)
            readings, notes = _readings(sandbox, texts)
            emptied += sum(_set(sandbox, c, "NULL", f"{c} NOTNULL AND ({sql}) ISNULL") for c, sql in readings.items())
            worded = [c for c, column in texts.items() if c not in readings and not _KEY_NAME.search(column.name)]
            respelled = sum(_respell(sandbox, c) for c in worded)
            select = _select(columns, readings, distinct=not visible.masks)
            staged = stage_query(scope, select, path)
        finally:
            sandbox.run(f"DROP TABLE IF EXISTS {_CELLS}")
    retyped = tuple(new for c, new in zip(columns, staged.columns, strict=True) if c in readings)
    duplicates = None if visible.masks else rows - staged.row_count
    return Cleaned(staged, trimmed, emptied, respelled, duplicates, retyped, tuple(notes))


def _set(sandbox: Sandbox, cell: str, value: str, where: str) -> int:
    return int(sandbox.run(f"UPDATE {_CELLS} SET {cell} = {value} WHERE {where}")[0][0])


def _readings(sandbox: Sandbox, texts: Mapping[str, Column]) -> tuple[dict[str, str], Sequence[str]]:
    """SQL for each column that is wholly numbers or dates, by the rules that files are read by."""
    readings, notes = {}, list[str]()
    for cell, column in texts.items():
        try:
            typed = infer(sandbox.connection, Cells("", (Field(column.name, cell),), ()), ReadOptions(), _CELLS)
        except Refusal:
            notes.append(f"Kept {column.name} as text, because its values can be read in two ways.")
            continue
        [(_, reading)] = typed.columns
        notes += [note for note in typed.notes if " as empty " not in note]
        if reading.sql != cell:
            readings[cell] = reading.sql
    return readings, notes


def _respell(sandbox: Sandbox, cell: str) -> int:
    """A value with a digit in it may be a code, in which case matters."""
    spellings = f"SELECT {cell} AS spelling, count(*) AS uses, min(rowid) AS first_row FROM {_CELLS} GROUP BY 1"
    commonest = f"""SELECT lower(spelling) AS folded, arg_min(spelling, (-uses, first_row)) AS best FROM ({spellings})
                    WHERE NOT regexp_matches(spelling, '[0-9]') GROUP BY 1 HAVING count(*) > 1"""
    return _set(sandbox, cell, f"best FROM ({commonest})", f"lower({cell}) = folded AND {cell} <> best")


def _select(columns: Mapping[str, Column], readings: Mapping[str, str], *, distinct: bool) -> str:
    cells = ", ".join(f"{readings.get(c, c)} AS {c}" for c in columns)
    rows = f"SELECT {cells}, min(rowid) AS place FROM {_CELLS} GROUP BY ALL ORDER BY place"
    named = ", ".join(f"{c} AS {quote_name(column.name)}" for c, column in columns.items())
    return f"SELECT {named} FROM ({rows if distinct else f'SELECT {cells} FROM {_CELLS}'})"
