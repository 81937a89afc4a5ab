"""A text or Markdown file, kept whole as a table of one cell."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_CHARACTERS = 20_000


def copy_document(db: DuckDBPyConnection, copy: Path, name: str, table: str) -> None:
    with copy.open(encoding="utf-8") as file:
        text = file.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise Refusal(
            f"{name} is longer than the {MOST_CHARACTERS:,} characters that I take as context, "
            "so shorten it, or name it .csv if it is a table."
        )
    if not text.strip():
        raise Refusal(f"{name} is empty. Export it again.")
    db.execute(f"CREATE TABLE {table} AS SELECT ? AS text", [text.strip()])
