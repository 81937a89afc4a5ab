"""Approvals under racing processes and kill -9. SAYSO_TEST_KILLS sets how many kills; 100 is the full run."""

import asyncio
import contextlib
import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from sqlalchemy import select

from bots.cli.local import call_as
from bots.server import open_sayso
from core.actions.action import Request
from core.settings import Settings
from core.store import schema
from tests.company import WORKSPACE
from tests.world import apply_text

ROOT = Path(__file__).resolve().parents[3]
KILLS = int(os.environ.get("SAYSO_TEST_KILLS", 6))


@dataclass
class Counter:
    """A table of one number, to which each change adds one."""

    sayso: object
    environment: dict

    async def run(self, sql):
        return await self.sayso.runner.run(call_as(self.sayso, "builder@example.com"), Request("run_sql", {"sql": sql}))

    async def stage(self):
        return (await self.run("UPDATE counter SET n = n + 1")).approval_id

    async def value(self):
        return (await self.run("FROM counter")).rows.rows[0][0]

    def recorded(self):
        with self.sayso.db.begin(writing=False) as tx:
            states = tx.scalars(select(schema.approvals.c.state).order_by(schema.approvals.c.number)).all()
            return states[1:], tx.scalars(select(schema.audit.c.action)).all().count("approval given")

    @contextlib.contextmanager
    def approver(self):
        command = [sys.executable, "-m", "tests.approver"]
        with subprocess.Popen(
            command, cwd=ROOT, env=self.environment, stdin=-1, stdout=-1, text=True, bufsize=1
        ) as process:
            yield process


@pytest.fixture
async def counter(company, database_url, shared_workers):
    variables = {"SAYSO_HOME": str(company / "home"), "SAYSO_DATABASE_URL": database_url}
    with open_sayso(Settings.read(variables), shared_workers) as sayso:
        await apply_text(sayso, company, WORKSPACE)
        counter = Counter(sayso, os.environ | variables)
        await counter.run("CREATE TABLE counter AS SELECT 0 AS n")
        yield counter


async def test_twenty_clicks_from_four_processes_apply_a_change_once(counter):
    approval = await counter.stage()
    with counter.approver() as process:
        assert process.stdout.readline() == "ready\n"
        process.stdin.write(f"{approval} 4 5 0\n")
        landed = map(int, process.stdout.readline().split())

    assert sorted(landed) == [0, 0, 0, 1]
    assert (await counter.value(), counter.recorded()) == (1, (["given"], 1))


async def test_a_kill_leaves_a_change_whole_and_recorded_or_absent_and_pending(counter):
    rng, approval, outcomes = random.Random(0), await counter.stage(), set()
    with counter.approver() as process:
        process.stdout.readline()
        for kill in range(KILLS):
            # The last point is just after the commit, so that both outcomes are met however few kills there are.
            process.stdin.write(f"{approval} 1 1 {-1 if kill == KILLS - 1 else rng.randint(1, 30)}\n")
            await asyncio.to_thread(process.stdout.readline)
            states, audited = counter.recorded()
            assert await counter.value() == states.count("given") == audited
            assert set(states[:-1]) <= {"given"}
            outcomes.add(states[-1])
            approval = await counter.stage() if states[-1] == "given" else approval

    assert outcomes == {"given", "waiting"}
