"""A pipeline and the log of its runs, as they are stored."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from core.access.policy import Footprint
from core.errors import Refusal
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import pipeline_logs, pipelines
from core.workspace.view import View
from scheduler.slots import Timing

_LOGS_KEPT = 100


@dataclass(frozen=True)
class Step:
    table: str
    sql: str
    """A whole CREATE OR REPLACE TABLE statement."""
    table_id: str = ""
    """The table that it was approved to replace. Another that later takes the name is not."""


@dataclass(frozen=True)
class Pipeline:
    id: str
    name: str
    owner_id: str
    steps: tuple[Step, ...]
    timing: Timing | None
    footprint: Footprint
    """Of its SQL: the tables that it names, and what a model had seen if one wrote it."""
    context: Footprint
    next_slot: datetime | None = None
    paused_because: str = ""

    @property
    def terms(self) -> "Pipeline":
        return replace(self, next_slot=None, paused_because="")

    @property
    def script(self) -> str:
        return "\n".join(f"{step.sql};" for step in self.steps)


@dataclass(frozen=True)
class StepLog:
    table: str
    rows: int | None
    """None if the step failed."""
    rows_before: int | None
    seconds: float


@dataclass(frozen=True)
class Log:
    at: datetime
    account_id: str
    steps: tuple[StepLog, ...]
    error: str = ""
    """It can quote data, so the log is for the person it ran as."""
    footprint: Footprint = frozenset()
    files: tuple[str, ...] = ()
    """The versions that it made."""


def save_pipeline(tx: Connection, pipeline: Pipeline) -> None:
    upsert(
        tx, pipelines, id=pipeline.id, owner_id=pipeline.owner_id, next_slot=pipeline.next_slot, about=dumps(pipeline)
    )


def find_pipelines(tx: Connection, *conditions: ColumnElement[bool]) -> list[Pipeline]:
    """Whoever goes on to change one holds the workspace lock."""
    return sorted(
        (loads(Pipeline, about) for about in tx.scalars(select(pipelines.c.about).where(*conditions))),
        key=lambda p: p.name,
    )


def open_to(tx: Connection, view: View) -> list[Pipeline]:
    """One's own first. Other builders' are there to be taken over, by those who may see what they read."""
    found = [p for p in find_pipelines(tx) if view.is_cleared(p.footprint) or p.owner_id == view.account.id]
    return sorted(found, key=lambda pipeline: pipeline.owner_id != view.account.id)


def named(tx: Connection, view: View, name: str) -> Pipeline | None:
    name = name.strip().lower()
    return next((pipeline for pipeline in open_to(tx, view) if name in (pipeline.name, pipeline.id)), None)


def owned(tx: Connection, view: View, name: str) -> Pipeline:
    if not (pipeline := named(tx, view, name)):
        raise Refusal(f"There is no pipeline named {name}.")
    if pipeline.owner_id != view.account.id and view.account.role != "admin":
        raise Refusal(f"It runs with its owner's access. To make it yours, say “take over pipeline {pipeline.name}”.")
    return pipeline


def add_log(tx: Connection, pipeline_id: str, log: Log) -> None:
    tx.execute(insert(pipeline_logs).values(pipeline_id=pipeline_id, about=dumps(log)))
    theirs = pipeline_logs.c.pipeline_id == pipeline_id
    oldest_kept = tx.scalar(
        select(pipeline_logs.c.number)
        .where(theirs)
        .order_by(pipeline_logs.c.number.desc())
        .offset(_LOGS_KEPT - 1)
        .limit(1)
    )
    tx.execute(delete(pipeline_logs).where(theirs, pipeline_logs.c.number < (oldest_kept or 0)))


def latest_logs(tx: Connection, pipeline_id: str, most: int) -> list[Log]:
    found = select(pipeline_logs.c.about).where(pipeline_logs.c.pipeline_id == pipeline_id)
    return [loads(Log, about) for about in tx.scalars(found.order_by(pipeline_logs.c.number.desc()).limit(most))]
