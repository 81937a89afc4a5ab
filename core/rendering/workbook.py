"""A result as an Excel workbook, in which each cell has its real type."""

import io
import re
from decimal import Decimal
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from core.data.rows import Cell
from core.errors import Refusal
from core.rendering.fields import Field, wall_time
from core.rendering.formats import currency_marks, one_line
from core.rendering.outline import Outline

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
_EXCEL_DATES = re.compile(r"(?!1900-0[12])(19|[2-9]\d)\d\d-\d\d-\d\d(\Z|[T ]\d)")


def workbook(outline: Outline, title: str) -> bytes:
    if outline.size > _MOST_ROWS or len(outline.fields) > _MOST_COLUMNS:
        raise Refusal("This result is larger than an Excel sheet can be. Ask for it as a CSV file.")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", one_line(title))[:31].strip() or "Result")
        for index, field in enumerate(outline.fields):
            side = "right" if field.column.is_number or field.column.is_time else "left"
            heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2", "align": side})
            style = book.add_format({"num_format": _number_format(field)})
            sheet.set_column(index, index, _width(field))
            _write_text(sheet, 0, index, field.column.name, heading)
            for row, cell in enumerate(field.cells, start=1):
                if cell is not None:
                    _write(sheet, row, index, field, cell, style)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, outline.size, len(outline.fields) - 1)
    return content.getvalue()


def _write(sheet: Any, row: int, index: int, field: Field, cell: Cell, style: object) -> None:
    kind = field.column.kind
    if kind == "boolean":
        sheet.write_boolean(row, index, cell)
    elif kind == "float" or (field.column.is_number and _fits_excel(str(cell))):
        sheet.write_number(row, index, float(str(cell)), style)
    elif field.column.is_time and _EXCEL_DATES.match(str(cell)):
        sheet.write_datetime(row, index, wall_time(str(cell)), style)
    else:
        _write_text(sheet, row, index, str(cell), style)


def _fits_excel(number: str) -> bool:
    if len(number) <= _MOST_DIGITS:
        return True
    return abs(Decimal(number)) < 10**_MOST_DIGITS and len(re.sub(r"\D", "", number).strip("0")) <= _MOST_DIGITS


def _write_text(sheet: Any, row: int, index: int, text: str, style: object) -> None:
    if len(text) > _LONGEST_TEXT:
        raise Refusal(f"A value is longer than the {_LONGEST_TEXT:,} characters of an Excel cell. Ask for a CSV file.")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as markup
        sheet.write_rich_string(row, index, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, index, text, style)


def _number_format(field: Field) -> str:
    if field.column.is_time:
        return "yyyy-mm-dd" if field.grain and field.role == "time" else "yyyy-mm-dd hh:mm:ss"
    if not field.column.is_number:
        return "@"
    if field.role != "measure":
        return "0" if field.column.kind == "integer" else "General"
    style = field.style
    if style.format == "percent":
        return "0.0%"
    symbol, places = currency_marks(style.currency) if style.format == "currency" else ("", style.places)
    if any(0 < abs(number) < 10**-places for number in field.known):
        return "General"
    return f'"{symbol}"' * bool(symbol) + "#,##0" + "." * bool(places) + "0" * places


def _width(field: Field) -> int:
    """Wide enough for the largest number, which Excel would otherwise show as ####."""
    if field.column.is_time:
        content = len(_number_format(field))
    elif field.role == "measure":
        content = len(field.style.full(-Decimal(field.largest)))
    else:
        content = max((cell_len(str(cell)[:60]) for cell in field.distinct[:1000]), default=0)
    return min(60, max(content + 2, cell_len(field.column.name) + 4, 9))
