"""Who may see and change a schedule. To anyone else it does not exist."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy import Connection

from core.actions.action import Arguments, Call
from core.delivery.audiences import Audiences
from core.delivery.place import Place
from core.errors import NotFound
from core.store.database import Database
from core.workspace.view import View
from scheduler.destinations import is_among
from scheduler.schedule import Schedule, find_schedule, find_schedules

T = TypeVar("T")

ID = r"(?P<schedule>sch_[0-9a-f]+)"


class OfSchedule(Arguments):
    schedule: str


class _Unknown(NotFound):
    def __init__(self, schedule_id: str, unless_in: str | None = None) -> None:
        super().__init__(f"You have no schedule {schedule_id}.")
        self.unless_in = unless_in


def _is_theirs(view: View, schedule: Schedule) -> bool:
    return view.account.id in (schedule.owner_id, schedule.offered_to) or view.account.role == "admin"


def _may_edit(view: View, schedule: Schedule) -> bool:
    """Builders share the care of what goes to channels, and of what has lost its owner."""
    account = view.account
    shared = schedule.orphaned or schedule.destination.kind == "channel"
    # Its title can name the metrics of any part, and those are in no footprint.
    colleague = shared and account.has_role("builder") and all(part.is_open_to(view) for part in schedule.outline.parts)
    return (_is_theirs(view, schedule) or colleague) and view.is_cleared(schedule.footprint)


def _channel_to_be_in(view: View, schedule: Schedule) -> str | None:
    """A colleague's schedule is shared only with those who are in its channel."""
    to = schedule.destination
    return to.target if to.kind == "channel" and not _is_theirs(view, schedule) else None


class Rights:
    def __init__(self, db: Database, audiences: Audiences) -> None:
        self._db = db
        self._audiences = audiences

    async def every(self, call: Call) -> list[Schedule]:
        view = call.view
        found = [schedule for schedule in await self._db.read(find_schedules) if _may_edit(view, schedule)]
        channels = {channel for schedule in found if (channel := _channel_to_be_in(view, schedule))}
        is_in = dict(zip(channels, await asyncio.gather(*(self._is_in(view, each) for each in channels)), strict=True))
        return [each for each in found if not (channel := _channel_to_be_in(view, each)) or is_in[channel]]

    async def one(self, call: Call, schedule_id: str) -> Schedule:
        return await self._reach(call.view, lambda joined: self._db.read(_find, call.view, schedule_id, joined))

    async def change(self, call: Call, schedule_id: str, work: Callable[[Connection, Schedule], T]) -> T:
        """Does the work in the transaction that finds and locks the schedule."""

        def locked(tx: Connection, joined: str | None) -> T:
            return work(tx, _find(tx, call.view, schedule_id, joined, locking=True))

        return await self._reach(call.view, lambda joined: self._db.write(locked, joined))

    async def _reach(self, view: View, attempt: Callable[[str | None], Awaitable[T]]) -> T:
        """Only the platform knows who is in a channel, and no transaction is held open while it is asked."""
        try:
            return await attempt(None)
        except _Unknown as unknown:
            if unknown.unless_in and await self._is_in(view, unknown.unless_in):
                return await attempt(unknown.unless_in)
            raise

    async def _is_in(self, view: View, channel: str) -> bool:
        return await self._db.read(is_among, view.account, await self._audiences.of(Place.named(channel)))


def _find(tx: Connection, view: View, schedule_id: str, joined: str | None, *, locking: bool = False) -> Schedule:
    schedule = find_schedule(tx, schedule_id, locking=locking)
    if not schedule or not (_may_edit(view, schedule) or schedule.owner_id == view.account.id):
        raise _Unknown(schedule_id)
    if (channel := _channel_to_be_in(view, schedule)) not in (None, joined):
        raise _Unknown(schedule_id, unless_in=channel)
    return schedule
