"""Each setting of the agent policy, from the admin's command to its effect."""

import os
from datetime import timedelta

import pytest

from bots.cli.local import call_as
from bots.cli.output import print_answer
from core.clock import system_clock
from core.errors import Refusal
from core.store import schema
from core.store.notes import put_note
from tests.company import NOW
from tests.typist import Typist
from tests.world import apply_text

PRICES = "sql select sum(list_price) from products"


@pytest.fixture
def admin(world):
    return Typist(world.sayso, "admin")


async def test_who_and_ways(world, admin):
    viewer, manager = world.linked("viewer"), world.linked("manager")
    await admin.gets("policy set who regional")
    assert "not opened Sayso to you" in (await world.ask(viewer, "anything at all?")).text
    assert "490" in (await world.ask(manager, PRICES)).text

    await admin.gets("policy set ways slack, cli")
    posted, direct = await world.ask_in(world.chat.add_channel("general", [manager]), manager, PRICES)
    assert "in channels" in direct.text
    assert "490" not in posted.text + direct.text
    assert "lock you out of slack" in (await world.ask(world.linked("admin"), "policy set ways teams")).text
    await admin.gets("policy set ways cli")
    assert "through slack" in (await world.ask(manager, PRICES)).text


async def test_tools_off_the_ceiling_and_share(world, admin):
    builder = world.linked("builder")
    await admin.gets("policy set go_ahead none")
    assert "Approve" in (await world.ask(builder, "sql CREATE TABLE my.copy AS FROM products")).buttons

    await admin.gets("policy set share off")
    _, direct = await world.ask_in(world.chat.add_channel("general", [builder]), builder, "revenue")
    assert "Show SQL" in direct.buttons
    assert "Share" not in direct.buttons

    await admin.gets("policy set tools_off run_sql")
    world.model.will("Nothing.")
    await world.ask(builder, "what is new?")
    assert "run_sql" not in [tool["function"]["name"] for tool in world.model.requests[0]["tools"]]
    assert "switched run_sql off" in (await world.ask(builder, PRICES)).text


@pytest.mark.parametrize("policy", ["who: [sales]", "tools_off: [sql]", "tools_off: [show_policy]"])
async def test_the_file_is_checked_alike(sayso, company, policy):
    with pytest.raises(Refusal, match=r"line 1, at policy\."):
        await apply_text(sayso, company, f"policy: {{{policy}}}")


async def test_a_purge_leaves_no_byte_of_an_old_mission_but_the_audit(world, admin):
    world.now = max(NOW, system_clock())
    await admin.gets("policy set keep_missions_days 30")
    builder, terminal = world.linked("builder"), Typist(world.sayso, "builder")
    # The SQL stays in the audit, so the marker is only ever in what the SQL gives.
    marker, select = b"QUAGGAQUAGGA", "SELECT repeat('QUAGGA', 2) || id AS animal, gross FROM orders"
    await world.ask_in(world.chat.add_channel("general", [builder]), builder, f"sql {select}")
    world.model.will("QUAGGAQUAGGA is no table.")
    await world.ask(builder, "what about QUAGGAQUAGGA?")
    await world.ask(builder, "autonomy create ask me")
    await world.press(builder, await world.ask(builder, f"sql CREATE TABLE my.zoo AS {select}"), "Decline")
    await terminal.says(f"sql {select}")
    await terminal.says("csv")
    told = await world.sayso.service.answer(
        call_as(world.sayso, "builder@example.com"), terminal.answer.turn.id, full=True
    )
    print_answer(told.model_dump(), world.settings.saved_dir, as_json=False)
    os.utime(next(world.settings.saved_dir.iterdir()), (world.now.timestamp(),) * 2)
    await world.sayso.db.write(put_note, "a file on offer", marker, world.now + timedelta(days=1))

    def holding():
        return {path.name for path in world.settings.home.rglob("*") if path.is_file() and marker in path.read_bytes()}

    assert all(world.rows(table) for table in (schema.held_replies, schema.cards, schema.card_copies, schema.buttons))
    world.now += timedelta(days=29)
    await world.ask(builder, PRICES)
    await world.sayso.upkeep.once()
    assert len(holding()) > 1
    audit = world.rows(schema.audit)

    world.now += timedelta(days=2)
    await world.sayso.upkeep.once()
    assert holding() == set()
    assert world.rows(schema.audit) == audit
    assert [turn.text for turn in world.rows(schema.turns)] == [PRICES]
    assert "price" in str((await world.ask(builder, "csv")).files)
