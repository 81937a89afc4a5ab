"""A result as a table for a page, which has room for more rows and columns than a chat."""

from dataclasses import dataclass

from core.data.rows import Cell, Rows
from core.rendering.fields import Field
from core.rendering.formats import counted
from core.rendering.outline import Outline
from core.semantic.answer_shape import AnswerShape

_MOST_ROWS = 200


@dataclass(frozen=True)
class Entry:
    text: str
    key: str
    """What it sorts by. Empty where there is no value."""
    numeric: bool


@dataclass(frozen=True)
class Sheet:
    headings: tuple[Entry, ...]
    rows: tuple[tuple[Entry, ...], ...]
    caption: str


def sheet_of(rows: Rows, shape: AnswerShape) -> Sheet:
    outline = Outline(Rows(rows.columns, rows.rows[:_MOST_ROWS], rows.row_count), shape)
    fields = outline.fields
    remarks = [f"First {outline.size:,} of {counted(rows.row_count, 'row')}."] * (outline.size < rows.row_count)
    remarks += ["* Only partly covered."] * any(field.partial for field in fields)
    return Sheet(
        tuple(Entry(field.heading, "", field.role == "measure") for field in fields),
        tuple(tuple(_entry(field, field.cells[row]) for field in fields) for row in range(outline.size)),
        " ".join(remarks),
    )


def lone_figure(rows: Rows, shape: AnswerShape) -> str:
    """Empty unless the result is one number."""
    if rows.row_count != 1 or len(rows.columns) != 1:
        return ""
    (field,) = Outline(rows, shape).fields
    return field.written(field.cells[0]) if field.role == "measure" and field.known else ""


def _entry(field: Field, cell: Cell) -> Entry:
    if cell is None:
        return Entry("–", "", field.role == "measure")
    text = field.written(cell, brief=True) + "*" * (cell in field.partial)
    return Entry(text, str(cell) if field.role in ("measure", "time") else text, field.role == "measure")
