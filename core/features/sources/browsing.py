"""What a place holds, a page at a time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.data.origins.database_files import SUFFIXES
from core.data.origins.origin import Offered, included
from core.data.origins.reach import Reach
from core.errors import Refusal
from core.workspace.rules import Source
from core.workspace.sources import Copier

PAGE = 50


@dataclass(frozen=True)
class Page:
    lines: Sequence[str]
    caption: str
    is_last: bool


def page_of(lines: Sequence[str], number: int) -> Page:
    start = (number - 1) * PAGE
    if not (shown := lines[start : start + PAGE]):
        raise Refusal(f"There are only {len(lines):,} entries." if lines else "Nothing there can be read as a table.")
    return Page(shown, f"{start + 1:,} to {start + len(shown):,} of {len(lines):,}", start + PAGE >= len(lines))


async def contents(copier: Copier, source: Source, reach: Reach | None) -> list[str]:
    """The folders and database files to look into next, then the tables."""
    inside = await asyncio.to_thread(_places_in, source.path, reach) if source.path else []
    try:
        tables = await copier.offered(source, reach)
    except Refusal:
        if not inside:  # a folder of folders has no tables of its own
            raise
        tables = []
    return [*(place.label for place in included(inside, source.include)), *map(_line, tables)]


def _places_in(path: str, reach: Reach | None) -> list[Offered]:
    folder = reach.path(path) if reach else Path(path)
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        return []
    return [
        Offered(entry.name, (), label=f"{entry.name}/" if entry.is_dir() else f"{entry.name} (database)")
        for entry in entries
        if entry.is_dir() or entry.suffix.lower() in SUFFIXES
    ]


def _line(table: Offered) -> str:
    called = f"{table.name} ({table.label})" if table.label else table.name
    return f"{called}, which cannot be read" if table.skipped else called
