"""The first start after a restore. The old server may have run until now, so nothing that fell due is caught up."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, func, select

from core.actions.approvals import Approvals
from core.backup.loose_ends import RESTORED, drop_jobs
from core.delivery.outbox import SENDS
from core.store.columns import new_id
from core.store.database import Database, insert_new, lock
from core.store.notes import drop_note, get_note
from core.store.schema import jobs, pipelines, runs, schedules
from core.workspace.stored import WORKSPACE_LOCK
from scheduler.history import Run
from scheduler.pipelines.pipeline import find_pipelines, save_pipeline
from scheduler.schedule import find_schedules, save_schedule

_MISSED = "It fell between a backup and its restore."


def resume_after_restore(db: Database, approvals: Approvals, now: datetime) -> None:
    with db.begin(writing=False) as tx:
        if not get_note(tx, RESTORED):
            return
    with db.begin() as tx:
        lock(tx, WORKSPACE_LOCK)
        if not get_note(tx, RESTORED):  # another replica came first
            return
        _pass_over_slots(tx, now)
        before = tx.scalar(select(func.max(jobs.c.id))) or 0
        approvals.expire(tx)
        drop_jobs(tx, jobs.c.kind == SENDS, jobs.c.id > before)
        drop_note(tx, RESTORED)


def _pass_over_slots(tx: Connection, now: datetime) -> None:
    for schedule in find_schedules(tx, schedules.c.next_slot <= now, locking=True):
        assert schedule.next_slot
        slot = schedule.timing.latest(schedule.next_slot, now)
        run = Run(new_id("run"), schedule.id, schedule.owner_id, slot, False, False, "skipped", _MISSED)
        insert_new(tx, runs, **vars(run))
        save_schedule(tx, schedule.but(next_slot=schedule.timing.next(now)[0]))
    for pipeline in find_pipelines(tx, pipelines.c.next_slot <= now):
        assert pipeline.timing
        save_pipeline(tx, replace(pipeline, next_slot=pipeline.timing.next(now)[0]))
