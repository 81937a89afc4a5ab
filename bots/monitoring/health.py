"""How each part stands, and what each probe makes of that."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal, Protocol

from sqlalchemy import Connection, select

from bots.monitoring.glance import Glance
from core.events import Event, Looped
from core.logs import Harmless
from core.store.database import Database
from core.store.schema import jobs
from core.workers import Workers

log = logging.getLogger(__name__)

Probe = Literal["livez", "healthz", "readyz"]

CHECK_SECONDS = 1.0
STUCK_SECONDS = 180
"""The slowest loop comes round once a minute, and a new worker may take two to warm up."""
_WORKERLESS_SECONDS = 30
"""A Stop kills a worker, and the wait for its successor is no fault."""


class Chat(Protocol):
    @property
    def healthy(self) -> bool: ...


class Health:
    """Probes read what `watch` last found, so they answer at once, and a flood of them costs the database nothing."""

    def __init__(
        self, db: Database, workers: Workers, chats: Mapping[str, Chat], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._shift = db.shift
        self._glance = Glance(db, _read_queue)
        self._workers = workers
        self._chats = chats
        self._clock = clock
        self._database = False
        self._database_back = self._worker_seen = clock()
        self._loops: dict[str, float] = {}
        self._been_up: set[str] = set()
        self._down: set[str] = set()

    def observe(self, event: Event) -> None:
        if isinstance(event, Looped):
            self._loops[event.name] = self._clock()

    async def watch(self) -> None:
        await asyncio.gather(_every(CHECK_SECONDS, self.check_database), _every(CHECK_SECONDS / 5, self.check_others))

    async def check_database(self) -> None:
        answered = bool(await self._glance.take())
        if answered and not self._database:
            self._database_back = self._clock()
        self._database = answered

    async def check_others(self) -> None:
        if self._workers.tend():
            self._worker_seen = self._clock()
            self._been_up.add("workers")
        for name, well in self.parts().items():
            if well and name in self._down:
                self._down.remove(name)
                log.info("The part %s is up again", Harmless(name))
            elif well:
                self._been_up.add(name)
            elif name in self._been_up - self._down:
                self._down.add(name)
                log.warning("The part %s is down", Harmless(name))

    def parts(self) -> dict[str, bool]:
        now = self._clock()
        # Loops wait on the database, so the time that it was away is not held against them.
        waited = now - max(min(self._loops.values(), default=0), self._database_back) if self._database else 0
        return {
            "database": self._database,
            "workers": "workers" in self._been_up and now - self._worker_seen < _WORKERLESS_SECONDS,
            "jobs": waited < STUCK_SECONDS,
            **{name: chat.healthy for name, chat in self._chats.items()},
        }

    def passes(self, probe: Probe) -> bool:
        parts = self.parts()
        alive = self._shift.draining or (parts["jobs"] and self._clock() - self._worker_seen < STUCK_SECONDS)
        match probe:
            case "livez":
                return alive
            case "healthz":
                return alive and all(parts[name] for name in self._chats)
            case "readyz":  # a chat's outage hits every replica, and must not take the other ways in with it
                return self.phase == "serving" and parts["database"] and parts["workers"] and parts["jobs"]

    @property
    def phase(self) -> str:
        if self._shift.draining:
            return "draining"
        return "serving" if self._been_up >= {"workers", *self._chats} else "starting"


async def _every(seconds: float, check: Callable[[], Awaitable[None]]) -> None:
    while True:
        await check()
        await asyncio.sleep(seconds)


def _read_queue(tx: Connection) -> bool:
    tx.execute(select(jobs.c.id).limit(1))
    return True
