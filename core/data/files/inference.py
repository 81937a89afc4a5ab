"""Each column's type, from every one of its cells."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from core.data.files.cells import Cells, Field, counted, one_row, quoted
from core.data.files.dates import DATES, ISO_DATES
from core.data.files.numbers import INTEGER, JSON_FLOAT, NUMBERS
from core.data.files.options import ReadOptions, TwoReadings
from core.data.files.spelling import Choice, Reading, Spelling, Values
from core.data.table import quote_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BOOLEAN = Spelling("(?i:true|false)", lambda values: Reading(f"CAST({values.sql} AS BOOLEAN)"))
_MISSING = re.compile(
    r"n/?a|n\.a\.?|null|none|nan|nat|[-+]?inf(inity)?|\\N|[$€£]? *[-–—]+|[.?]|0000-00-00( 00:00:00)?"
    r"|#(n/a|div/0!|value!|ref!|name\?|num!|null!)",
    re.IGNORECASE,
)
_CODE_WORDS = {"id", "code", "sku", "zip", "zipcode", "postcode", "phone", "telephone", "tel", "fax", "version"}
_DATE_WORDS = {"date", "day", "on", "at"}
_SAMPLE_ROWS = 100
_MOST_MISFITS = 60
_WAYS = {"dates": "day first or month first", "decimal": "with a decimal point or a decimal comma"}

Readings = dict[Choice | None, Reading]
"""The readings that fit a column: one, or one for each side of a question."""


@dataclass(frozen=True)
class Typed:
    columns: tuple[tuple[Field, Reading], ...]
    rows: str
    """What to select the readings from."""
    notes: tuple[str, ...]


def infer(db: DuckDBPyConnection, cells: Cells, options: ReadOptions, rows: str = "cells") -> Typed:
    sample = db.execute(f"SELECT {', '.join(f.sql for f in cells.fields)} FROM {rows} LIMIT {_SAMPLE_ROWS}").fetchall()
    found = {
        field: _readings(Values(db, field.name, field.sql, rows), field, [row[place] for row in sample])
        for place, field in enumerate(cells.fields)
    }
    shown = {choice for readings in found.values() if len(readings) == 1 for choice in readings if choice}
    columns = tuple(
        (field, _settle(Values(db, field.name, field.sql, rows), readings, shown, options, cells.file_name))
        for field, readings in found.items()
    )
    return Typed(columns, rows, tuple(note for _, reading in columns for note in reading.notes))


def _readings(values: Values, field: Field, sample: list[str | None]) -> Readings:
    if field.holds_json:
        return {None: Reading(f"CAST({values.sql} AS JSON)")}
    judged = [cell for cell in sample if cell and not _MISSING.fullmatch(cell)] or _later_sample(values)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", field.name)
    last_word = words[-1].lower() if words else ""
    is_code = last_word in _CODE_WORDS or "phone" in (word.lower() for word in words[-2:] if last_word == "number")

    readings: Readings = {}
    nearest: dict[str, int] = {}
    for spelling in _spellings(field, is_code):
        if spelling.choice in readings or (readings and not spelling.choice) or not _is_likely(spelling, judged):
            continue
        misfits = _misfits(values, spelling)
        if odd := {cell: count for cell, count in misfits.items() if not _MISSING.fullmatch(cell)}:
            nearest = min(nearest or odd, odd, key=lambda cells: sum(cells.values()))
            continue
        readings[spelling.choice] = _read(values, spelling, misfits)
        if spelling is INTEGER and last_word in _DATE_WORDS:
            readings[None] = _noting_serials(values, readings[None])
        if not spelling.choice or field.holds_numbers:
            break
    if readings:
        return readings
    if not nearest or is_code or any(re.fullmatch(r"0\d+", cell) for cell in nearest):
        return {None: Reading(values.sql)}
    note = f"Kept {values.name} as text, because {quoted(next(iter(nearest)))} does not read like its other values."
    return {None: Reading(values.sql, (note,))}


def _spellings(field: Field, is_code: bool) -> tuple[Spelling, ...]:
    if field.holds_numbers:
        return (*NUMBERS, JSON_FLOAT, _BOOLEAN, *ISO_DATES)
    return (_BOOLEAN, INTEGER, *ISO_DATES) if is_code else (_BOOLEAN, *NUMBERS, *DATES)


def _later_sample(values: Values) -> list[str]:
    distinct = f"SELECT DISTINCT {values.sql} FROM {values.rows} WHERE {values.sql} NOTNULL LIMIT {_SAMPLE_ROWS}"
    return [cell for (cell,) in values.db.execute(distinct).fetchall() if not _MISSING.fullmatch(cell)]


def _is_likely(spelling: Spelling, sample: list[str]) -> bool:
    """A sample can only rule a spelling out, which saves a pass over the column."""
    pattern = re.compile(spelling.pattern, re.ASCII)
    return sum(pattern.fullmatch(cell) is not None for cell in sample) * 2 > len(sample)


def _misfits(values: Values, spelling: Spelling) -> dict[str, int]:
    """The commonest cells that are not written this way, with how often each occurs."""
    cell = values.sql
    misfit = f"NOT regexp_full_match({cell}, {quote_text(spelling.pattern)})"
    if spelling.parse:
        misfit += f" OR {spelling.parse(cell)} ISNULL"
    query = f"""SELECT {cell}, count(*) FROM {values.rows} WHERE {cell} NOTNULL AND ({misfit})
                GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_MISFITS}"""
    misfits = dict(values.db.execute(query).fetchall())
    # A full list may have left out a real misfit, so it must not pass as only marks for missing values.
    return misfits | {"…": 1} if len(misfits) == _MOST_MISFITS else misfits


def _read(values: Values, spelling: Spelling, missing: dict[str, int]) -> Reading:
    if not missing:
        return spelling.read(values)
    present = f"if({values.sql} IN ({', '.join(map(quote_text, missing))}), NULL, {values.sql})"
    reading = spelling.read(replace(values, sql=present))
    if reading.sql == present:
        return replace(reading, sql=values.sql)
    cells = counted(sum(missing.values()), "cell")
    note = f"Read {', '.join(map(quoted, missing))} in {values.name} as empty ({cells})."
    return replace(reading, notes=(*reading.notes, note))


def _noting_serials(values: Values, reading: Reading) -> Reading:
    serial = f"bool_and(TRY_CAST({values.sql} AS BIGINT) BETWEEN 20000 AND 60000)"
    if not one_row(values.db, f"SELECT {serial} FROM {values.rows}")[0]:
        return reading
    note = (
        f"Kept {values.name} as numbers. If they are a spreadsheet's day numbers, format them as dates and save again."
    )
    return replace(reading, notes=(*reading.notes, note))


def _settle(values: Values, readings: Readings, shown: set[Choice], options: ReadOptions, file_name: str) -> Reading:
    """Where two readings fit, the option decides, else the file's other columns, else the person is asked."""
    sides = {choice: reading for choice, reading in readings.items() if choice}
    if len(sides) < 2:
        return next(iter(readings.values()))
    option = next(iter(sides)).option
    for chosen in ({Choice(option, getattr(options, option))} & sides.keys(), shown & sides.keys()):
        if len(chosen) == 1:
            return sides[chosen.pop()]
    one, other = sides.values()
    marked = rf"regexp_matches({values.sql}, '\d[-/.,]|[.,]\d')"
    differing = f"{marked} AND {one.sql}::VARCHAR <> {other.sql}::VARCHAR"
    for (example,) in values.db.execute(f"SELECT {values.sql} FROM {values.rows} WHERE {differing} LIMIT 1").fetchall():
        doubt = f"In {file_name}, {quoted(example)} in the column {values.name} can be read {_WAYS[option]}."
        raise TwoReadings(doubt, option)
    return one
