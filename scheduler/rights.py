"""Who may see and change a schedule."""

from sqlalchemy import Connection

from core.actions.action import Arguments
from core.errors import Refusal
from core.workspace.view import View
from scheduler.schedule import Schedule, find_schedule

ID = r"(?P<schedule>sch_[0-9a-f]+)"


class OfSchedule(Arguments):
    schedule: str


def may_edit(view: View, schedule: Schedule) -> bool:
    """Builders share the care of what goes to channels, and of what has lost its owner."""
    account = view.account
    shared = schedule.orphaned or schedule.destination.kind == "channel"
    theirs = account.id in (schedule.owner_id, schedule.offered_to) or account.role == "admin"
    # Its title can name the metrics of any part, and those are in no footprint.
    colleague = shared and account.has_role("builder") and all(part.is_open_to(view) for part in schedule.outline.parts)
    return (theirs or colleague) and view.is_cleared(schedule.footprint)


def editable(tx: Connection, view: View, schedule_id: str, *, locking: bool = False) -> Schedule:
    schedule = find_schedule(tx, schedule_id, locking=locking)
    if not schedule or not (may_edit(view, schedule) or schedule.owner_id == view.account.id):
        raise Refusal(f"You have no schedule {schedule_id}.")
    return schedule


def owned(tx: Connection, view: View, schedule_id: str, *, locking: bool = False) -> Schedule:
    """For what uses the owner's access without their say-so."""
    schedule = editable(tx, view, schedule_id, locking=locking)
    if schedule.orphaned or not (view.account.id == schedule.owner_id or view.account.role == "admin"):
        raise Refusal(f"It runs with its owner's access. To run it with yours, say “take over {schedule.id}”.")
    return schedule
