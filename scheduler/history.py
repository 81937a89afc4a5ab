"""The runs of a schedule. A slot has one run for each person that it runs as."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, select, update

from core.store.columns import new_id
from core.store.database import insert_new
from core.store.jobs import enqueue
from core.store.schema import runs

RUNS = "run"

State = Literal["queued", "sending", "delivered", "undelivered", "quiet", "failed", "skipped"]
"""Quiet: its condition did not hold. Skipped: it was paused first, or the reader has no access to it."""


@dataclass(frozen=True)
class Run:
    id: str
    schedule_id: str
    account_id: str
    slot: datetime
    by_hand: bool
    late: bool
    state: State
    note: str
    turn_id: str | None = None
    sent_at: datetime | None = None


def queue_run(tx: Connection, schedule_id: str, account_id: str, slot: datetime, *, by_hand: bool = False) -> None:
    run = Run(new_id("run"), schedule_id, account_id, slot, by_hand, False, "queued", "")
    if insert_new(tx, runs, **vars(run)):
        enqueue(tx, RUNS, run.id, run.id, lane=f"run {schedule_id} {account_id}")


def find_runs(tx: Connection, *conditions: ColumnElement[bool], most: int | None = None) -> list[Run]:
    """Newest first."""
    found = select(runs).where(*conditions).order_by(runs.c.slot.desc(), runs.c.id).limit(most)
    return [Run(**row) for row in tx.execute(found).mappings()]


def note_run(tx: Connection, run_id: str, **changes: object) -> None:
    tx.execute(update(runs).where(runs.c.id == run_id).values(changes))
