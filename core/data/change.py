"""A statement that writes, and what staging it gave."""

from dataclasses import dataclass
from typing import Literal

from core.access.policy import Footprint
from core.data.rows import Cell, Column
from core.errors import Refusal

Verb = Literal["create", "replace", "insert", "update", "delete", "drop", "export"]
Sample = tuple[tuple[Cell, ...], ...]


class Writes(Refusal):
    """A statement that writes was sent where only queries run."""


@dataclass(frozen=True)
class Statement:
    verb: Verb
    """TRUNCATE is a delete."""
    sql: str
    target: tuple[str, ...]
    """A table's name in its parts, or the name of the file to export to."""
    query: str = ""
    """What fills a new table or a file."""
    around_target: tuple[str, str] = ("", "")
    """The text on either side of the table that an INSERT, UPDATE or DELETE writes to."""
    if_needed: bool = False
    """IF EXISTS, or IF NOT EXISTS."""
    spells_values: bool = False
    """Whether what it writes may come from its own text, and not only from tables."""


@dataclass(frozen=True)
class Difference:
    added: int = 0
    changed: int = 0
    removed: int = 0
    old_rows: Sample = ()
    new_rows: Sample = ()
    paired: bool = False
    """Whether each new row is what the old row in its place became."""

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


@dataclass(frozen=True)
class Staged:
    """A finished file in the folder of tables, closed and synced, that nothing points to yet."""

    file: str
    columns: tuple[Column, ...]
    row_count: int
    difference: Difference = Difference()
    footprint: Footprint = frozenset()
    """What was read to make it."""


@dataclass(frozen=True)
class Cleaned:
    staged: Staged
    trimmed: int
    emptied: int
    """Blanks and placeholders that became NULL."""
    respelled: int
    duplicates: int | None
    """None where a mask could make different rows look alike, so that none were removed."""
    retyped: tuple[Column, ...]
    notes: tuple[str, ...]
    """How numbers and dates were read. A note may quote a cell."""
