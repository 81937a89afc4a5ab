"""The first rows of a result, cut down to what a chat's table can show."""

from collections.abc import Sequence

from rich.cells import cell_len

from core.data.rows import Cell, Rows
from core.rendering.fields import Field
from core.rendering.formats import capitalised, counted, listed, one_line
from core.rendering.outline import Outline
from core.rendering.reply import Preview
from core.semantic.answer_shape import AnswerShape

_WIDTH = 140
_MOST_COLUMNS = 8
_WIDEST_CELL = 48
_MOST_COLUMNS_OF_ONE_ROW = 5
_NARROWEST_TEXT = 20
_NARROWEST_HEADING = 14
_GAP = "  "


def preview(rows: Rows, shape: AnswerShape, limit: int = 10) -> Preview:
    # The few rows of a metric's preview are worded as they would be among all; a list may be very long.
    outline = Outline(Rows(rows.columns, rows.rows[: max(limit, 1000)], rows.row_count), shape)
    columns = {field: [_cell(field, cell) for cell in field.cells[:limit]] for field in outline.fields}
    widths = _widths(outline, columns)
    if rows.row_count == outline.size == 1 and len(columns) > min(len(widths), _MOST_COLUMNS_OF_ONE_ROW):
        return _record(outline, columns, limit)
    shown = [field for field in outline.fields if field in widths]
    size = min(limit, outline.size)
    remarks = [f"first {size:,} of {counted(rows.row_count, 'row')}"] * (size < rows.row_count)
    if hidden := [one_line(_heading(outline, field), 24) for field in outline.fields if field not in widths]:
        remarks.append(f"not shown: {listed(hidden)}")
    if any(cell in field.partial for field in shown for cell in field.cells[:limit]):
        remarks.append("* partly covered")
    return Preview(
        columns=tuple(one_line(_heading(outline, field), widths[field]) for field in shown),
        numeric=tuple(field.role == "measure" for field in shown),
        rows=tuple(tuple(one_line(columns[field][row], widths[field]) for field in shown) for row in range(size)),
        caption=capitalised("; ".join(remarks)),
    )


def as_text(preview: Preview) -> str:
    """The table for a monospaced font, without its caption."""
    widths = [max(map(cell_len, column)) for column in zip(preview.columns, *preview.rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        padded = (
            " " * (width - cell_len(cell)) + cell if numeric else cell + " " * (width - cell_len(cell))
            for cell, width, numeric in zip(cells, widths, preview.numeric, strict=True)
        )
        return _GAP.join(padded).rstrip()

    return "\n".join(map(line, (preview.columns, ["-" * width for width in widths], *preview.rows)))


def _heading(outline: Outline, field: Field) -> str:
    """Free SQL keeps its own names, which a person may want to type."""
    return field.heading if outline.is_metric else field.column.name


def _cell(field: Field, cell: Cell) -> str:
    if cell is None:
        return "–"
    if field.role == "time" and not field.shape.measures:
        return str(cell).replace("T", " ").removesuffix(" 00:00:00" if field.grain else "")
    return field.written(cell, brief=True) + "*" * (cell in field.partial)


def _widths(outline: Outline, columns: dict[Field, list[str]]) -> dict[Field, int]:
    """The columns that fit, each with its width. Only text is ever cut: part of a number would be another number."""
    first = [*(outline.keys if outline.is_summary else outline.fields)[:1], outline.lead]
    first += outline.keys if outline.is_summary else [field for field in outline.fields if field.role != "code"]
    wanted: dict[Field, int] = {}
    widths: dict[Field, int] = {}
    room = _WIDTH + len(_GAP)
    for field in sorted(columns, key=lambda field: first.index(field) if field in first else len(first)):
        heading, content = cell_len(_heading(outline, field)), max(map(cell_len, columns[field]), default=0)
        if field.role == "category" and len(columns) > 1:
            content = min(content, _WIDEST_CELL)
        width = max(min(content, _NARROWEST_TEXT) if field.role == "category" else content, 1)
        width = max(min(width, _WIDTH), min(heading, _NARROWEST_HEADING))
        if len(widths) < _MOST_COLUMNS and width + len(_GAP) <= room:
            wanted[field], widths[field] = max(heading, content), width
            room -= width + len(_GAP)
    for field in widths:
        extra = min(room, wanted[field] - widths[field])
        widths[field] += max(extra, 0)
        room -= max(extra, 0)
    return widths


def _record(outline: Outline, columns: dict[Field, list[str]], limit: int) -> Preview:
    """One wide row reads better downwards."""
    shown = outline.fields[: 2 * limit]
    return Preview(
        columns=("Column", "Value"),
        numeric=(False, False),
        rows=tuple(
            (
                one_line(_heading(outline, field), _NARROWEST_TEXT),
                one_line(columns[field][0], _WIDEST_CELL),
            )
            for field in shown
        ),
        caption=f"First {len(shown)} of {len(columns):,} columns" * (len(shown) < len(columns)),
    )
