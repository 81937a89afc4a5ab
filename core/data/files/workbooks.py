"""From a workbook's sheet to cells, by way of CSV, so that the same rules find its table."""

from __future__ import annotations

import contextlib
import csv
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path, PosixPath
from typing import TYPE_CHECKING, Any

from core.data.files.cells import Cells, counted
from core.data.files.delimited import stage_delimited
from core.data.files.packing import check_archive
from core.data.files.text import copy_as_utf8, refuse_web_page
from core.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from python_calamine import CalamineSheet, CalamineWorkbook

_MOST_UNPACKED_BYTES = 1_000_000_000
_EXACT_WHOLE = 2**53
_BLOCK = 1 << 22
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_NEVER_CALCULATED = (
    "Some formulas in the workbook were saved without their values, and are read as empty. "
    "Open it in a spreadsheet and save it again."
)

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell, and of its last."""


class Sheet(PosixPath):
    """The path of a workbook, standing for one of its sheets."""

    title = ""

    @classmethod
    def of(cls, workbook: Path, title: str) -> Sheet:
        sheet = cls(workbook)
        sheet.title = title
        return sheet

    def __reduce__(self) -> tuple[Any, ...]:
        return Sheet, (str(self),), {"title": self.title}


@dataclass(frozen=True)
class Contents:
    filled: tuple[str, ...]
    hidden: tuple[str, ...]
    notes: tuple[str, ...]


def contents_of(path: Path) -> Contents:
    status = path.stat()
    return _contents(Path(path), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _contents(path: Path, *_version: int) -> Contents:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(path) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        hidden = tuple(each.name for each in sheets if each.visible != SheetVisibleEnum.Visible)
        filled = tuple(each.name for each in sheets if each.name not in hidden and _is_filled(book, each.name))
    if not filled:
        raise Refusal(f"{path.name} has no visible sheet with anything on it.")
    return Contents(filled, hidden, (_NEVER_CALCULATED,) * _lacks_values(path))


def _lacks_values(path: Path) -> bool:
    """As when a program wrote it. calamine gives such a cell as it gives an empty one."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as sheet:
                blocks = iter(partial(sheet.read, _BLOCK), b"")
                if any(b"</f>" in block and _FORMULA_WITHOUT_VALUE.search(block) for block in blocks):
                    return True
    return False


def _is_filled(book: CalamineWorkbook, title: str) -> bool:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    return bool(sheet.height) and any(str(cell).strip() for row in sheet.iter_rows() for cell in row)


def stage_sheet(db: DuckDBPyConnection, path: Path, copy: Path) -> Cells:
    title = path.title if isinstance(path, Sheet) else _only_sheet(path)
    written = copy.with_name("sheet")
    with _opened(path) as book:
        with_fractions, notes = _write(book, title, written)
    copy_as_utf8(written, copy, "utf-8")
    cells = stage_delimited(db, copy, f"{path.name} (sheet {title})")
    fields = tuple(replace(field, holds_numbers=field.sql in with_fractions) for field in cells.fields)
    return replace(cells, fields=fields, notes=contents_of(path).notes + cells.notes + notes)


def _only_sheet(path: Path) -> str:
    first, *others = contents_of(path).filled
    if others:
        raise Refusal(f"{path.name} has several sheets, and each is a table of its own.")
    return first


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    refuse_web_page(path)
    check_archive(path, _MOST_UNPACKED_BYTES)
    try:
        # Given a file and not a path, it goes by what is inside, so an .xlsx that is named .xls is read too.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError:
        raise Refusal(f"{path.name} is protected by a password, so save a copy without one.") from None
    except BaseException as error:
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":  # Rust's has no import
            raise
        raise Refusal(f"{path.name} is damaged or not a workbook, so save it again.") from None


def _with_merges(book: CalamineWorkbook, title: str) -> tuple[CalamineSheet, list[Merge]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(title, load_merged_cells=False), []


def _write(book: CalamineWorkbook, title: str, target: Path) -> tuple[set[str], tuple[str, ...]]:
    """Returns the columns that hold true fractions, whose decimal mark is not in doubt, and notes."""
    sheet, merges = _with_merges(book, title)
    top, left = sheet.start or (0, 0)
    below: dict[int, list[int]] = {}
    for (first, column), (last, _) in merges:
        for row in range(first + 1, min(last + 1, top + sheet.height)):
            below.setdefault(row - top, []).append(column - left)
    with_fractions, repeated = set[int](), 0
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    above: list[Any] = []
    with target.open("w", encoding="utf-8", newline="") as file:
        file.write("sep=,\n")
        writer = csv.writer(file, lineterminator="\n")
        for number, values in enumerate(rows):
            for place in below.get(number, ()):
                # A label that is merged down several rows belongs to each. A figure must count once.
                if 0 <= place < len(above) and above[place] and isinstance(above[place], str | date):
                    values[place], repeated = above[place], repeated + 1
            with_fractions.update(place for place, value in enumerate(values) if type(value) is float and value % 1)
            writer.writerow(map(_as_text, values))
            above = values
    notes = (f"Repeated merged labels down their rows ({counted(repeated, 'cell')}).",) if repeated else ()
    return {f"c{place}" for place in with_fractions}, notes


def _as_text(value: Any) -> str:
    match value:
        case str():
            return value
        case float() if value.is_integer() and abs(value) <= _EXACT_WHOLE:
            return str(int(value))
        case float():  # a spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3
            return format(Decimal(f"{value:.15g}"), "f")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case int() | date() | time():
            return str(value)
    return str(value.value)  # an error, such as #DIV/0!
