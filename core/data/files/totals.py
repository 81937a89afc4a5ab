"""A last row that only adds up the others would double every sum."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from core.data.files.cells import Cells, one_row, quoted
from core.data.files.inference import Typed, infer
from core.data.files.options import ReadOptions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LABEL = re.compile(
    r"((grand|overall) )?(totals?|sum|summe|gesamt(summe|ergebnis)?|totaal|totale|summa|合計|合计|总计|итого)"
    r"( g[eé]n[eé]ral)?( \(?\d.*)?:?",
    re.IGNORECASE,
)


def infer_without_total(db: DuckDBPyConnection, cells: Cells, options: ReadOptions) -> Typed:
    """Leaves out the last row if it is labelled as a total, or not labelled at all, and its figures bear that out."""
    columns = ", ".join(field.sql for field in cells.fields)
    last = db.execute(f"SELECT rowid, {columns} FROM cells WHERE rowid = (SELECT max(rowid) FROM cells)").fetchall()
    place, *row = last[0] if last else (0,)
    words = [cell for cell in row if cell and not re.search(r"^\W*$|^\D{0,4}\d[\d\W]*\D{0,4}$", cell)]
    label = words[0] if len(words) == 1 and _LABEL.fullmatch(words[0]) else None
    if not place or not (label or (row[0] is None and not words)):
        return infer(db, cells, options)

    body = infer(db, cells, options, f"(FROM cells WHERE rowid < {place})")
    figures = [
        _adds_up(db, reading.sql if reading.is_number else None, body.rows, place)
        for (_, reading), cell in zip(body.columns, row, strict=True)
        if cell and cell != label
    ]
    if any(figures) if label else (place > 2 and all(figures)):
        return replace(body, notes=("Skipped the last row, which is the total of the rows above it.", *body.notes))
    whole = infer(db, cells, options)
    if not label:
        return whole
    note = f"Kept the last row: it says {quoted(label)}, but it is not the sum of the rows above it."
    return replace(whole, notes=(note, *whole.notes))


def _adds_up(db: DuckDBPyConnection, number: str | None, body: str, place: int) -> bool:
    if number is None:
        return False
    stated, actual, count = one_row(
        db,
        f"""SELECT (SELECT TRY({number}) FROM cells WHERE rowid = {place}), sum({number}), count({number})
            FROM {body}""",
    )
    if stated is None or actual is None:
        return False
    # A spreadsheet adds up what it holds and shows each figure rounded.
    stated, actual = Decimal(str(stated)), Decimal(str(actual))
    rounding = Decimal(1).scaleb(int(actual.as_tuple().exponent)) * count / 2
    return bool(abs(stated - actual) <= max(min(rounding, abs(actual) / 1000), abs(actual) / 10**12))
