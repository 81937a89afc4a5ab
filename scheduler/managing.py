"""Listing, pausing, resuming, running, handing over and deleting schedules, and their history."""

from typing import Any

from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call, Command
from core.actions.plan import Plan
from core.clock import Clock
from core.errors import Forbidden, NotFound
from core.features.results import steps_of
from core.linking.accounts import account_named
from core.rendering.formats import counted
from core.rendering.reply import Button, Fact, Menu, Reply
from core.settings import Settings
from core.store.database import Database
from core.store.schema import runs
from core.workspace.view import View
from scheduler import notices
from scheduler.history import Run, find_runs
from scheduler.notices import button_for
from scheduler.pinning import outdated
from scheduler.planning import SaveSchedule
from scheduler.publishing import PUBLISH, PUBLISHER, address_of
from scheduler.rights import ID, OfSchedule, Rights
from scheduler.schedule import Schedule, save_schedule
from scheduler.timetable import queue_runs

_LISTED = 40
_RUNS_LISTED = 10


class OfRun(OfSchedule):
    run: str


class HandOver(OfSchedule):
    email: str


class Managing:
    def __init__(self, db: Database, rights: Rights, settings: Settings, clock: Clock) -> None:
        self._rights = rights
        self._db = db
        self._settings = settings
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        def typed(pattern: str) -> Command:
            return Command("", pattern, "")

        return [
            Action(
                "list_schedules",
                Arguments,
                self.list_all,
                command=Command("schedules", "schedules", "Your schedules and their history"),
            ),
            Action("show_schedule", OfSchedule, self.show, command=typed(rf"(?:schedule |show |runs of )?{ID}")),
            Action("show_run", OfRun, self.show_run),
            Action("pause_schedule", OfSchedule, self.pause, kind="change", command=typed(f"pause {ID}")),
            Action("resume_schedule", OfSchedule, self.resume, kind="change", command=typed(f"resume {ID}")),
            Action("run_schedule", OfSchedule, self.run_now, kind="publish", command=typed(f"run {ID}(?: now)?")),
            Action(
                "hand_over_schedule",
                HandOver,
                self.hand_over,
                kind="change",
                command=typed(rf"hand (?:over )?{ID}(?: over)? to (?P<email>\S+)"),
            ),
            Action(
                "delete_schedule", OfSchedule, self.delete, kind="change", command=typed(f"delete (?:schedule )?{ID}")
            ),
        ]

    async def list_all(self, call: Call, _arguments: Arguments) -> Reply:
        theirs = await self._rights.every(call)
        if not theirs:
            return Reply(text="You have no schedules. Try “every Monday at 9 send me a weekly business review”.")
        listed = sorted(theirs, key=lambda schedule: schedule.owner_id != call.view.account.id)[:_LISTED]
        return Reply(
            text=f"{counted(len(theirs), 'schedule')}:",
            facts=tuple(Fact(label=s.outline.title, value=self._standing(s)) for s in listed),
            menus=(Menu(label="Open", options=tuple(button_for(s, s.outline.title, "show_schedule") for s in listed)),),
            footprint=frozenset().union(*(schedule.footprint for schedule in listed)),
        )

    async def show(self, call: Call, arguments: OfSchedule) -> Reply:
        view = call.view
        schedule = await self._rights.one(call, arguments.schedule)
        latest = await self._db.read(find_runs, runs.c.schedule_id == schedule.id, most=_RUNS_LISTED)
        labels = {"Pause": "pause_schedule"} if schedule.next_slot else {"Resume": "resume_schedule"}
        labels |= {"Run now": "run_schedule", "Delete": "delete_schedule"}
        if schedule.owner_id != view.account.id or schedule.orphaned:
            labels["Take over"] = "take_over_schedule"
        elif outdated(schedule, view.layer.definitions):
            labels["Accept new definitions"] = "take_over_schedule"
        if schedule.publication:
            labels["Unpublish"] = "unpublish_schedule"
        elif schedule.owner_id == view.account.id and view.account.has_role(PUBLISHER) and not schedule.orphaned:
            labels["Publish"] = PUBLISH
        steps = tuple(
            Button(
                label=schedule.timing.written(run.slot),
                action="show_run",
                arguments={"schedule": schedule.id, "run": run.id},
            )
            for run in latest
            if run.turn_id and _ran_as(view, run)
        )
        return Reply(
            text=f"“{schedule.outline.title}” goes to {schedule.destination.name}. {_state(schedule)}.",
            findings=self._published(schedule),
            facts=tuple(
                Fact(label=schedule.timing.written(run.slot), value=_outcome(view, schedule, run)) for run in latest
            ),
            footer=(
                schedule.timing.words,
                f"To change it: edit {schedule.id} every Tuesday at 8",
            ),
            buttons=tuple(button_for(schedule, label, action) for label, action in labels.items()),
            menus=(Menu(label="Steps of a run", options=steps),) if steps else (),
            footprint=schedule.footprint,
        )

    async def show_run(self, call: Call, arguments: OfRun) -> Reply:
        found = await self._db.read(find_runs, runs.c.id == arguments.run, runs.c.schedule_id == arguments.schedule)
        if not found or not _ran_as(call.view, found[0]):
            raise NotFound("I cannot find that run.")
        return await self._db.read(steps_of, call.view, found[0].turn_id or "")

    async def pause(self, call: Call, arguments: OfSchedule) -> Reply:
        def pause(tx: Connection, schedule: Schedule) -> None:
            save_schedule(tx, schedule.but(next_slot=None, paused_because=f"{call.view.account.email} paused it."))

        await self._rights.change(call, arguments.schedule, pause)
        return Reply(text=f"Paused. “resume {arguments.schedule}” starts it again.", exposure="anyone")

    async def resume(self, call: Call, arguments: OfSchedule) -> Reply:
        def resume(tx: Connection, schedule: Schedule) -> str:
            _require_owner(call.view, schedule)
            slot = schedule.next_slot or schedule.timing.next(self._clock())[0]
            save_schedule(tx, resumed := schedule.but(next_slot=slot, paused_because=""))
            return _state(resumed)

        return Reply(text=f"Resumed. {await self._rights.change(call, arguments.schedule, resume)}.", exposure="anyone")

    async def run_now(self, call: Call, arguments: OfSchedule) -> Reply:
        def queue(tx: Connection, schedule: Schedule) -> None:
            _require_owner(call.view, schedule)
            queue_runs(tx, schedule, self._clock(), by_hand=True)

        await self._rights.change(call, arguments.schedule, queue)
        return Reply(text="Running it now.", exposure="anyone")

    async def hand_over(self, call: Call, arguments: HandOver) -> Reply:
        def offer(tx: Connection, schedule: Schedule) -> None:
            if not _speaks_for_owner(call.view, schedule):
                raise Forbidden("Only its owner, or an admin, can hand a schedule over.")
            heir = account_named(tx, arguments.email)
            save_schedule(tx, schedule.but(offered_to=heir.id))
            offered = f"is offered to you by {call.view.account.email}. It would run with your access."
            notices.tell(tx, schedule, offered, [heir.id], button_for(schedule, "Take over", "take_over_schedule"))

        await self._rights.change(call, arguments.schedule, offer)
        return Reply(text=f"Offered to {arguments.email}. It stays as it is until they accept.")

    async def delete(self, call: Call, arguments: OfSchedule) -> Plan:
        schedule = await self._rights.one(call, arguments.schedule)
        title = f"“{schedule.outline.title}”" if call.view.is_cleared(schedule.footprint) else schedule.id
        callers = " It is published, and other agents will no longer find it." if schedule.publication else ""
        card = Reply(text=f"Delete the schedule {title}, and its history.{callers}")
        return Plan(SaveSchedule(before=schedule, after=None), card, "change", always_ask=True)

    def _standing(self, schedule: Schedule) -> str:
        return " · ".join(
            (f"To {schedule.destination.name}", _state(schedule), *self._published(schedule), schedule.id)
        )

    def _published(self, schedule: Schedule) -> tuple[str, ...]:
        if not schedule.publication:
            return ()
        return (f"Published to {schedule.publication.group} at {address_of(schedule, self._settings.public_url)}",)


def _speaks_for_owner(view: View, schedule: Schedule) -> bool:
    return view.account.id == schedule.owner_id or view.account.role == "admin"


def _require_owner(view: View, schedule: Schedule) -> None:
    """For what uses the owner's access without their say-so."""
    if schedule.orphaned or not _speaks_for_owner(view, schedule):
        raise Forbidden(f"It runs with its owner's access. To run it with yours, say “take over {schedule.id}”.")


def _state(schedule: Schedule) -> str:
    if schedule.next_slot:
        return f"Next on {schedule.timing.written(schedule.next_slot)}"
    return f"Paused: {schedule.paused_because.rstrip('.')}"


def _ran_as(view: View, run: Run) -> bool:
    return run.account_id == view.account.id or view.account.role == "admin"


def _outcome(view: View, schedule: Schedule, run: Run) -> str:
    state = "Nothing to report" if run.state == "quiet" else run.state.capitalize()
    note = run.note if _ran_as(view, run) or (run.state != "failed" and schedule.owner_id == view.account.id) else ""
    # Whether an alert fired, or a query failed, tells of the data that it read with someone else's access.
    is_telling = schedule.condition and run.state in ("quiet", "sending", "delivered")
    if (is_telling or (run.turn_id and run.account_id != schedule.owner_id)) and not _ran_as(view, run):
        state, note = "Ran", ""
    return " · ".join(filter(None, (state, "late" * run.late, "run by hand" * run.by_hand, note)))
