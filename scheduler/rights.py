"""Who may see and change a schedule."""

from sqlalchemy import Connection

from core.actions.action import Arguments, Call
from core.delivery.audiences import Audiences
from core.delivery.place import Place
from core.errors import Refusal
from core.store.database import Database
from core.workspace.view import View
from scheduler.schedule import Schedule, find_schedule, find_schedules

ID = r"(?P<schedule>sch_[0-9a-f]+)"


class OfSchedule(Arguments):
    schedule: str


def _is_theirs(view: View, schedule: Schedule) -> bool:
    return view.account.id in (schedule.owner_id, schedule.offered_to) or view.account.role == "admin"


def _may_edit(view: View, schedule: Schedule) -> bool:
    """Builders share the care of what goes to channels, and of what has lost its owner."""
    account = view.account
    shared = schedule.orphaned or schedule.destination.kind == "channel"
    # Its title can name the metrics of any part, and those are in no footprint.
    colleague = shared and account.has_role("builder") and all(part.is_open_to(view) for part in schedule.outline.parts)
    return (_is_theirs(view, schedule) or colleague) and view.is_cleared(schedule.footprint)


def editable(tx: Connection, view: View, schedule_id: str, *, locking: bool = False) -> Schedule:
    schedule = find_schedule(tx, schedule_id, locking=locking)
    if not schedule or not (_may_edit(view, schedule) or schedule.owner_id == view.account.id):
        raise _unknown(schedule_id)
    return schedule


def _unknown(schedule_id: str) -> Refusal:
    return Refusal(f"You have no schedule {schedule_id}.")


def owned(tx: Connection, view: View, schedule_id: str, *, locking: bool = False) -> Schedule:
    """For what uses the owner's access without their say-so."""
    schedule = editable(tx, view, schedule_id, locking=locking)
    if schedule.orphaned or not (view.account.id == schedule.owner_id or view.account.role == "admin"):
        raise Refusal(f"It runs with its owner's access. To run it with yours, say “take over {schedule.id}”.")
    return schedule


class Rights:
    """Adds what only the platform knows: a colleague's schedule is shared with those who are in its channel."""

    def __init__(self, db: Database, audiences: Audiences) -> None:
        self._db = db
        self._audiences = audiences

    async def one(self, call: Call, schedule_id: str) -> Schedule:
        schedule = await self._db.read(editable, call.view, schedule_id)
        if not await self._is_in_reach(call, schedule):
            raise _unknown(schedule_id)
        return schedule

    async def every(self, call: Call) -> list[Schedule]:
        found = [schedule for schedule in await self._db.read(find_schedules) if _may_edit(call.view, schedule)]
        return [schedule for schedule in found if await self._is_in_reach(call, schedule)]

    async def _is_in_reach(self, call: Call, schedule: Schedule) -> bool:
        if _is_theirs(call.view, schedule) or schedule.destination.kind != "channel":
            return True
        return call.origin.sender in (await self._audiences.of(Place.named(schedule.destination.target))).members
