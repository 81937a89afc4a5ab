"""What the state database says is waiting or stale. Every replica reports the same."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, case, func, select

from core.clock import Clock, system_clock
from core.features.sources.checks import last_check
from core.store.schema import jobs, schedules
from core.workspace.rules import Workspace
from core.workspace.view import Views


@dataclass(frozen=True)
class Queue:
    open: int = 0
    due: int = 0
    """Neither running nor waiting for a retry."""
    oldest_open_seconds: float = 0
    oldest_due_seconds: float = 0


@dataclass(frozen=True)
class Backlog:
    queues: dict[str, Queue]
    schedule_overdue_seconds: float
    failing_seconds: list[float]
    """For each source whose refresh is failing."""
    age_seconds: list[float]
    """For each copied source that is meant to be refreshed, since it last brought new data."""


def read_backlog(tx: Connection, views: Views, clock: Clock) -> Backlog:
    now, workspace = clock(), views.snapshot(tx).workspace
    return Backlog(
        _queues(tx, system_clock()),
        _since(tx.scalar(select(func.min(schedules.c.next_slot))), now),
        [_since(since, now) for name in workspace.rules.sources if (since := _failing_since(tx, workspace, name))],
        [
            _since(max((table.loaded_at for table in workspace.tables_of(name).values()), default=None), now)
            for name, source in workspace.rules.sources.items()
            if not source.live and source.refresh != "never"
        ],
    )


def _queues(tx: Connection, now: datetime) -> dict[str, Queue]:
    due_at = case((jobs.c.due_at <= now, jobs.c.due_at))
    columns = (jobs.c.kind, func.count(), func.count(due_at), func.min(jobs.c.created_at), func.min(due_at))
    rows = tx.execute(select(*columns).where(jobs.c.finished_at.is_(None)).group_by(jobs.c.kind))
    return {kind: Queue(count, due, _since(made, now), _since(fell, now)) for kind, count, due, made, fell in rows}


def _failing_since(tx: Connection, workspace: Workspace, name: str) -> datetime | None:
    trouble = workspace.rules.troubles.get(name)
    return trouble.since if trouble else last_check(tx, name).failing_since


def _since(moment: datetime | None, now: datetime) -> float:
    return max((now - moment).total_seconds(), 0) if moment else 0
