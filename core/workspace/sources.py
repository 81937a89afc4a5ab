"""Copies a source's files into table versions."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from core.clock import Clock
from core.data.files import ReadOptions, list_files, read_file
from core.data.table import Table
from core.errors import Refusal
from core.store.columns import dumps, new_id
from core.workers import Workers
from core.workspace.rules import Source

_LOAD_SECONDS = 3600


@dataclass(frozen=True)
class Copied:
    tables: dict[str, Table]
    """One for each file that the source has now, by id. A table whose file is unchanged keeps its version."""
    notes: tuple[str, ...]


class Copier:
    def __init__(self, workers: Workers, tables_dir: Path, clock: Clock) -> None:
        self._workers = workers
        self._tables_dir = tables_dir
        self._clock = clock

    async def copy(self, name: str, source: Source, current: Mapping[str, Table]) -> Copied:
        known = {table.name.lower(): table for table in current.values() if table.source == name}
        tables: dict[str, Table] = {}
        notes: list[str] = []
        try:
            for table_name, path in (await asyncio.to_thread(list_files, Path(source.path))).items():
                table = known.get(table_name.lower())
                if table is None or table.fingerprint != _fingerprint(path, source):
                    table, said = await self._load(table.id if table else new_id("t"), name, table_name, path, source)
                    notes += [f"{path.name}: {note}" for note in said]
                tables[table.id] = table
        except BaseException:
            self.discard(tables, current)
            raise
        return Copied(tables, tuple(notes))

    def discard(self, tables: Mapping[str, Table], current: Mapping[str, Table]) -> None:
        """Remove the files of versions that will not become current after all."""
        for table in tables.values():
            if table != current.get(table.id):
                (self._tables_dir / table.file).unlink(missing_ok=True)

    async def _load(
        self, id_: str, source_name: str, name: str, path: Path, source: Source
    ) -> tuple[Table, tuple[str, ...]]:
        fingerprint = _fingerprint(path, source)
        target = self._tables_dir / f"{new_id('v')}.duckdb"
        options = ReadOptions(dates=source.dates, decimal=source.decimal, encoding=source.encoding)
        loaded = await self._workers.call(_LOAD_SECONDS, read_file, path, target, options)
        if _fingerprint(path, source) != fingerprint:
            target.unlink()
            raise Refusal(f"{path.name} changed while it was being read. Try again once it is complete.")
        table = Table(id_, source_name, name, target.name, loaded.columns, loaded.row_count, self._clock(), fingerprint)
        return table, loaded.notes


def _fingerprint(path: Path, source: Source) -> str:
    try:
        status = path.stat()
    except OSError as error:
        raise Refusal(f"{path.name} cannot be read: {error.strerror}.") from None
    return dumps([path.name, status.st_size, status.st_mtime_ns, source])
