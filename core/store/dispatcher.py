"""Claims jobs of one kind, runs them side by side, and keeps their leases alive."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from core.clock import system_clock
from core.errors import Loggable, Unavailable
from core.events import JobTried, Looped, emit
from core.faults import database_is_away, unavailable
from core.logs import Harmless, tag
from core.store import jobs
from core.store.database import PATIENCE, Database, after_commit, seen_to, woken
from core.store.jobs import Job

log = logging.getLogger(__name__)

Commit = Callable[[Connection], object]
"""A job's effects. They are stored in the transaction that finishes it, so they happen exactly once."""

Handler = Callable[[Job], Awaitable[Commit | None]]

LEASE = timedelta(seconds=15)
GIVE_UP_AFTER = timedelta(days=1)
_POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 60.0
_LETTING_GO_SECONDS = 0.5
_CLAIMED_TOGETHER = 2
"""Jobs that start together move in step, and then hold the event loop for long stretches."""


class TryLater(Loggable):
    """An expected setback, such as a rate limit. Without `seconds`, the wait doubles with each attempt."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Unconfirmed(TryLater):
    """The other side may have acted all the same."""


class Dispatcher:
    def __init__(
        self, db: Database, kind: str, handler: Handler, at_once: int, lease: timedelta = LEASE, *, sends: bool = False
    ) -> None:
        """One that `sends` replies goes on until the others have finished, when Sayso is stopping."""
        self._db = db
        self._kind = kind
        self._handler = handler
        self._at_once = at_once
        self._lease = lease
        self._sends = sends
        self._running: dict[Job, asyncio.Task[None]] = {}
        self._renewal_seconds = lease.total_seconds() / 4
        self._renewed = time.monotonic()
        self._failed = -math.inf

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
                        if not self._recovering:
                            log.warning("Jobs (%s) wait: %s", Harmless(self._kind), unavailable(error) or error)
                        self._failed = time.monotonic()
                    await woken(listener, min(_POLL_SECONDS, self._renewal_seconds))
        finally:
            await self._hand_back()

    @property
    def _room(self) -> int:
        if not self._db.shift.takes_on(sending=self._sends):
            return 0
        return max(min(self._at_once - len(self._running), _CLAIMED_TOGETHER), 0)

    @property
    def _recovering(self) -> bool:
        """Leases run out while nobody can write, so their holders get a moment to renew them afterwards."""
        return time.monotonic() - self._failed < self._renewal_seconds

    def _claim(self, loop: asyncio.AbstractEventLoop, tx: Connection) -> bool:
        """Whether more may be ready."""
        if not (most := self._room):
            return True
        claimed = jobs.claim(tx, self._kind, most, system_clock(), self._lease, taking_over=not self._recovering)
        after_commit(tx, partial(loop.call_soon_threadsafe, self._start, claimed))
        if len(claimed) < most:
            seen_to(tx, self._kind)
        return len(claimed) == most

    def _start(self, claimed: list[Job]) -> None:
        self._running |= {job: asyncio.create_task(self._attempt(job)) for job in claimed}

    async def _renew(self) -> None:
        emit(Looped(self._kind))
        if self._running and (now := time.monotonic()) - self._renewed > self._renewal_seconds:
            await self._db.write_first(lambda tx: jobs.postpone(tx, list(self._running), system_clock() + self._lease))
            self._renewed = now

    async def _attempt(self, job: Job) -> None:
        PATIENCE.set(_PATIENCE_SECONDS)
        tag(job=job.id)
        try:
            async with self._db.shift.attending(sending=self._sends):
                commit = await self._handler(job)
                await self._db.insist(_finish, job, commit)
            emit(JobTried(job.kind, "done"))
        except jobs.LeaseLost:
            emit(JobTried(job.kind, "taken_over"))
            log.warning("Job %s was taken over by another process", job.id)
        except Exception as error:
            if isinstance(error, Unavailable) and self._db.shift.phase == "over":
                return  # it is handed back with the rest
            del self._running[job]  # or a renewal could overwrite the time of the next attempt
            await self._put_off(job, error)
        self._running.pop(job, None)

    async def _put_off(self, job: Job, error: Exception) -> None:
        known = error if isinstance(error, TryLater) else unavailable(error)
        log.warning("Attempt %s at a job (%s) failed: %s", job.attempts, Harmless(job.kind), known or error)
        emit(JobTried(job.kind, "put_off" if known else "failed"))
        now = system_clock()
        wait = (error.seconds if isinstance(error, TryLater) else None) or min(2 ** min(job.attempts, 9) / 4, 60)
        excused = database_is_away(error) or (isinstance(error, TryLater) and not isinstance(error, Unconfirmed))
        with contextlib.suppress(SQLAlchemyError, jobs.LeaseLost):  # the lease then runs out by itself
            if now - job.created_at > GIVE_UP_AFTER:
                await self._db.write(jobs.finish, job, repr(error))
            else:
                await self._db.write(jobs.postpone, [job], now + timedelta(seconds=wait), excused=excused)

    async def _hand_back(self) -> None:
        await self._db.drain()  # a write under way may yet claim jobs
        held, tasks = list(self._running), set(self._running.values())
        while tasks:  # a job that is tidying up may be waiting for what will not answer
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=_LETTING_GO_SECONDS)
        try:
            if held:
                await self._db.write(jobs.postpone, held, system_clock(), excused=True)
        except SQLAlchemyError:
            log.warning(
                "Jobs (%s) could not be handed back, and wait for their leases to run out", Harmless(self._kind)
            )


def _finish(tx: Connection, job: Job, commit: Commit | None) -> None:
    jobs.finish(tx, job)
    if commit:
        commit(tx)
