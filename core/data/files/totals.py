"""A last row that only adds up the others would double every sum."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from core.data.files.cells import Cells, counted, one_row, quoted
from core.data.files.inference import Typed, infer
from core.data.files.options import ReadOptions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LABEL = re.compile(
    r"((grand|overall) )?(totals?|sum|summe|gesamt(summe|ergebnis)?|totaal|totale|summa|合計|合计|总计|итого)"
    r"( g[eé]n[eé]ral)?( \(?\d.*)?:?",
    re.IGNORECASE,
)
_SUBTOTAL = "(?i)sub-?total.*|.+ (sub-?)?total:?"
_LABEL_COLUMNS = 2


def infer_without_total(db: DuckDBPyConnection, cells: Cells, options: ReadOptions) -> Typed:
    return _noting_subtotals(db, _without_last_total(db, cells, options))


def _without_last_total(db: DuckDBPyConnection, cells: Cells, options: ReadOptions) -> Typed:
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
        reading.is_number and _adds_up(db, cell, reading.sql, body.rows)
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


def _adds_up(db: DuckDBPyConnection, cell: str, number: str, rows: str) -> bool:
    total, count = one_row(db, f"SELECT abs(sum({number})), count({number}) FROM {rows}")
    if total is None or not (actual := Decimal(str(total))).is_finite():
        return False
    # A spreadsheet adds up what it holds and shows each figure rounded.
    rounding = Decimal(1).scaleb(int(actual.as_tuple().exponent)) * count / 2
    tolerance = max(min(rounding, actual / 1000), actual / 10**12)
    # The total may be the only figure large enough to have a thousands mark, so either mark may be the decimal one.
    figures = (re.sub(f"[^0-9{mark}]", "", cell).replace(mark, ".").rstrip(".") for mark in ".,")
    return any(abs(Decimal(figure) - actual) <= tolerance for figure in figures if re.fullmatch(r"\d*\.?\d+", figure))


def _noting_subtotals(db: DuckDBPyConnection, typed: Typed) -> Typed:
    for field, reading in typed.columns[:_LABEL_COLUMNS]:
        if reading.sql != field.sql:
            continue
        subtotals = f"contains({field.sql}, 'otal') AND regexp_full_match({field.sql}, '{_SUBTOTAL}')"
        count, example = one_row(db, f"SELECT count(*), min({field.sql}) FROM {typed.rows} WHERE {subtotals}")
        if count:
            note = f"Kept {counted(count, 'row')} like {quoted(example)}. If they are subtotals, sums count them twice."
            return replace(typed, notes=(*typed.notes, note))
    return typed
