"""Descriptions from a data dictionary: an uploaded table with a row for each column."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.access.policy import Footprint
from core.data.catalog import VisibleTable
from core.data.table import quote_name
from core.rendering.formats import one_line
from core.workspace.reader import Reader
from core.workspace.sight import spoken_form
from core.workspace.view import View

LONGEST_DESCRIPTION = 1000

_HEADINGS = (
    ("table", "table name", "tablename", "entity", "model", "dataset"),
    ("column", "column name", "columnname", "field", "field name", "attribute"),
    ("description", "column description", "definition", "meaning", "comment", "notes"),
)


@dataclass(frozen=True)
class Entries:
    texts: dict[str, str]
    """By `table` or `table.column`."""
    unmatched: int
    footprint: Footprint


def headings_of(visible: VisibleTable) -> list[str] | None:
    """None unless it is a dictionary. A table made by a query could carry restricted values into descriptions."""
    by_words = {spoken_form(column.name): column.name for column in visible.columns}
    found = [name for choices in _HEADINGS if (name := next((by_words[c] for c in choices if c in by_words), None))]
    return found if len(found) == len(_HEADINGS) and visible.table.is_private and not visible.table.footprint else None


async def read_dictionary(
    reader: Reader, view: View, dictionary: VisibleTable, tables: Sequence[VisibleTable]
) -> Entries:
    places = {
        (_key(name), _key(column)): f"{visible.name}.{column}" if column else visible.name
        for visible in tables
        for name in (visible.table.name, visible.table.full_name)
        for column in ("", *(each.name for each in visible.columns))
    }
    columns = ", ".join(map(quote_name, headings_of(dictionary) or ()))
    queried = await reader.query(view, f"SELECT {columns} FROM {dictionary.sql_name}")
    rows = [(places.get((_key(table), _key(column))), str(text)) for table, column, text in queried.rows.rows if text]
    texts = {place: one_line(text, LONGEST_DESCRIPTION) for place, text in rows if place and text.strip()}
    return Entries(texts, sum(not place for place, _ in rows), queried.footprint)


def _key(name: object) -> str:
    return spoken_form(str(name or "")).replace(" ", "")
