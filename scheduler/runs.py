"""One run: work the brief out as of its slot, send it, and learn whether it arrived."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from core.actions.action import Call
from core.actions.origin import SCHEDULED, Origin
from core.actions.runner import WENT_WRONG
from core.clock import Clock
from core.conversation.answer import keep
from core.delivery.receipts import Receipt
from core.errors import Refusal
from core.events import RunEnded, emit
from core.features.briefs.composer import Brief
from core.linking.links import reachable
from core.logs import tag
from core.missions.missions import start_mission
from core.missions.turns import Turn, end_turn, start_turn, turn_of_message
from core.settings import Settings
from core.store.columns import loads
from core.store.database import Database, after_commit
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.store.schema import runs
from core.workers import in_background
from core.workspace.view import Views
from scheduler import notices
from scheduler.dispatch import check_owner, dispatch
from scheduler.history import Run, State, find_runs, note_run
from scheduler.pinning import outdated, view_at
from scheduler.preparation import Preparation, answered
from scheduler.schedule import Schedule, find_schedule, save_schedule

log = logging.getLogger(__name__)

LATE_AFTER = timedelta(minutes=10)
UNDELIVERED_AFTER = timedelta(hours=1)

_MOST_ATTEMPTS = 4
_PATIENT_RUNS = 3


@dataclass(frozen=True)
class _Begun:
    run: Run
    schedule: Schedule
    call: Call
    turn: Turn
    last_run: datetime | None


class Runs:
    def __init__(self, db: Database, views: Views, preparation: Preparation, settings: Settings, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._preparation = preparation
        self._settings = settings
        self._clock = clock

    async def carry_out(self, job: Job) -> Commit | None:
        if not (begun := await self._db.write(self._begin, job.payload)):
            return None
        run, schedule = begun.run, begun.schedule
        tag(schedule=schedule.id, run=run.id, turn=begun.turn.id, account=run.account_id)
        late = [f"Late: this was due on {schedule.timing.written(run.slot)}."] if run.late else []
        try:
            if job.tries > _MOST_ATTEMPTS:
                raise Refusal("It was interrupted several times.")
            with in_background():
                brief = await self._preparation.brief(begun.call, begun.turn, schedule, late, begun.last_run)
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("A run failed")
            return partial(self._fail, begun=begun, why=str(error) if isinstance(error, Refusal) else WENT_WRONG)
        return partial(self._send, begun=begun, brief=brief)

    async def on_receipt(self, job: Job) -> Commit:
        return partial(_settle, receipt=loads(Receipt, job.payload))

    def give_up_waiting(self, tx: Connection) -> None:
        """Sending goes on, and a run that arrives after all is then marked so."""
        for run in find_runs(tx, runs.c.state == "sending", runs.c.sent_at < self._clock() - UNDELIVERED_AFTER):
            _settle(tx, Receipt(run.id, "it has not been accepted for an hour, and I am still trying"))

    def _begin(self, tx: Connection, run_id: str) -> _Begun | None:
        run = next(iter(find_runs(tx, runs.c.id == run_id)), None)
        if not run or not (schedule := find_schedule(tx, run.schedule_id, locking=True)):
            return None
        try:
            check_owner(self._views.of(tx, schedule.owner_id), schedule)
        except Refusal:
            notices.orphan(tx, schedule, "its owner is gone, or no longer has the right to it.")
            schedule = schedule.but(next_slot=None, orphaned=True)
        if schedule.orphaned or not (schedule.next_slot or run.by_hand):
            note_run(tx, run.id, state="skipped", note="It was paused.")
            return None
        try:
            view = self._views.of(tx, run.account_id)
            view.require_clearance(schedule.context)
        except Refusal:
            _end(tx, run, schedule, "undelivered", "the reader's account is disabled, or not cleared for it")
            return None
        now = self._clock()
        turn = turn_of_message(tx, run.id) or start_turn(
            tx, start_mission(tx, run.account_id, now), schedule.outline.title, now, run.id
        )
        run = replace(run, late=now - run.slot > LATE_AFTER and not run.by_hand, turn_id=turn.id)
        note_run(tx, run.id, late=run.late, turn_id=turn.id)
        earlier = find_runs(tx, runs.c.schedule_id == schedule.id, runs.c.slot < run.slot, ~runs.c.by_hand, most=1)
        call = Call(
            view_at(view, schedule, run.slot), Origin(SCHEDULED, operator=schedule.id), turn.mission_id, turn.id
        )
        return _Begun(
            run, schedule, replace(call, reads_only=not schedule.may_change), turn, earlier[0].slot if earlier else None
        )

    def _send(self, tx: Connection, begun: _Begun, brief: Brief | None) -> None:
        run, schedule = begun.run, begun.schedule
        keep(tx, answered(begun.turn, begun.call.view, brief), self._clock())
        if brief is None:
            return _end(tx, run, schedule, "quiet")
        try:
            dispatch(tx, self._settings, schedule, run, begun.call, brief)
        except Refusal as refusal:
            return _end(tx, run, schedule, "undelivered", str(refusal))
        note_run(tx, run.id, state="sending", sent_at=self._clock())
        return self._offer_new_definitions(tx, run, brief)

    def _offer_new_definitions(self, tx: Connection, run: Run, brief: Brief) -> None:
        schedule = find_schedule(tx, run.schedule_id, locking=True)
        current = self._views.snapshot(tx).workspace.rules.definitions
        if schedule and not schedule.told_of_definitions and outdated(schedule, current, brief.results):
            save_schedule(tx, schedule.but(told_of_definitions=True))
            accept = notices.button_for(schedule, "Review", "take_over_schedule")
            notices.tell(
                tx, schedule, "keeps to definitions that have since changed, until you accept the new ones.", (), accept
            )

    def _fail(self, tx: Connection, begun: _Begun, why: str) -> None:
        end_turn(tx, replace(begun.turn, status="failed"), self._clock())
        # An error can quote data, and a run for someone else read it with their access.
        own = begun.run.account_id == begun.schedule.owner_id
        _end(
            tx,
            begun.run,
            begun.schedule,
            "failed",
            why if own else "It could not be worked out with one reader's access.",
        )


def _settle(tx: Connection, receipt: Receipt) -> None:
    for run in find_runs(tx, runs.c.id == receipt.reference):
        if schedule := find_schedule(tx, run.schedule_id, locking=True):
            _end(tx, run, schedule, "undelivered" if receipt.failure else "delivered", receipt.failure or "")
            if receipt.place_is_gone and schedule.destination.kind == "channel":
                notices.pause(
                    tx, schedule, f"I can no longer post in {schedule.destination.name}. Invite me again, or edit it."
                )


def _end(tx: Connection, run: Run, schedule: Schedule, state: State, why: str = "") -> None:
    """The owner hears once of each slot that goes wrong. After several in a row, the schedule is paused.

    A query can be written to fail on certain data, so how it went with someone else's access is told only to admins.
    """
    is_borrowed = bool(run.turn_id) and run.account_id != schedule.owner_id
    borrowed = runs.c.turn_id.is_not(None) & (runs.c.account_id != schedule.owner_id)
    alike = (runs.c.schedule_id == schedule.id, borrowed if is_borrowed else ~borrowed)
    told = find_runs(tx, *alike, runs.c.slot == run.slot, runs.c.state.in_(("failed", "undelivered")), most=1)
    note_run(tx, run.id, state=state, note=why)
    after_commit(tx, partial(emit, RunEnded(state)))
    if state not in ("failed", "undelivered") or told:
        return
    if hearers := list(reachable(tx, roles=["admin"])) if is_borrowed else [schedule.owner_id]:
        what = "failed" if state == "failed" else f"did not reach {schedule.destination.name}"
        history = notices.button_for(schedule, "History", "show_schedule")
        said = f"{what} on {schedule.timing.written(run.slot)}: {why.rstrip('.')}."
        notices.tell(tx, schedule, said, hearers, history)
    latest = [] if is_borrowed else find_runs(tx, *alike, most=_PATIENT_RUNS)
    if len({each.slot for each in latest if each.state == "failed"}) == _PATIENT_RUNS:
        notices.pause(
            tx, find_schedule(tx, schedule.id, locking=True) or schedule, f"its last {_PATIENT_RUNS} runs failed."
        )
