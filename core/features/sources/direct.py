"""What the operator does to sources. It needs no card, and is not held to `allowed`."""

from collections.abc import Awaitable
from dataclasses import replace
from pathlib import Path

from core.clock import Clock
from core.errors import Refusal
from core.features.sources.browsing import contents
from core.features.sources.changes import add_source, check_new, remove_source, source_named
from core.features.sources.checks import last_check
from core.features.sources.refreshing import Refresher
from core.rendering.formats import counted
from core.store import audit
from core.store.database import Database
from core.workspace.file import validated
from core.workspace.rules import Rules, Source
from core.workspace.source_status import kind_of
from core.workspace.sources import Copier
from core.workspace.stored import load_workspace


class DirectSources:
    """Each method returns the lines to print."""

    def __init__(self, db: Database, copier: Copier, refresher: Refresher, clock: Clock) -> None:
        self._db = db
        self._copier = copier
        self._refresher = refresher
        self._clock = clock

    async def audited(self, operator: str, action: str, work: Awaitable[list[str]]) -> list[str]:
        entry = audit.Entry(self._clock(), operator, "cli", action)
        try:
            lines = await work
        except Refusal as refusal:
            await self._db.write(audit.record, replace(entry, outcome="refused", detail=str(refusal)))
            raise
        await self._db.write(audit.record, replace(entry, detail=lines[0]))
        return lines

    async def add(self, name: str, place: str, settings: dict[str, object]) -> list[str]:
        old = await self._db.read(load_workspace)
        source = _source(old.rules, name, place, settings)
        check_new(old.rules, name, source)
        copied = await self._copier.copy(name, source, old.tables)
        try:
            await self._db.write(add_source, name, source, copied.tables, self._clock())
        except Refusal:
            self._copier.discard(copied.tables, old.tables)
            raise
        tables = copied.tables.values()
        return [
            f"Added {name}: {counted(len(tables), 'table')} from {source.path or source.url}, {kind_of(source)}.",
            *(f"  {t.name}" if source.live else f"  {t.name} ({counted(t.row_count, 'row')})" for t in tables),
            *copied.notes,
            "Only admins can read them until they are granted: see `sayso grant add --help`.",
            f'For a proposal of joins, dimensions and metrics: sayso ask "model {name}" --as EMAIL',
        ]

    async def refresh(self, name: str, *, whole: bool) -> list[str]:
        old = await self._db.read(load_workspace)
        name = source_named(old.rules.sources, name)
        refreshed = await self._refresher.refresh(old, name, await self._db.read(last_check, name), whole=whole)
        return [
            f"Refreshed {name}: {counted(len(refreshed.changed), 'table')} changed.",
            *(f"  {t.name} ({'live' if t.live else counted(t.row_count, 'row')})" for t in refreshed.changed),
            *refreshed.notes,
        ]

    async def remove(self, name: str) -> list[str]:
        return [await self._db.write(remove_source, name, self._clock())]

    async def browse(self, place: str, include: list[str]) -> list[str]:
        rules = (await self._db.read(load_workspace)).rules
        if known := rules.sources.get(place):
            place = known.path or known.url or place
        return await contents(self._copier, _source(rules, "browsed", place, {"include": include}), None)


def _source(rules: Rules, name: str, place: str, settings: dict[str, object]) -> Source:
    place = rules.options.allowed.connections.get(place.lower(), place)
    where = (
        {"url": place}
        if "://" in place or place.startswith("${")
        else {"path": str(Path(place).expanduser().resolve())}
    )
    return validated({"sources": {name: where | settings}}).sources[name]
