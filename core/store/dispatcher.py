"""Claims jobs of one kind, runs them side by side, and keeps their leases alive."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from core.clock import system_clock
from core.store import jobs
from core.store.database import Database, after_commit, seen_to, woken
from core.store.jobs import Job

log = logging.getLogger(__name__)

Commit = Callable[[Connection], object]
"""A job's effects. They are stored in the transaction that finishes it, so they happen exactly once."""

Handler = Callable[[Job], Awaitable[Commit | None]]

LEASE = timedelta(seconds=15)
GIVE_UP_AFTER = timedelta(days=1)
_POLL_SECONDS = 1.0
_CLAIMED_TOGETHER = 2
"""Jobs that start together move in step, and then hold the event loop for long stretches."""


class TryLater(Exception):
    """An expected setback, such as a rate limit. Without `seconds`, the wait doubles with each attempt."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Dispatcher:
    def __init__(self, db: Database, kind: str, handler: Handler, at_once: int, lease: timedelta = LEASE) -> None:
        self._db = db
        self._kind = kind
        self._handler = handler
        self._at_once = at_once
        self._lease = lease
        self._running: dict[Job, asyncio.Task[None]] = {}
        self._renewed = time.monotonic()

    async def run(self) -> None:
        """Work until cancelled, then hand unfinished jobs back."""
        claim = partial(self._claim, asyncio.get_running_loop())
        try:
            with self._db.listen(self._kind) as listener, self._db.joining(self._kind, claim):
                while True:
                    try:
                        await self._renew()
                        while self._room and await self._db.write(claim):
                            await self._renew()
                    except SQLAlchemyError as error:
                        log.warning("The state database is not answering: %s", type(error).__name__)
                    await woken(listener, min(_POLL_SECONDS, self._lease.total_seconds() / 4))
        finally:
            await self._hand_back()

    @property
    def _room(self) -> int:
        return max(min(self._at_once - len(self._running), _CLAIMED_TOGETHER), 0)

    def _claim(self, loop: asyncio.AbstractEventLoop, tx: Connection) -> bool:
        """Whether more may be ready."""
        if not (most := self._room):
            return True
        claimed = jobs.claim(tx, self._kind, most, system_clock(), self._lease)
        after_commit(tx, partial(loop.call_soon_threadsafe, self._start, claimed))
        if len(claimed) < most:
            seen_to(tx, self._kind)
        return len(claimed) == most

    def _start(self, claimed: list[Job]) -> None:
        self._running |= {job: asyncio.create_task(self._attempt(job)) for job in claimed}

    async def _renew(self) -> None:
        if self._running and time.monotonic() - self._renewed > self._lease.total_seconds() / 4:
            self._renewed = time.monotonic()
            await self._db.write(lambda tx: jobs.postpone(tx, list(self._running), system_clock() + self._lease))

    async def _attempt(self, job: Job) -> None:
        try:
            commit = await self._handler(job)
            await self._db.write(_finish, job, commit)
        except jobs.LeaseLost:
            log.warning("Job %s was taken over by another process", job.id)
        except Exception as error:
            del self._running[job]  # or a renewal could overwrite the time of the next attempt
            await self._put_off(job, error)
        finally:
            self._running.pop(job, None)

    async def _put_off(self, job: Job, error: Exception) -> None:
        expected = isinstance(error, TryLater)
        log.warning("Job %s (%s), attempt %s: %s", job.id, job.kind, job.attempts, error, exc_info=not expected)
        now = system_clock()
        wait = (error.seconds if isinstance(error, TryLater) else None) or min(2 ** min(job.attempts, 9) / 4, 60)
        with contextlib.suppress(SQLAlchemyError, jobs.LeaseLost):  # the lease then runs out by itself
            if now - job.created_at > GIVE_UP_AFTER:
                await self._db.write(jobs.finish, job, repr(error))
            else:
                await self._db.write(jobs.postpone, [job], now + timedelta(seconds=wait))

    async def _hand_back(self) -> None:
        await self._db.drain()  # a write under way may yet claim jobs
        running = dict(self._running)
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)
        if running:
            await self._db.write(jobs.postpone, list(running), system_clock())


def _finish(tx: Connection, job: Job, commit: Commit | None) -> None:
    jobs.finish(tx, job)
    if commit:
        commit(tx)
