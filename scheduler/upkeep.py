"""Keeps sources fresh and clears away what has expired."""

from collections.abc import Callable

from sqlalchemy import Connection

from core.actions.approvals import Approvals
from core.clock import Clock, system_clock
from core.data.versions import remove_old_files
from core.delivery.held import purge_held
from core.linking.tokens import purge_tokens
from core.missions.said import drop_old_files
from core.settings import Settings
from core.store import jobs
from core.store.database import Database
from core.store.notes import purge_notes
from core.workspace.view import Views
from scheduler.refresh import Refreshes
from scheduler.retention import purge_missions


class Upkeep:
    def __init__(
        self, db: Database, views: Views, refreshes: Refreshes, approvals: Approvals, settings: Settings, clock: Clock
    ) -> None:
        self._db = db
        self._views = views
        self._refreshes = refreshes
        self._approvals = approvals
        self._settings = settings
        self._clock = clock
        self.chores: list[Callable[[Connection], object]] = []
        """What other parts want done each time."""

    async def once(self) -> None:
        await self._refreshes.once()
        await self._db.write(self._approvals.expire)
        staged = await self._db.read(self._approvals.staged_files)
        if days := (await self._db.read(self._views.snapshot)).workspace.rules.options.policy.keep_missions_days:
            await purge_missions(self._db, self._settings.saved_dir, days, self._clock())
        await self._db.write(remove_old_files, self._settings.tables_dir, self._clock(), staged)
        for chore in self.chores:
            await self._db.write(chore)
        for purge in (purge_held, purge_tokens, drop_old_files):
            await self._db.write(purge, self._clock())
        await self._db.write(jobs.purge, system_clock())
        await self._db.write(purge_notes, system_clock())
