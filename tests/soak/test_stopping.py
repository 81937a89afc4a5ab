"""What is under way when Sayso is told to stop, or dies, ends once."""

import asyncio

import pytest

from bots.teams.platform import SENT_AGAIN
from core.conversation.answer import MOST_ATTEMPTS
from core.conversation.chat import Chat
from core.store import schema
from core.store.shift import RESTARTING
from tests.fakes.chat import until
from tests.fakes.model import call
from tests.program import Program
from tests.world import AT_ONCE

pytestmark = pytest.mark.services

INSERT = "INSERT INTO my.t VALUES (2)"


@pytest.fixture
def platform():
    return "slack"


def never(_request):
    return asyncio.Event().wait()


@pytest.mark.parametrize("platform", ["slack", "teams"])
async def test_what_is_under_way_is_answered_and_what_comes_later_is_kept(world):
    await world.start(SAYSO_GRACE_SECONDS="60")
    viewer, manager, shift = world.linked("viewer"), world.linked("manager"), world.sayso.db.shift
    go_on = asyncio.Event()

    async def slowly(_request):
        await go_on.wait()
        return "All is well."

    world.model.will(slowly, slowly)
    await world.chat.say(viewer, "how are we doing?")
    asking = asyncio.create_task(Program.of(world, "viewer").ask("how are we doing?"))
    await until(lambda: len(world.model.requests) == 2)
    stopping = asyncio.create_task(world.stop())
    await until(lambda: shift.draining)
    await world.chat.say(manager, "revenue last month")
    go_on.set()
    await stopping

    assert (await asking)["status"] == "answered"
    assert (["All is well." in seen.text for seen in world.chat.direct(viewer)], world.chat.direct(manager)) == (
        [True],
        [],
    )
    await world.start()
    await world.settled()
    assert ["120,000" in seen.text for seen in world.chat.direct(manager)] == [True]


async def test_callers_who_cannot_be_answered_in_time_are_told_so(world):
    await world.start(SAYSO_GRACE_SECONDS="0.1")
    program, shift = Program.of(world, "viewer"), world.sayso.db.shift
    world.model.will(never, "All is well.")
    asking = asyncio.create_task(program.post("/missions", text="how are we doing?"))
    await until(lambda: world.model.requests)
    querying = asyncio.create_task(program.act("run_sql", sql="SELECT sum(hash(range)) FROM range(100000000000)"))
    await until(lambda: len(shift._under_way) == 2)
    await world.start()
    await world.settled()

    (turn,) = world.rows(schema.turns)
    asked, queried = await asking, await querying
    assert (asked.status, turn.mission_id in asked.json["error"]["message"], turn.status) == (503, True, "answered")
    assert (queried.status, queried.json["error"]["message"]) == (503, RESTARTING)


async def test_a_rolling_restart_does_not_use_up_a_requests_attempts(world):
    viewer = world.linked("viewer")
    world.model.will(*[never] * (MOST_ATTEMPTS + 1), "All is well.")
    await world.chat.say(viewer, "how are we doing?")
    for attempt in range(MOST_ATTEMPTS + 1):
        await until(lambda earlier=attempt: len(world.model.requests) > earlier)
        await world.start()
    await world.settled()

    assert ["All is well." in seen.text for seen in world.chat.direct(viewer)] == [True]


@pytest.mark.parametrize("dial", ["go ahead", "ask me"])
@pytest.mark.parametrize("text", [f"sql {INSERT}", "add a row"])
async def test_a_turn_that_is_run_again_does_not_repeat_its_change(world, monkeypatch, dial, text):
    on_message, changed = Chat.on_message, asyncio.Event()

    async def die_before_committing(self, job):
        await on_message(self, job)
        changed.set()
        await asyncio.Event().wait()

    builder = world.linked("builder")
    await world.ask(builder, "sql CREATE TABLE t AS SELECT 1 AS a")
    await world.ask(builder, f"autonomy change {dial}")
    world.model.otherwise = lambda _: call("change_data", sql=INSERT, final=True)
    async with world.watching(builder) as cards:
        with monkeypatch.context() as patched:
            patched.setattr(Chat, "on_message", die_before_committing)
            await world.start()
            await world.chat.say(builder, text)
            await changed.wait()
        await world.start()

    assert [INSERT in card.text for card in cards] == [True]
    assert len(world.rows(schema.approvals)) == 2


@pytest.mark.parametrize("platform", ["teams"])
@pytest.mark.parametrize(("fault", "repeats"), [("lost", [False, True]), (429, [False])])
async def test_in_teams_a_post_that_may_be_a_repeat_says_so(world, fault, repeats):
    viewer = world.linked("viewer")
    world.chat.api.faults["post"] = [fault]
    await world.chat.say(viewer, "revenue last month")
    await world.settled()

    assert [SENT_AGAIN in seen.text for seen in world.chat.direct(viewer)] == repeats


async def test_in_slack_a_progress_line_whose_response_was_lost_is_still_replaced(world):
    await world.start(pace=AT_ONCE)
    viewer = world.linked("viewer")
    world.chat.faults["chat.postMessage"] = ["lost"]

    async def once_progress_shows(_request):
        await until(lambda: world.chat.direct(viewer))
        return "All is well."

    world.model.will(once_progress_shows)
    assert "All is well." in (await world.ask(viewer, "how are we doing?")).text
