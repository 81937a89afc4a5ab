"""Keeps sources fresh and clears away what has expired."""

import logging
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from core.actions.approvals import Approvals
from core.clock import Clock, system_clock
from core.data.versions import remove_old_files
from core.delivery.held import purge_held
from core.errors import Refusal
from core.settings import Settings
from core.store import jobs
from core.store.database import Database
from core.store.notes import purge_notes
from core.workspace.sources import Copier
from core.workspace.stored import save_workspace
from core.workspace.view import Views
from scheduler.retention import purge_missions

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(
        self, db: Database, views: Views, copier: Copier, approvals: Approvals, settings: Settings, clock: Clock
    ) -> None:
        self._db = db
        self._views = views
        self._copier = copier
        self._approvals = approvals
        self._settings = settings
        self._clock = clock
        self.chores: list[Callable[[Connection], object]] = []
        """What other parts want done each time."""

    async def once(self) -> None:
        for name in (await self._db.read(self._views.snapshot)).workspace.rules.sources:
            try:
                await self._refresh(name)
            except Refusal as refusal:
                log.warning("The source %s keeps its last good version: %s", name, refusal)
        await self._db.write(self._approvals.expire)
        staged = await self._db.read(self._approvals.staged_files)
        if days := (await self._db.read(self._views.snapshot)).workspace.rules.options.policy.keep_missions_days:
            await purge_missions(self._db, self._settings.saved_dir, days, self._clock())
        await self._db.write(remove_old_files, self._settings.tables_dir, self._clock(), staged)
        for chore in self.chores:
            await self._db.write(chore)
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
