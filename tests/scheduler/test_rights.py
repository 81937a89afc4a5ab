"""A colleague's schedule, for a builder who calls with no chat sender."""

import pytest

from core.delivery.audiences import Audiences
from tests.program import Program
from tests.scheduling import approved


@pytest.fixture
def rate_limits():
    return False


async def test_it_is_reached_through_the_api_by_those_in_its_channel_which_is_asked_about_once(world, monkeypatch):
    await world.start(model=False)
    admin, builder = world.linked("admin"), world.linked("builder")
    channel = world.chat.add_channel("leads", [admin], private=True)
    for metric in ("revenue", "refunds"):
        _, schedule = await approved(world, admin, f"every day at 7 post {metric} last month here", channel)
    program = Program.of(world, "builder")
    assert (await program.act("run_schedule", schedule=schedule)).error == (404, "not_found")

    world.chat.join(channel, builder)
    asked, audience_of = [], Audiences.of
    monkeypatch.setattr(Audiences, "of", lambda self, place: asked.append(place) or audience_of(self, place))
    assert "2 schedules" in (await program.act("list_schedules")).json["text"]
    assert len(asked) == 1

    assert (await program.act("run_schedule", schedule=schedule)).error == (403, "forbidden")
    assert (await Program.of(world, "builder", "read").act("pause_schedule", schedule=schedule)).status == 403
    assert (await program.act("pause_schedule", schedule=schedule)).status == 200
