"""From a person's file to a table version's DuckDB file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from core.data.durable import block_size, sync
from core.data.encoding import column_of
from core.data.files.cells import literal_path, one_row
from core.data.files.delimited import stage_delimited
from core.data.files.documents import copy_document
from core.data.files.inference import Typed, infer
from core.data.files.listing import format_of
from core.data.files.options import ReadOptions
from core.data.files.records import stage_records
from core.data.files.text import copy_as_utf8
from core.data.files.totals import infer_without_total
from core.data.files.workbooks import stage_sheet
from core.data.rows import Column
from core.data.table import STORED_AS, quote_name, quote_text
from core.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY_LIMIT = "768MB"
_THREADS = min(os.cpu_count() or 1, 4)
_SMALL_BYTES = 100_000
"""Below this, handing work to other threads costs more than doing it."""


@dataclass(frozen=True)
class Loaded:
    columns: tuple[Column, ...]
    row_count: int
    notes: tuple[str, ...]
    """What was skipped, and how numbers and dates were read when not plain. A note may quote the file."""


def read_file(path: Path, target: Path, options: ReadOptions) -> Loaded:
    """Write the table in `path` to a new DuckDB file. `target` appears whole and synced, or not at all."""
    with closing(FileReader(options)) as reader:
        return reader.read(path, target)


class FileReader:
    """Reads one file after another. Starting DuckDB takes longer than reading a small file, so they share one."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._opened = ExitStack()
        self._db: DuckDBPyConnection | None = None

    def read(self, path: Path, target: Path) -> Loaded:
        import duckdb

        size = _size_of(path)
        with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            scratch = Path(folder).absolute()
            written = scratch / "table.duckdb"
            db = self._db = self._db or self._open(target)
            try:
                db.execute(f"ATTACH {quote_text(str(written))} AS version (BLOCK_SIZE {block_size(size)})")
                db.execute("ATTACH ':memory:' AS scratch; USE scratch")
                db.execute(f"SET threads = {1 if size < _SMALL_BYTES else _THREADS}")
                loaded = _load(db, path, scratch, self._options)
                db.execute("CHECKPOINT version; DETACH version; USE memory; DETACH scratch")
            except BaseException as error:
                self.close()
                if isinstance(error, duckdb.OutOfMemoryException):
                    raise Refusal(f"{path.name} needs more memory to read than is allowed. Split it up.") from None
                raise
            sync(written)
            written.rename(target)
        sync(target.parent)
        return loaded

    def close(self) -> None:
        self._db = None
        self._opened.close()

    def _open(self, target: Path) -> DuckDBPyConnection:
        import duckdb

        spill = self._opened.enter_context(TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent))
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": _MEMORY_LIMIT,
            "threads": 1,
            "temp_directory": str(Path(spill).absolute()),
        }
        db = self._opened.enter_context(duckdb.connect(config=settings))
        db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        return db


def readers_for(files: Iterable[Path]) -> int:
    """Small files are read side by side. A large one needs all the cores and all the memory itself."""
    return _THREADS if all(file.exists() and file.stat().st_size < _SMALL_BYTES for file in files) else 1


def _size_of(path: Path) -> int:
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
    except OSError as error:
        raise Refusal(f"I cannot open {path.name}: {error.strerror}.") from None
    if not size:
        raise Refusal(f"{path.name} is empty. Export it again.")
    return size


def _load(db: DuckDBPyConnection, path: Path, scratch: Path, options: ReadOptions) -> Loaded:
    # DuckDB only ever sees this name, as it would read patterns, compression and partitions into the person's.
    copy = scratch / "input"
    table = f"version.{STORED_AS}"
    notes: tuple[str, ...] = ()
    match format_of(path):
        case "excel":
            cells = stage_sheet(db, path, copy)
            notes = cells.notes + _store(db, infer_without_total(db, cells, options), table)
        case "document":
            notes = copy_as_utf8(path, copy, options.encoding, prose=True)
            copy_document(db, copy, path.name, table)
        case "parquet":
            copy.symlink_to(path.absolute())
            _copy_parquet(db, copy, path.name, table)
        case text_format:
            notes = copy_as_utf8(path, copy, options.encoding)
            stage, read = (stage_records, infer) if text_format == "json" else (stage_delimited, infer_without_total)
            cells = stage(db, copy, path.name)
            notes += cells.notes + _store(db, read(db, cells, options), table)
    columns = tuple(column_of(name, kind) for name, kind, *_ in db.execute(f"DESCRIBE {table}").fetchall())
    return Loaded(columns, one_row(db, f"SELECT count(*) FROM {table}")[0], notes)


def _store(db: DuckDBPyConnection, typed: Typed, table: str) -> tuple[str, ...]:
    values = ", ".join(f"{reading.sql} AS {quote_name(field.name)}" for field, reading in typed.columns)
    db.execute(f"CREATE TABLE {table} AS SELECT {values} FROM {typed.rows}")
    return typed.notes


def _copy_parquet(db: DuckDBPyConnection, file: Path, name: str, table: str) -> None:
    import duckdb

    try:
        db.execute(f"CREATE TABLE {table} AS FROM read_parquet({literal_path(file)}, hive_partitioning = false)")
    except duckdb.OutOfMemoryException:
        raise
    except (duckdb.Error, UnicodeDecodeError) as error:
        cause = str(error).splitlines()[0].replace(str(file), name)
        raise Refusal(f"I cannot read {name} as Parquet ({cause}). Export it again.") from None
