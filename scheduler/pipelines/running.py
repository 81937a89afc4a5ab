"""Runs pipelines when they fall due. A run moves all of its tables or none, and its owner hears of a failure."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, update

from core.actions.action import Call
from core.actions.gate import check_action, check_way_in
from core.actions.origin import SCHEDULED, Origin
from core.actions.plan import Decision
from core.clock import Clock
from core.data.versions import GRACE
from core.errors import Refusal
from core.features.changes.effects import WriteTable
from core.linking.account import Account
from core.linking.departures import Departures
from core.rendering.reply import Button, Reply
from core.settings import Settings
from core.store import audit
from core.store.columns import dumps, loads
from core.store.database import Database, after_commit, lock
from core.store.dispatcher import Commit
from core.store.jobs import Job, enqueue
from core.store.schema import pipelines, versions
from core.workers import in_background
from core.workspace.stored import WORKSPACE_LOCK
from core.workspace.view import View, Views
from scheduler.notices import tell_people
from scheduler.pipelines.building import Build, Builder, land, table_of
from scheduler.pipelines.pipeline import Pipeline, add_log, find_pipelines, latest_logs, save_pipeline

BUILDS = "build"


def queue_build(tx: Connection, pipeline: Pipeline, slot: datetime) -> None:
    enqueue(
        tx, BUILDS, f"build {pipeline.id} {slot.isoformat()}", dumps([pipeline.id, slot]), lane=f"build {pipeline.id}"
    )


def claim_due(tx: Connection, now: datetime) -> None:
    lock(tx, WORKSPACE_LOCK)
    for pipeline in find_pipelines(tx, pipelines.c.next_slot <= now):
        assert pipeline.timing and pipeline.next_slot
        queue_build(tx, pipeline, pipeline.timing.latest(pipeline.next_slot, now))
        save_pipeline(tx, replace(pipeline, next_slot=pipeline.timing.next(now)[0]))


def pause_pipelines_of(tx: Connection, account: Account) -> list[str]:
    theirs = find_pipelines(tx, pipelines.c.owner_id == account.id)
    for pipeline in theirs:
        save_pipeline(tx, replace(pipeline, next_slot=None, paused_because="its owner's account is disabled"))
    return [f"Paused the pipeline {pipeline.name}" for pipeline in theirs]


class Builds:
    def __init__(
        self, db: Database, views: Views, builder: Builder, departures: Departures, settings: Settings, clock: Clock
    ) -> None:
        self._db = db
        self._views = views
        self._builder = builder
        self._departures = departures
        self._settings = settings
        self._clock = clock

    async def carry_out(self, job: Job) -> Commit | None:
        pipeline_id, slot = loads(tuple[str, datetime], job.payload)
        if not (found := await self._db.read(find_pipelines, pipelines.c.id == pipeline_id)):
            return None
        (pipeline,) = found
        try:
            view = await self._db.read(self._owner, pipeline)
        except Refusal:
            return partial(_pause, pipeline_id=pipeline.id)
        view = replace(view, calendar=replace(view.calendar, now=slot.astimezone(view.calendar.now.tzinfo)))
        with in_background():
            build = await self._builder.build(Call(view, Origin(SCHEDULED), context=pipeline.context), pipeline.steps)
        return partial(self._finish, pipeline=pipeline, build=build, email=view.account.email)

    def _owner(self, tx: Connection, pipeline: Pipeline) -> View:
        view = self._views.of(tx, pipeline.owner_id)
        check_way_in(view.account, view.options.policy, Origin(SCHEDULED))
        check_action(view.account, view.options.policy, "pipeline", "builder")
        return view

    def _finish(self, tx: Connection, pipeline: Pipeline, build: Build, email: str) -> None:
        lock(tx, WORKSPACE_LOCK)
        current = next(iter(find_pipelines(tx, pipelines.c.id == pipeline.id)), None)
        if not current or current.terms != pipeline.terms:  # deleted or edited meanwhile
            return after_commit(tx, partial(self._builder.discard, build.moves))
        log, last = build.log, latest_logs(tx, pipeline.id, 1)
        if not log.error:
            try:
                with tx.begin_nested():
                    self._land(tx, current, build, {file for earlier in last for file in earlier.files})
            except Refusal as refusal:
                log = replace(log, error=f"Putting the tables in place: {refusal}", files=())
                after_commit(tx, partial(self._builder.discard, build.moves))
        add_log(tx, pipeline.id, log)
        entry = audit.Entry(
            self._clock(), email, f"{SCHEDULED}:{pipeline.id}", "pipeline run", "failed" if log.error else "done"
        )
        audit.record(
            tx, replace(entry, account_id=pipeline.owner_id, sql=pipeline.script, footprint=dumps(log.footprint))
        )
        if log.error and not (last and last[0].error):
            _tell(tx, pipeline, f"The pipeline {pipeline.name} failed, so its tables keep their last good rows.")
        return None

    def _land(self, tx: Connection, pipeline: Pipeline, build: Build, own_files: set[str]) -> None:
        view, now = self._owner(tx, pipeline), self._clock()
        view.require_clearance(build.log.footprint)
        land(tx, Decision(pipeline.id, view, view, self._settings, now, self._departures), build.moves)
        steps = (
            replace(step, table_id=table_of(move).id) for step, move in zip(pipeline.steps, build.moves, strict=True)
        )
        save_pipeline(tx, replace(pipeline, steps=tuple(steps)))
        # Nobody undoes a run, so what the last one built need not be kept for a month.
        replaced = own_files & {move.before.file for move in build.moves if isinstance(move, WriteTable)}
        tx.execute(update(versions).where(versions.c.file.in_(replaced)).values(keep_until=now + GRACE))


def _pause(tx: Connection, pipeline_id: str) -> None:
    lock(tx, WORKSPACE_LOCK)
    for pipeline in find_pipelines(tx, pipelines.c.id == pipeline_id):
        save_pipeline(
            tx, replace(pipeline, next_slot=None, paused_because="its owner no longer has the right to run it")
        )
        _tell(tx, pipeline, f"The pipeline {pipeline.name} is paused, as its owner no longer has the right to run it.")


def _tell(tx: Connection, pipeline: Pipeline, text: str) -> None:
    why = Button(label="Show its log", action="show_pipeline", arguments={"name": pipeline.id})
    tell_people(tx, [pipeline.owner_id], Reply(text=text, buttons=(why,)))
