"""One version of a table."""

from dataclasses import dataclass
from datetime import datetime

from core.data.rows import Column

STORED_AS = "data"
"""The name of the only table inside a version's file."""


@dataclass(frozen=True)
class Table:
    id: str
    """Stays the same from version to version."""
    source: str
    name: str
    file: str
    """The name of this version's immutable DuckDB file, inside the home's folder of tables."""
    columns: tuple[Column, ...]
    row_count: int
    loaded_at: datetime
    fingerprint: str = ""
    """Tells whether the file it was copied from has changed since."""

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
