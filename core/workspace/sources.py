"""Copies a source's tables into versions."""

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from core.clock import Clock
from core.data.origins.copying import Wanted, copy_tables, list_tables
from core.data.origins.origin import Offered
from core.data.origins.reach import Reach
from core.data.origins.secrets import reveal
from core.data.table import Table
from core.errors import Refusal
from core.store.columns import new_id
from core.workers import Workers
from core.workspace.origins import origin_of
from core.workspace.rules import Source

LOAD_SECONDS = 3600
_LIST_SECONDS = 300


@dataclass(frozen=True)
class Copied:
    tables: dict[str, Table]
    """One for each table that the source has now, by id. One that is unchanged keeps its version."""
    notes: tuple[str, ...]
    """They may quote the data."""


class Copier:
    def __init__(
        self, workers: Workers, tables_dir: Path, clock: Clock, check_timetables: Callable[[Source], None]
    ) -> None:
        self._workers = workers
        self._tables_dir = tables_dir
        self._clock = clock
        self.check_timetables = check_timetables

    async def offered(self, source: Source, reach: Reach | None) -> list[Offered]:
        return await self._workers.call(_LIST_SECONDS, list_tables, origin_of(source, reach), source.include)

    async def stamp(self, source: Source, reach: Reach | None) -> str | None:
        return None if source.live else await asyncio.to_thread(lambda: origin_of(source, reach).stamp())

    async def copy(
        self, name: str, source: Source, current: Mapping[str, Table], reach: Reach | None = None, *, whole: bool = True
    ) -> Copied:
        self.check_timetables(source)
        if source.path and Path(source.path).parent == self._tables_dir.parent.resolve():
            raise Refusal("That is inside Sayso's home, which it keeps for itself. Move the data elsewhere.")
        known = {table.name.lower(): table for table in current.values() if table.source == name}
        origin, stem = origin_of(source, reach), self._tables_dir / new_id("v")  # it refuses what is beyond reach
        if source.live:
            return await self._list_live(name, source, known)
        increments = {table.lower(): (each.column, each.key) for table, each in source.incremental.items()}
        wanted = Wanted(source.include, increments, whole)
        try:
            copies = await self._workers.call(LOAD_SECONDS, copy_tables, origin, wanted, known, stem)
        except BaseException:
            for file in self._tables_dir.glob(f"{stem.name}_*"):
                file.unlink()
            raise
        tables: dict[str, Table] = {}
        notes: list[str] = []
        for copy in copies:
            offered, loaded = copy.offered, copy.loaded
            last = known.get(offered.name.lower())
            if offered.skipped:
                notes.append(f"{offered.label} was left out, as {offered.skipped}.")
                continue
            if loaded:
                id_ = last.id if last else new_id("t")
                last = Table(id_, name, offered.name, copy.file, loaded.columns, loaded.row_count, self._clock())
                notes += [f"{offered.label or offered.name}: {note}" for note in loaded.notes]
            assert last
            tables[last.id] = replace(last, fingerprint=offered.fingerprint)
        return Copied(tables, tuple(notes))

    async def _list_live(self, name: str, source: Source, known: Mapping[str, Table]) -> Copied:
        """A live source's tables are listed, not copied. `known` is by name in small letters."""
        from core.data.live.listing import list_live  # it loads DuckDB

        url, tables, notes = reveal(source.url or "", os.environ), {}, []
        for listed in await self._workers.call(LOAD_SECONDS, list_live, url, source.include):
            table = known.get(listed.name.lower())
            if not table or (table.name, table.columns, table.live) != (listed.name, listed.columns, listed.live):
                id_ = table.id if table else new_id("t")
                table = Table(id_, name, listed.name, new_id("v"), listed.columns, 0, self._clock(), live=listed.live)
                notes += [f"{listed.name}: left out {each}, for its type or its name." for each in listed.left_out]
            tables[table.id] = table
        return Copied(tables, tuple(notes))

    def discard(self, tables: Mapping[str, Table], current: Mapping[str, Table]) -> None:
        """Remove the files of versions that will not become current after all."""
        for file in {table.file for table in tables.values()} - {table.file for table in current.values()}:
            (self._tables_dir / file).unlink(missing_ok=True)
