"""A result as a file to download."""

import csv
import io
from collections.abc import Callable

from core.data.formulas import defused
from core.data.rows import Cell, Kind, Rows
from core.rendering.formats import file_name
from core.rendering.outline import Outline
from core.rendering.reply import File
from core.semantic.answer_shape import AnswerShape


def csv_file(rows: Rows, title: str) -> File:
    """RFC 4180 in UTF-8, with the byte-order mark by which Excel knows the encoding."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(defused(column.name) for column in rows.columns)
    changes = [(index, _FOR_CSV[column.kind]) for index, column in enumerate(rows.columns) if column.kind in _FOR_CSV]
    for row in rows.rows:
        cells = list(row)
        for index, change in changes:
            if cells[index] is not None:
                cells[index] = change(cells[index])
        writer.writerow(cells)
    return File(name=_name(rows, title, "csv"), content=text.getvalue().encode("utf-8-sig"), media_type="text/csv")


def xlsx_file(rows: Rows, shape: AnswerShape, title: str) -> File:
    from core.rendering.workbook import workbook

    return File(
        name=_name(rows, title, "xlsx"),
        content=workbook(Outline(rows, shape), title),
        media_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    )


def _name(rows: Rows, title: str, extension: str) -> str:
    """A file travels without its message, so its name says when it is not the whole result."""
    return file_name(title, extension, f"first-{len(rows.rows)}-of-{rows.row_count}-rows" * rows.truncated)


_FOR_CSV: dict[Kind, Callable[[Cell], str]] = {
    "text": defused,
    "boolean": lambda cell: str(cell).lower(),
    "timestamp": lambda cell: str(cell).replace("T", " "),  # with the T, Excel takes it for text
}
