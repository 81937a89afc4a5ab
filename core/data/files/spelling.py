"""A way of writing values, and what it makes of a column that is written in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Values:
    """One column's cells."""

    db: DuckDBPyConnection
    name: str
    sql: str
    rows: str
    """What to select them from."""


@dataclass(frozen=True)
class Reading:
    sql: str
    notes: tuple[str, ...] = ()
    is_number: bool = False


@dataclass(frozen=True)
class Choice:
    """One side of a question that a field of `ReadOptions` settles."""

    option: Literal["dates", "decimal"]
    value: str


@dataclass(frozen=True)
class Spelling:
    pattern: str
    """What every cell matches, in syntax that Python and DuckDB share."""
    read: Callable[[Values], Reading]
    parse: Callable[[str], str] | None = None
    """From SQL for a cell to SQL that is null where a match is still no value, such as 30 February."""
    choice: Choice | None = None
