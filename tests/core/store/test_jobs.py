import asyncio
import contextlib
from collections import defaultdict
from datetime import timedelta

import pytest
from sqlalchemy import select

from bots.serving import running
from core.clock import system_clock
from core.store import jobs, schema
from core.store.database import Database, notify
from core.store.dispatcher import Dispatcher, TryLater
from tests.fakes.chat import until

LEASE = timedelta(seconds=30)


def add(db, *keys):
    """A key's first letter is its lane."""
    with db.begin() as tx:
        jobs.enqueue_all(tx, [jobs.NewJob("work", key, "payload", lane=key[0]) for key in keys])


def claim(db, after=timedelta(0)):
    with db.begin() as tx:
        return jobs.claim(tx, "work", 10, system_clock() + after, LEASE)


def stored(db):
    with db.begin(writing=False) as tx:
        return tx.execute(select(schema.jobs).order_by(schema.jobs.c.id)).all()


def test_a_key_is_accepted_once_until_it_is_purged(db):
    add(db, "a1", "a1")
    (job,) = claim(db)
    with db.begin() as tx:
        jobs.finish(tx, job)
        jobs.purge(tx, system_clock())
    add(db, "a1")
    assert [row.payload for row in stored(db)] == [""]

    with db.begin() as tx:
        jobs.purge(tx, system_clock() + jobs.KEPT)
    add(db, "a1")
    assert len(claim(db)) == 1


def test_a_lane_gives_out_one_job_at_a_time(db):
    add(db, "a1", "a2", "b1")
    first = claim(db)
    assert [job.key for job in first] == ["a1", "b1"]
    assert claim(db) == []

    with db.begin() as tx:
        jobs.finish(tx, first[0])
    assert [job.key for job in claim(db)] == ["a2"]


def test_a_job_whose_lease_ran_out_is_taken_over_and_its_old_holder_is_fenced(db):
    add(db, "a1")
    (old,), (new,) = claim(db), claim(db, after=LEASE)

    with pytest.raises(jobs.LeaseLost), db.begin() as tx:
        jobs.finish(tx, old)
    with db.begin() as tx:
        jobs.finish(tx, new)
    assert stored(db)[0].finished_at


async def test_two_replicas_commit_each_job_once_and_in_order_despite_failures(db, database_url):
    keys = [f"{lane}{number}" for number in range(8) for lane in "abcde"]
    add(db, *keys)
    committed = defaultdict(list)

    async def handle(job):
        if job.attempts == 1 and job.key in ("a0", "c3"):
            raise TryLater("not yet", 0.001)
        return lambda _: committed[job.key[0]].append(job.key)

    with contextlib.closing(Database(database_url)) as other:
        async with running(*(Dispatcher(each, "work", handle, at_once=3).run() for each in (db, other))):
            await until(lambda: all(job.finished_at for job in stored(db)))

    assert committed == {lane: [key for key in keys if key[0] == lane] for lane in "abcde"}


async def test_a_long_job_keeps_its_lease_and_is_handed_back_at_shutdown(db):
    add(db, "a1")
    lease = timedelta(seconds=0.8)

    async with running(Dispatcher(db, "work", lambda _: asyncio.Event().wait(), at_once=1, lease=lease).run()):
        await until(lambda: stored(db)[0].attempts)
        first_lease = stored(db)[0].due_at
        await until(lambda: stored(db)[0].due_at > first_lease)

    assert [job.attempts for job in claim(db)] == [2]


def test_only_attempts_that_failed_or_died_are_tries_and_only_those_are_left_alone_after_an_outage(db):
    add(db, "a1", "b1")
    handed_back, _died = claim(db)
    add(db, "c1")
    with db.begin() as tx:
        jobs.postpone(tx, [handed_back], system_clock(), excused=True)
        carefully = jobs.claim(tx, "work", 10, system_clock() + LEASE, LEASE, taking_over=False)

    assert [(job.key, job.attempts, job.tries) for job in carefully] == [("a1", 2, 1), ("c1", 1, 1)]
    assert [(job.key, job.tries) for job in claim(db, after=LEASE)] == [("b1", 2)]


async def test_a_job_that_is_claimed_as_it_is_added_starts_only_if_that_write_commits(db):
    started = []

    async def handle(job):
        started.append(job.key)

    def add_and_fail(tx):
        jobs.enqueue(tx, "work", "lost", "payload")
        notify(tx, "written later")

    async with running(Dispatcher(db, "work", handle, at_once=1).run()):
        await asyncio.sleep(0)
        with db.joining("written later", lambda _: 1 / 0), pytest.raises(ZeroDivisionError):
            await db.write(add_and_fail)
        await db.write(jobs.enqueue, "work", "kept", "payload")
        await until(lambda: stored(db)[0].finished_at)

    assert (started, [(row.key, row.attempts) for row in stored(db)]) == (["kept"], [("kept", 1)])
