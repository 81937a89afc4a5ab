"""Turns slots that have come into runs: exactly one each, across restarts, replicas and clock changes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from core.clock import Clock
from core.events import TIMETABLE, Looped, emit
from core.linking.accounts import members_of
from core.store.database import Database
from core.store.schema import schedules
from scheduler.history import queue_run
from scheduler.pipelines.running import claim_due
from scheduler.schedule import Schedule, find_schedule, save_schedule

log = logging.getLogger(__name__)

Chore = Callable[[], Awaitable[None]]

_UPKEEP_SECONDS = 60


class Timetable:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    async def run(self, upkeep: Chore) -> None:
        """APScheduler only wakes this replica. A job store shared between replicas would fire each slot twice."""
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        waker = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        slots_due, upkeep_due = asyncio.Event(), asyncio.Event()
        waker.add_job(_wake, "cron", [slots_due], second=0)  # every slot is a whole minute
        waker.add_job(_wake, "interval", [upkeep_due], seconds=_UPKEEP_SECONDS)
        waker.start()
        try:
            await asyncio.gather(_whenever(slots_due, self.tick), _whenever(upkeep_due, upkeep))
        finally:
            waker.shutdown(wait=False)

    async def tick(self) -> None:
        emit(Looped(TIMETABLE))
        now = self._clock()
        due = select(schedules.c.id).where(schedules.c.next_slot <= now)
        for schedule_id in await self._db.read(lambda tx: tx.scalars(due).all()):
            await self._db.write(_claim, schedule_id, now)
        await self._db.write(claim_due, now)


async def _wake(due: asyncio.Event) -> None:
    due.set()


async def _whenever(due: asyncio.Event, chore: Chore) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("Timed work failed, and will be tried again")
        await due.wait()
        due.clear()


def _claim(tx: Connection, schedule_id: str, now: datetime) -> None:
    """The slot moves on in the transaction that queues its runs, under the row's lock."""
    schedule = find_schedule(tx, schedule_id, locking=True)
    if schedule and schedule.next_slot and schedule.next_slot <= now:
        queue_runs(tx, schedule, schedule.timing.latest(schedule.next_slot, now))
        save_schedule(tx, schedule.but(next_slot=schedule.timing.next(now)[0]))


def queue_runs(tx: Connection, schedule: Schedule, slot: datetime, *, by_hand: bool = False) -> None:
    to = schedule.destination
    readers = [member.id for member in members_of(tx, to.target)] if to.kind == "group" else []
    for account_id in readers or [to.target if to.kind == "person" else schedule.owner_id]:
        queue_run(tx, schedule.id, account_id, slot, by_hand=by_hand)
