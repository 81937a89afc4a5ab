"""One version of a table."""

from dataclasses import dataclass
from datetime import datetime

from core.access.policy import WHOLE, Footprint, Read
from core.data.rows import Column

STORED_AS = "data"
"""The name of the only table inside a version's file."""

MY, SHARED = "my", "shared"
"""The sources of the tables that people make: each person's own, and those that were published."""


@dataclass(frozen=True)
class Live:
    """Where a table is, if it is queried in its warehouse and never copied."""

    url: str
    """As in the workspace, so with no secret in it."""
    dialect: str
    """SQLAlchemy's name for the warehouse."""
    schema: str
    name: str
    as_text: tuple[str, ...] = ()
    """The columns of types that Sayso has no kind for, such as an enum or a UUID."""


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
    owner: str | None = None
    """The id of the account that made it. A table copied from a source has none."""
    footprint: Footprint = frozenset()
    """All that went into a made table."""
    live: Live | None = None
    """With this, `file` only names the version, `row_count` is 0, and `loaded_at` is when its columns were listed."""

    @property
    def is_private(self) -> bool:
        return self.source == MY

    @property
    def full_name(self) -> str:
        return f"{self.source}.{self.name}"

    @property
    def in_full(self) -> Footprint:
        """The footprint of showing all its cells."""
        return self.footprint | {Read(self.id, frozenset(column.name for column in self.columns), WHOLE)}

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
