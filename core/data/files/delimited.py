"""From CSV or TSV text to cells."""

from __future__ import annotations

import csv
import os
import re
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from core.data.files.cells import Cells, Field, column_names, counted, literal_path, one_row, quoted, trimmed
from core.data.files.layout import Layout, find_footer, find_layout, read_rows
from core.data.table import quote_text
from core.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_HEAD_CHARACTERS = 128_000  # within the csv module's limit for one cell
_TAIL_BYTES = 4096
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def stage_delimited(db: DuckDBPyConnection, copy: Path, name: str) -> Cells:
    layout = _layout_of(copy, name)
    notes = [*layout.notes, *_cut_footer(copy, layout)]
    columns = [f"c{place}" for place in range(len(layout.labels))]
    _parse(db, copy, name, layout, columns)

    blank = " AND ".join(f"{column} IS NULL" for column in columns)
    unwanted = {"blank row": blank}
    named = [(column, label) for column, label in zip(columns, layout.labels, strict=True) if label]
    if len(named) > 1:
        unwanted["repeated header"] = " AND ".join(f"{column} = {quote_text(label)}" for column, label in named)
    for noun, condition in unwanted.items():
        if count := one_row(db, f"DELETE FROM cells WHERE {condition}")[0]:
            notes.append(f"Skipped {counted(count, noun)}.")

    fields = tuple(
        Field(column_name, column)
        for column, label, column_name in zip(columns, layout.labels, column_names(layout.labels), strict=True)
        if label or one_row(db, f"SELECT count({column}) FROM cells")[0]
    )
    return Cells(name, fields, tuple(notes))


def _layout_of(copy: Path, name: str) -> Layout:
    with copy.open(encoding="utf-8") as file:
        head = file.read(_HEAD_CHARACTERS)
    if len(_CONTROL.findall(head)) * 50 > len(head):
        raise Refusal(f"{name} does not hold text, so it is damaged or not a CSV file and needs exporting again.")
    if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', head):
        raise Refusal(f"{name} holds JSON from line 1, not CSV. If that is the data, give it the ending .json.")
    if layout := find_layout(head):
        return layout
    raise Refusal(f"{name} is empty. Export it again.")


def _blank_top(copy: Path, layout: Layout) -> int:
    """Blanks and counts the lines above the data. A stray quote in them would make DuckDB skip too few or too many."""
    with copy.open("r+b") as file:
        reader = read_rows(map(bytes.decode, file), layout.separator)
        list(islice(reader, layout.skip))
        size = file.tell()
        file.seek(0)
        blanked = re.sub(rb"[^\n]", b" ", file.read(size))
        file.seek(0)
        file.write(blanked)
    return len(blanked.splitlines())


def _cut_footer(copy: Path, layout: Layout) -> list[str]:
    with copy.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _TAIL_BYTES))
        file.readline()
        footer = find_footer(file.read().decode().split("\n"), layout)
        if not footer:
            return []
        file.truncate(size - len("\n".join(footer).encode()))
    remarks = [remark for line in footer if (remark := line.strip(layout.separator + ' "'))]
    return [f"Skipped {counted(len(remarks), 'line')} below the table, starting with {quoted(remarks[0])}."]


def _parse(db: DuckDBPyConnection, copy: Path, name: str, layout: Layout, columns: list[str]) -> None:
    import duckdb

    above = _blank_top(copy, layout)
    types = ", ".join(f"{column}: 'VARCHAR'" for column in columns)
    values = ", ".join(f"{trimmed(column)} AS {column}" for column in columns)
    for escape in ('"', "\\"):  # Spark and MySQL write a quote inside a value as \"
        try:
            db.execute(
                f"""CREATE TABLE cells AS SELECT {values} FROM read_csv(
                    {literal_path(copy)}, auto_detect = false, header = false, hive_partitioning = false,
                    skip = {above}, delim = {quote_text(layout.separator)}, quote = '"', escape = '{escape}',
                    new_line = '\\n', strict_mode = true, columns = {{{types}}})"""
            )
        except duckdb.InvalidInputException:
            continue
        return
    raise Refusal(_first_fault(copy, name, layout, above))


def _first_fault(copy: Path, name: str, layout: Layout, above: int) -> str:
    """DuckDB counts rows, which are not the lines of an editor once a value holds a line break."""
    width = len(layout.labels)
    with copy.open(encoding="utf-8") as file:
        reader = csv.reader(islice(file, above, None), delimiter=layout.separator, skipinitialspace=True, strict=True)
        line = above + 1
        try:
            for row in reader:
                if row and (len(row) < width or any(row[width:])):
                    return (
                        f"Line {line} of {name} has {counted(len(row), 'value')}, but the table has "
                        f"{counted(width, 'column')}. Mend that line; a value that holds the separator needs quotes."
                    )
                line = above + reader.line_num + 1
        except csv.Error:
            return f"Line {line} of {name} has a quote that is not closed where its value ends. Mend that line."
    return f"{name} has a row of more than 2 MB or a misplaced quote. Export it again, or save it as Parquet."
