import asyncio
import signal
import sys
from datetime import datetime
from pathlib import Path

from sqlalchemy import update

from core.clock import system_clock
from core.store import schema
from tests.scheduling import approved, at, briefs_in

SLOT = "2027-01-11T09:00+01:00"


async def test_a_kill_in_the_middle_of_a_run_posts_the_brief_once(world):
    builder = world.linked("builder")
    leadership = world.chat.add_channel("leadership", [builder], private=True)
    await approved(world, builder, "every Monday at 9 post revenue last month here", leadership)
    await world.stop()

    command = (sys.executable, "-m", "tests.scheduler.doomed", SLOT)
    home = {"SAYSO_HOME": str(world.settings.home)}
    process = await asyncio.create_subprocess_exec(*command, cwd=Path(__file__).parents[2], env=home)
    assert await process.wait() == -signal.SIGKILL

    world.now = datetime.fromisoformat(SLOT)
    await world.start(model=False)
    (begun,) = world.rows(schema.runs)
    assert begun.turn_id
    assert not briefs_in(world, leadership)

    with world.sayso.db.begin() as tx:  # the dead process's lease runs out
        tx.execute(update(schema.jobs).values(due_at=system_clock()))
    await at(world, SLOT)

    assert ["400,000" in brief.text for brief in briefs_in(world, leadership)] == [True]
    assert [(run.state, run.turn_id) for run in world.rows(schema.runs)] == [("delivered", begun.turn_id)]
