"""A file's cells as text in the scratch table `cells`, before they have types."""

from __future__ import annotations

import glob
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.data.table import quote_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Field:
    name: str
    sql: str
    """Its column in `cells`."""
    holds_numbers: bool = False
    """The format itself says that some cells are numbers, which settles the decimal mark."""
    holds_json: bool = False


@dataclass(frozen=True)
class Cells:
    file_name: str
    fields: tuple[Field, ...]
    notes: tuple[str, ...]


def column_names(labels: Iterable[str]) -> list[str]:
    """Names that are not empty and differ in more than letter case."""
    wanted = [" ".join(label.split()) or f"column{place}" for place, label in enumerate(labels, 1)]
    reserved = {name.lower() for name in wanted}
    names: dict[str, str] = {}
    for label in wanted:
        name, repeat = label, 1
        while name.lower() in names or (repeat > 1 and name.lower() in reserved):
            repeat += 1
            name = f"{label}_{repeat}"
        names[name.lower()] = name
    return list(names.values())


def trimmed(cell: str) -> str:
    """SQL for a cell without its padding. Testing for padding first is several times as fast as trimming all."""
    padded = f"{cell} < '!' OR suffix({cell}, ' ') OR suffix({cell}, '\t')"
    return f"CASE WHEN {padded} THEN nullif(trim({cell}, ' \t'), '') ELSE {cell} END"


def literal_path(file: Path) -> str:
    return quote_text(glob.escape(str(file)))


def one_row(db: DuckDBPyConnection, sql: str) -> tuple[Any, ...]:
    (row,) = db.execute(sql).fetchall()
    return row


def quoted(text: str) -> str:
    """A piece of the file, short enough for a message."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= 40 else line[:39] + '…'}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
