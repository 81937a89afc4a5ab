"""A correction becomes a proposal, and holds for everyone once a builder accepts it."""

import pytest

from core.errors import Refusal
from tests.company import WORKSPACE
from tests.fakes.model import call, together
from tests.fakes.slack import FakeSlack
from tests.fakes.teams import FakeTeams

NET = "metrics: {revenue: {sql: sum(gross - refund)}}"
DECEMBER = "SELECT sum(gross - refund) AS revenue FROM orders WHERE ordered_on BETWEEN '2026-12-01' AND '2026-12-31'"


async def correct(world, person):
    await world.ask(person, "revenue last month")
    world.model.will(together(call("run_sql", sql=DECEMBER, final=True), call("propose", yaml=NET, final=True)))
    async with world.watching(person) as new:
        await world.chat.say(person, "no, revenue means net of refunds")
    return new


@pytest.fixture
async def other_chat(platform):
    async with {"slack": FakeTeams, "teams": FakeSlack}[platform](rate_limits=False).running() as chat:
        yield chat


async def test_a_builders_correction_is_answered_and_sticks_on_the_other_platform_too(other_chat, world):
    builder, viewer, manager = map(world.linked, ("builder", "viewer", "manager"))
    card, answer = await correct(world, builder)
    assert "370,000" in answer.text
    assert "Verified" not in answer.text
    assert all(part in card.text for part in ("- sql: sum(gross)", "+ sql: sum(gross - refund)", "400,000", "370,000"))
    assert card.buttons.keys() == {"Accept", "Reject"}
    assert "400,000" in (await world.ask(viewer, "revenue last month")).text

    await world.press(builder, card, "Accept")
    await world.start(model=False)
    answer = await world.ask(viewer, "sales in December 2026")
    assert "370,000" in answer.text
    assert "Verified metric" in answer.text
    assert "110,000" in (await world.ask(manager, "revenue in December 2026")).text

    world.chat = other_chat
    await world.start(model=False)
    answer = await world.ask(world.linked("viewer"), "revenue in December 2026")
    assert "370,000" in answer.text
    assert "Verified metric" in answer.text
    with pytest.raises(Refusal, match=r"changed elsewhere: metrics\.revenue"):
        await world.apply(WORKSPACE)


async def test_a_viewers_correction_goes_to_a_builder_and_can_be_traced_and_undone(world):
    builder, viewer = world.linked("builder"), world.linked("viewer")
    async with world.watching(builder) as told:
        own_card, _ = await correct(world, viewer)
    assert own_card.buttons.keys() == {"Withdraw"}
    assert "400,000" in (await world.ask(builder, "revenue last month")).text

    async with world.watching(viewer) as news:
        await world.press(builder, told[0], "Accept")
    assert ["Approved by builder@example.com" in seen.text for seen in news] == [True]
    assert not (await world.ask(viewer, "history revenue")).buttons

    history = await world.ask(builder, "history sales")
    assert "Proposed by viewer@example.com. Accepted by builder@example.com, today at 10:00" in history.text
    assert "- sql: sum(gross)" in history.text
    await world.press(builder, history, "Undo")
    assert "400,000" in (await world.ask(viewer, "revenue last month")).text
    assert "Undone by builder@example.com" in (await world.ask(viewer, "history")).text
