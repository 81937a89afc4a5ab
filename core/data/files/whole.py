"""Reads all the tables of one file from an unknown hand. It runs in a worker."""

from dataclasses import dataclass, replace
from pathlib import Path

from core.data.files.cells import quoted
from core.data.files.listing import format_of, list_files
from core.data.files.options import ReadOptions
from core.data.files.packing import check_archive, check_parquet
from core.data.files.reading import Loaded, read_file
from core.data.files.workbooks import Sheet, contents_of
from core.errors import Refusal

_MOST_SHEETS = 20


@dataclass(frozen=True)
class Part:
    name: str
    sheet: str
    file: Path
    loaded: Loaded


@dataclass(frozen=True)
class Whole:
    parts: tuple[Part, ...]
    notes: tuple[str, ...]


def read_whole(path: Path, folder: Path, options: ReadOptions, most_bytes: int) -> Whole:
    """Leaves a version's file in `folder` for each table."""
    kind = format_of(path)
    notes = []
    if kind == "parquet":
        check_parquet(path, most_bytes)
    elif kind == "excel":
        check_archive(path, most_bytes)
        notes = [f"Skipped the hidden sheet {quoted(title)}." for title in contents_of(path).hidden]
    tables = {path.stem: path} if kind == "document" else list_files(path)
    if len(tables) > _MOST_SHEETS:
        raise Refusal(f"{path.name} has more than {_MOST_SHEETS} sheets, so send just those that you need.")
    parts = []
    for place, (name, table) in enumerate(tables.items()):
        file = folder / f"{place}.duckdb"
        parts.append(Part(name, table.title if isinstance(table, Sheet) else "", file, read_file(table, file, options)))
    return _without_covers(path.stem, parts, notes)


def _without_covers(stem: str, parts: list[Part], notes: list[str]) -> Whole:
    """A sheet with a line of text and no rows is a cover, unless the workbook has nothing else."""
    kept = [part for part in parts if part.loaded.row_count] or parts
    skipped = [f"Skipped the sheet {quoted(part.sheet)}, which has no rows." for part in parts if part not in kept]
    return Whole(tuple(kept) if len(kept) > 1 else (replace(kept[0], name=stem),), (*notes, *skipped))
