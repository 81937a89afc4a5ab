import re

import pytest

from tests.fakes.model import call
from tests.typist import Typist

TENTS = "SELECT sum(gross - refund) AS net FROM orders WHERE product = 'Tent'"


@pytest.fixture
def platform():
    return "slack"


async def test_verifying_waits_for_a_builder_and_can_be_undone_or_removed(sayso):
    builder, viewer = Typist(sayso, "builder"), Typist(sayso, "viewer")
    for typist, offered in ((builder, True), (viewer, False)):
        await typist.says("revenue by region")
        assert any(button.action == "verify" for button in typist.answer.reply.all_buttons) == offered
    await viewer.says("verify")
    assert viewer.answer.turn.status == "failed"

    approval = await builder.gets("verify")
    assert "revenue by region" in await builder.says("verified")
    assert "already" in await builder.says(f"approve {await builder.asks_for('verify')}")
    await builder.says(f"undo {approval}")
    assert "No answer is verified" in await builder.says("verified")

    await builder.says("what about EMEA?")
    assert "stands by itself" in await builder.says("verify")
    await builder.gets("verify as How much did EMEA sell?")
    example = re.search(r"How much did EMEA sell\?.*(v_\w+)", await builder.says("verified"))[1]
    removal = await builder.gets(f"unverify {example}")
    assert example not in await builder.says("verified")
    await builder.says(f"undo {removal}")
    assert example in await builder.says("verified")


async def test_an_example_reaches_only_those_cleared_for_it(world):
    builder, viewer, manager = (world.linked(name) for name in ("builder", "viewer", "manager"))
    typist, admin = Typist(world.sayso, "builder"), Typist(world.sayso, "admin")
    await typist.says(f"sql {TENTS}")
    await typist.gets("verify as What did tents bring in?")
    await typist.says("revenue by product")
    await typist.gets("verify as What did products bring in?")
    await admin.says("payroll")
    await admin.gets("verify as What did staff bring in?")
    world.model.otherwise = "I have no data on that."

    def shown():
        return re.findall(r"Q: What did (\w+)", world.model.requests[-1]["messages"][-1]["content"])

    await world.ask(viewer, "how much do tents bring in?")
    assert shown() == ["tents", "products"]
    assert "Q: " not in world.model.requests[-1]["messages"][0]["content"]
    await world.ask(manager, "how much do tents bring in?")
    assert shown() == ["products"]
    await world.ask_in(world.chat.add_channel("general", [builder]), builder, "how much do tents bring in?")
    assert shown() == []
    await world.ask(viewer, "who is our newest customer?")
    assert shown() == []


async def test_builders_review_the_thumbs_down_that_they_are_cleared_for(world):
    builder, viewer, admin = (world.linked(name) for name in ("builder", "viewer", "admin"))
    world.model.will(call("run_sql", sql=TENTS, final=True))
    await world.press(viewer, await world.ask(viewer, "what did tents net?"), "👎")
    await world.press(viewer, await world.ask(viewer, "refunds"), "👍")
    await world.press(admin, await world.ask(admin, "payroll"), "👎")

    said = await Typist(world.sayso, "builder").says("feedback")
    assert all(part in said for part in ("what did tents net?", "225,000", TENTS))
    assert "payroll" not in said.lower()
    assert "refunds" not in said.lower()
    assert "payroll" in (await world.ask(admin, "feedback")).text
    assert "tents" in (await world.ask(builder, "feedback")).text
    assert "tents" not in (await world.ask(viewer, "feedback")).text
