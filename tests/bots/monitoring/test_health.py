import asyncio
import contextlib
import os
import signal
import threading
import time
from dataclasses import dataclass

import pytest

from bots.monitoring import glance
from bots.monitoring.health import STUCK_SECONDS, Health
from core.events import Looped, WorkerReplaced, observed_by
from core.workers import Workers
from tests.fakes.chat import until

ALL = {"livez", "healthz", "readyz"}


@dataclass
class Socket:
    healthy: bool = True


class Watched:
    def __init__(self, db, workers):
        self.now, self.socket = 0, Socket()
        self.health = Health(db, workers, {"slack": self.socket}, lambda: self.now)

    async def passing(self, after=0, looping=True):
        self.now += after
        if looping:
            self.health.observe(Looped("message"))
        await self.health.check_database()
        await self.health.check_others()
        return {probe for probe in ALL if self.health.passes(probe)}

    async def until_ready(self):
        async with asyncio.timeout(90):
            while await self.passing() != ALL:
                await asyncio.sleep(0.01)
        return self


@pytest.fixture
async def watched(sayso, shared_workers):
    return await Watched(sayso.db, shared_workers).until_ready()


async def test_it_is_ready_once_slack_has_connected_and_stays_so_when_slack_goes(sayso, shared_workers):
    watched = Watched(sayso.db, shared_workers)
    watched.socket.healthy = False
    await until(shared_workers.tend)
    assert (await watched.passing(), watched.health.phase) == ({"livez"}, "starting")

    watched.socket.healthy = True
    assert await watched.passing() == ALL
    watched.socket.healthy = False
    assert await watched.passing(after=3600) == {"livez", "readyz"}


async def test_a_database_outage_asks_for_no_restart_though_the_loops_stand_still(watched, sayso, caplog):
    with sayso.db.begin() as tx:
        tx.exec_driver_sql("ALTER TABLE jobs RENAME TO away")
    assert await watched.passing(after=3600, looping=False) == {"livez", "healthz"}
    assert "The part database is down" in caplog.text

    with sayso.db.begin() as tx:
        tx.exec_driver_sql("ALTER TABLE away RENAME TO jobs")
    assert await watched.passing(looping=False) == ALL


async def test_a_hung_database_is_asked_only_once_until_that_read_counts_as_lost(watched, sayso, monkeypatch):
    back, begin, asked = threading.Event(), sayso.db.begin, []
    with monkeypatch.context() as hung:
        hung.setattr(glance, "PATIENCE_SECONDS", 0.01)
        hung.setattr(sayso.db, "begin", lambda **options: (asked.append(1), back.wait(60), begin(**options))[-1])
        assert [await watched.passing() for _ in range(3)] == [{"livez", "healthz"}] * 3
        await until(lambda: asked)

    monkeypatch.setattr(glance, "LOST_SECONDS", 0)
    try:
        assert (await watched.passing(), asked) == (ALL, [1])
    finally:
        back.set()


async def test_one_loop_that_stands_still_fails_every_probe_until_it_moves(watched):
    watched.health.observe(Looped("send"))
    assert await watched.passing(after=STUCK_SECONDS - 1) == ALL
    assert await watched.passing(after=1) == set()

    watched.health.observe(Looped("send"))
    assert await watched.passing() == ALL


async def test_a_draining_server_is_alive_but_not_ready(watched, sayso):
    await sayso.db.shift.end(0)

    assert (await watched.passing(), watched.health.phase) == ({"livez", "healthz"}, "draining")


async def test_a_busy_worker_is_well_and_those_that_cannot_warm_up_are_not(sayso, tmp_path):
    (needed := tmp_path / "needed").touch()
    replaced = []
    with contextlib.closing(Workers(1, 256, [needed.stat])) as workers, observed_by(replaced.append):
        watched = Watched(sayso.db, workers)
        assert not watched.health.passes("readyz")
        await watched.until_ready()
        pid = await workers.call(60, os.getpid)

        needed.unlink()
        os.kill(pid, signal.SIGKILL)
        await until(lambda: not workers.tend() and WorkerReplaced(None) in replaced)
        assert WorkerReplaced(-signal.SIGKILL) in replaced
        assert await watched.passing(after=1) == ALL
        assert await watched.passing(after=60) == {"livez", "healthz"}
        assert await watched.passing(after=STUCK_SECONDS) == set()

        needed.touch()
        await watched.until_ready()
        busy = asyncio.create_task(workers.call(60, time.sleep, 60))
        assert [await watched.passing(after=3600) for _ in range(2)] == [ALL, ALL]
        busy.cancel()
        await asyncio.wait([busy])
