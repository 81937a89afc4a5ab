"""Listing, pausing and running pipelines, their logs, and the watcher's report."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from core.access.policy import Footprint
from core.actions.action import Action, Arguments, Call, Command, Tool
from core.analysis.scope import Analysis, Scope
from core.clock import Clock
from core.errors import NotUnderstood, Refusal
from core.features.analyses.study import table_of
from core.missions.results import Provenance, Result, Words, save_result
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.semantic.answer_shape import AnswerShape
from core.store.columns import new_id
from core.store.database import Database, lock
from core.workspace.stored import WORKSPACE_LOCK
from core.workspace.view import View
from scheduler.pipelines.pipeline import Log, Pipeline, latest_logs, named, open_to, owned, save_pipeline
from scheduler.pipelines.proposing import NAME
from scheduler.pipelines.running import queue_build

_RUNS_SHOWN = 5
_OVERDUE = timedelta(hours=1)
_NONE_YET = "There are no pipelines. A builder makes one with “pipeline NAME every day at 6: CREATE TABLE my.t AS …”."


class Which(Arguments):
    name: str = ""


class Watching:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        showing = rf"pipelines|(?:why did (?:the )?)?pipeline (?!watcher$){NAME}(?: fail\??)?"
        tool = Tool(
            "A pipeline's steps, and its runs with their row counts and errors. With no name, all pipelines.",
            cues="pipeline|fail",
        )
        return [
            Action(
                "show_pipeline",
                Which,
                self.show,
                "builder",
                command=Command("pipelines", showing, "Pipelines and their runs", is_loose=True),
                tool=tool,
            ),
            Action(
                "run_pipeline",
                Which,
                self.run_now,
                "builder",
                "change",
                Command("", f"run pipeline {NAME}(?: now)?", ""),
            ),
            Action("pause_pipeline", Which, self.pause, "builder", "change", Command("", f"pause pipeline {NAME}", "")),
            Action(
                "resume_pipeline", Which, self.resume, "builder", "change", Command("", f"resume pipeline {NAME}", "")
            ),
            Action("watch_pipelines", Scope, self.watch, "builder"),
        ]

    async def show(self, call: Call, arguments: Which) -> Reply:
        view = call.view
        if not arguments.name:
            found = await self._db.read(_with_last_logs, view)
            facts = tuple(
                Fact(label=p.name, value=f"{_trouble(view, p, log) or 'Fine'} · {_next(p)}") for p, log in found
            )
            return Reply(text=f"{counted(len(found), 'pipeline')}:" if found else _NONE_YET, facts=facts)
        if not (pipeline := await self._db.read(named, view, arguments.name)):
            raise NotUnderstood(f"There is no pipeline named {arguments.name}.")
        logs = await self._db.read(latest_logs, pipeline.id, _RUNS_SHOWN)
        readable = [log for log in logs if _may_read(view, log)]
        failure = (
            logs[0].error if logs and logs[0] in readable else "Its owner can see why." * bool(logs and logs[0].error)
        )
        cleared = view.is_cleared(pipeline.footprint)
        return Reply(
            text=f"The last run of {pipeline.name} failed. {failure}"
            if failure
            else f"{pipeline.name}: {_next(pipeline)}.",
            code=pipeline.script if cleared else "",
            facts=tuple(Fact(label=view.when(log.at), value=_steps(log)) for log in readable),
            footprint=Footprint(pipeline.footprint if cleared else ()).union(*(log.footprint for log in readable)),
        )

    async def run_now(self, call: Call, arguments: Which) -> Reply:
        await self._db.write(lambda tx: queue_build(tx, owned(tx, call.view, arguments.name), self._clock()))
        return Reply(text=f"Running it now. “pipeline {arguments.name}” will show how it went.")

    async def pause(self, call: Call, arguments: Which) -> Reply:
        return await self._db.write(self._set_paused, call.view, arguments.name, f"{call.view.account.email} paused it")

    async def resume(self, call: Call, arguments: Which) -> Reply:
        return await self._db.write(self._set_paused, call.view, arguments.name, "")

    async def watch(self, call: Call, _scope: Scope) -> Result:
        view = call.view
        if not (found := await self._db.read(_with_last_logs, view)):
            raise Refusal(_NONE_YET)
        troubles = {p.name: trouble for p, log in found if (trouble := _trouble(view, p, log))}
        rows = [(p.name, troubles.get(p.name, "Fine"), view.when(log.at) if log else None) for p, log in found]
        attention = f"{len(troubles)} of {counted(len(found), 'pipeline')} need{'s' * (len(troubles) == 1)} attention."
        words = Words(
            attention if troubles else "Every pipeline is fine.",
            tuple(f"{n}: {t}." for n, t in troubles.items()),
            bool(troubles),
        )
        reads = frozenset().union(*(log.footprint for _, log in found if log and _may_read(view, log)))
        named_in = frozenset().union(*(p.footprint for p, _ in found if view.is_cleared(p.footprint)))
        result = Result(
            new_id("r"),
            view.account.id,
            call.turn_id,
            "-- Read from the pipelines' logs, not by a query",
            table_of(dict.fromkeys(("pipeline", "state", "last run"), "VARCHAR"), rows),
            AnswerShape("Pipelines"),
            Provenance.of(frozenset(), view.catalog),
            frozenset(),
            reads | named_in,
            as_table=True,
            words=words,
            analysis=Analysis(name="watch_pipelines"),
        )
        await self._db.write(save_result, result, self._clock())
        return result

    def _set_paused(self, tx: Connection, view: View, name: str, because: str) -> Reply:
        lock(tx, WORKSPACE_LOCK)
        pipeline = owned(tx, view, name)
        slot = pipeline.timing.next(self._clock())[0] if pipeline.timing and not because else None
        save_pipeline(tx, pipeline := replace(pipeline, next_slot=slot, paused_because=because))
        return Reply(text=f"{pipeline.name}: {_next(pipeline)}.")


def _with_last_logs(tx: Connection, view: View) -> list[tuple[Pipeline, Log | None]]:
    return [(pipeline, next(iter(latest_logs(tx, pipeline.id, 1)), None)) for pipeline in open_to(tx, view)]


def _may_read(view: View, log: Log) -> bool:
    return view.account.role == "admin" or (log.account_id == view.account.id and view.is_cleared(log.footprint))


def _trouble(view: View, pipeline: Pipeline, log: Log | None) -> str:
    if log and log.error:
        return "Its last run failed"
    if pipeline.paused_because:
        return "Paused"
    if pipeline.next_slot and pipeline.next_slot + _OVERDUE < view.calendar.now:
        return "Overdue"
    steps = log.steps if log and _may_read(view, log) else ()
    shrunk = [s for s in steps if s.rows is not None and s.rows_before and s.rows < s.rows_before / 2]
    return (
        f"{shrunk[0].table} fell from {shrunk[0].rows_before:,} to {counted(shrunk[0].rows or 0, 'row')}"
        if shrunk
        else ""
    )


def _next(pipeline: Pipeline) -> str:
    if pipeline.timing and pipeline.next_slot:
        return f"runs next on {pipeline.timing.written(pipeline.next_slot)}"
    return f"paused, as {pipeline.paused_because}" if pipeline.paused_because else "runs only when asked"


def _steps(log: Log) -> str:
    def told(table: str, rows: int | None, before: int | None, seconds: float) -> str:
        was = f" (was {before:,})" if before is not None else ""
        return f"{table} failed" if rows is None else f"{table} {counted(rows, 'row')}{was} in {seconds:.1f} s"

    return "; ".join(told(s.table, s.rows, s.rows_before, s.seconds) for s in log.steps) + (
        f". {log.error}" if log.error else ""
    )
