"""The job queue: rows with leases. Jobs that share a lane run one at a time, in the order they were added."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Boolean, Connection, bindparam, delete, exists, or_, select, tuple_, update

from core.clock import system_clock
from core.store.database import insert_missing, lock, notify
from core.store.schema import jobs

KEPT = timedelta(days=7)
"""How long a finished job's key goes on refusing repeats. Platforms redeliver for a day at most."""


class LeaseLost(Exception):
    """Another process has taken the job over, so nothing of this attempt may be committed."""


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    key: str
    payload: str
    attempts: int
    """Counts this attempt. It also fences: only the latest claim can finish the job."""
    created_at: datetime
    excused: int = 0
    """Earlier attempts that were handed back at a shutdown, or told to try later."""

    @property
    def tries(self) -> int:
        """This attempt, and those that failed or died."""
        return self.attempts - self.excused


@dataclass(frozen=True)
class NewJob:
    kind: str
    key: str
    payload: str
    lane: str | None = None


def enqueue(tx: Connection, kind: str, key: str, payload: str, lane: str | None = None) -> None:
    enqueue_all(tx, [NewJob(kind, key, payload, lane)])


def enqueue_all(tx: Connection, new: Sequence[NewJob]) -> None:
    """A job whose key was added before is dropped."""
    for lane in sorted({job.lane for job in new if job.lane}):
        lock(tx, lane)  # so that within a lane, ids are committed in order
    now = system_clock()
    insert_missing(tx, jobs, [vars(job) | {"attempts": 0, "created_at": now, "due_at": now} for job in new])
    for job in new:
        notify(tx, job.kind)


_open, _earlier = jobs.alias("open"), jobs.alias("earlier")
_READY = (
    select(_open.c.id)
    .where(
        _open.c.finished_at.is_(None),
        _open.c.kind == bindparam("of_kind"),
        _open.c.due_at <= bindparam("now"),
        or_(_open.c.attempts == _open.c.excused, bindparam("taking_over", type_=Boolean)),
        ~exists().where(_earlier.c.lane == _open.c.lane, _earlier.c.finished_at.is_(None), _earlier.c.id < _open.c.id),
    )
    .order_by(_open.c.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True, of=_open)
)
_LEASE = (
    update(jobs)
    .where(jobs.c.id.in_(bindparam("ids", expanding=True)))
    .values(due_at=bindparam("until"), attempts=jobs.c.attempts + 1)
    .returning(jobs.c.id, jobs.c.kind, jobs.c.key, jobs.c.payload, jobs.c.attempts, jobs.c.created_at, jobs.c.excused)
)
_UPDATE_HELD = update(jobs).where(
    jobs.c.id == bindparam("job"), jobs.c.attempts == bindparam("fence"), jobs.c.finished_at.is_(None)
)


def claim(
    tx: Connection, kind: str, most: int, now: datetime, lease: timedelta, *, taking_over: bool = True
) -> list[Job]:
    """Lease jobs. A lease is only a later due time, so a dead process's jobs fall due again by themselves.

    Unless `taking_over`, jobs that another process may still be running are left alone.
    """
    ids = tx.scalars(_READY, {"of_kind": kind, "now": now, "most": most, "taking_over": taking_over}).all()
    leased = tx.execute(_LEASE, {"ids": ids, "until": now + lease}) if ids else ()
    return sorted((Job(*row) for row in leased), key=lambda job: job.id)


def postpone(tx: Connection, held: Collection[Job], until: datetime, *, excused: bool = False) -> None:
    """Renew leases, hand jobs back, or put off the next attempt: all three move the due time."""
    fences = [(job.id, job.attempts) for job in held]
    ours = update(jobs).where(tuple_(jobs.c.id, jobs.c.attempts).in_(fences))
    tx.execute(ours.values(due_at=until, excused=jobs.c.excused + int(excused)))


def finish(tx: Connection, job: Job, error: str | None = None) -> None:
    """The payload is dropped, as it may hold data or a code. The key stays."""
    done = {"job": job.id, "fence": job.attempts, "finished_at": system_clock(), "payload": "", "error": error}
    if not tx.execute(_UPDATE_HELD, done).rowcount:
        raise LeaseLost
    notify(tx, job.kind)


def purge(tx: Connection, now: datetime) -> None:
    tx.execute(delete(jobs).where(jobs.c.finished_at < now - KEPT))
