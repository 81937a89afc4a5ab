"""Keeps sources fresh and clears away what has expired."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path

from core.actions.approvals import Approvals
from core.clock import Clock, system_clock
from core.data.versions import remove_old_files
from core.delivery.held import purge_held
from core.errors import Refusal
from core.store import jobs
from core.store.database import Database
from core.store.notes import purge_notes
from core.workspace.sources import Copier
from core.workspace.stored import save_workspace
from core.workspace.view import Views

log = logging.getLogger(__name__)

_EVERY_SECONDS = 60


class Upkeep:
    def __init__(
        self, db: Database, views: Views, copier: Copier, approvals: Approvals, tables_dir: Path, clock: Clock
    ) -> None:
        self._db = db
        self._views = views
        self._copier = copier
        self._approvals = approvals
        self._tables_dir = tables_dir
        self._clock = clock

    async def run(self) -> None:
        while True:
            try:
                await self.once()
            except Exception:
                log.exception("Upkeep failed, and will be tried again")
            await asyncio.sleep(_EVERY_SECONDS)

    async def once(self) -> None:
        for name in (await self._db.read(self._views.snapshot)).workspace.rules.sources:
            try:
                await self._refresh(name)
            except Refusal as refusal:
                log.warning("The source %s keeps its last good version: %s", name, refusal)
        await self._db.write(self._approvals.expire)
        await self._db.write(remove_old_files, self._tables_dir, self._clock())
        await self._db.write(purge_held, self._clock())
        await self._db.write(jobs.purge, system_clock())
        await self._db.write(purge_notes, system_clock())

    async def _refresh(self, name: str) -> None:
        """All of a source's tables move at once."""
        old = (await self._db.read(self._views.snapshot)).workspace
        copied = await self._copier.copy(name, old.rules.sources[name], old.tables)
        new = replace(old, tables={**old.tables, **copied.tables})
        if new != old:
            try:
                await self._db.write(save_workspace, old, new, self._clock())
            except Refusal:
                self._copier.discard(copied.tables, old.tables)
                raise
            log.info("The source %s was refreshed", name)
