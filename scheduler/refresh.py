"""Refreshes each source when it has changed or its time has come."""

import asyncio
import logging
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from core.clock import Clock
from core.errors import Refusal
from core.features.sources.checks import Check, last_check
from core.features.sources.refreshing import Refresher
from core.logs import Harmless
from core.store.database import Database
from core.workers import in_background
from core.workspace.rules import Source, Workspace
from core.workspace.view import Views
from scheduler.phrases import read_timing
from scheduler.slots import Timing

log = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(minutes=5)
_WAITED_FOR_SECONDS = 30


def check_timetables(source: Source) -> None:
    for words in (source.refresh, source.reload):
        if words not in (None, "never"):
            _check_timetable(str(words))


@lru_cache
def _check_timetable(words: str) -> None:
    """It works out a hundred slots, and each refresh asks again."""
    _timing(words, "UTC").check(datetime.now(UTC))


def is_due(source: Source, check: Check, stamp: str | None, loaded: datetime, now: datetime, zone: str) -> bool:
    if source.refresh == "never":
        return False
    if check.failing_since and check.at and now - check.at >= _RETRY_AFTER:
        return True
    if source.refresh is None and stamp is not None:
        return stamp != check.stamp
    return _has_come(source.refresh or "every hour", check.at or loaded, now, zone)


def _has_come(words: str, last: datetime, now: datetime, zone: str) -> bool:
    return words != "never" and _timing(words, zone).next(last)[0] <= now


def _timing(words: str, zone: str) -> Timing:
    if not (timing := read_timing(words, zone, 0)):
        raise Refusal(f"“{words}” is not a timetable. Write one such as `every 15 minutes` or `every day at 6`.")
    return timing


class Refreshes:
    def __init__(self, db: Database, views: Views, refresher: Refresher, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._refresher = refresher
        self._clock = clock
        self._running: set[asyncio.Task[None]] = set()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def once(self) -> None:
        """A long load carries on by itself, so that it holds up neither the other sources nor the upkeep."""
        names = (await self._db.read(self._views.snapshot)).workspace.rules.sources
        with in_background():
            started = {asyncio.create_task(self._take_turn(name)) for name in names}
        self._running = {task for task in self._running if not task.done()} | started
        try:
            if started:
                await asyncio.wait(started, timeout=_WAITED_FOR_SECONDS)
        except asyncio.CancelledError:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
            raise

    async def _take_turn(self, name: str) -> None:
        try:
            async with self._turns[name]:
                workspace = (await self._db.read(self._views.snapshot)).workspace
                if name in workspace.rules.sources:
                    await self._if_due(workspace, name)
        except Refusal:  # the refresher has told the admins, or will if it lasts
            log.debug("The source %s was not refreshed", Harmless(name))
        except Exception:
            log.exception("The source %s could not be refreshed", Harmless(name))

    async def _if_due(self, workspace: Workspace, name: str) -> None:
        source, zone, now = workspace.rules.sources[name], workspace.rules.options.timezone, self._clock()
        loaded = max((table.loaded_at for table in workspace.tables_of(name).values()), default=now)
        check = await self._db.read(last_check, name)
        if is_due(source, check, await self._refresher.stamp(workspace, name), loaded, now, zone):
            whole = _has_come(source.reload, check.whole_at or loaded, now, zone)
            if (await self._refresher.refresh(workspace, name, check, whole=whole)).changed:
                log.info("The source %s was refreshed", Harmless(name))
