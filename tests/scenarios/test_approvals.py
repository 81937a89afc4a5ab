"""A change shows its effect first, waits for the right person, happens once, and survives a restart."""

import re
from datetime import timedelta

import pytest

from core.store import schema
from tests.fakes.model import call

DELETE = "DELETE FROM my.orders_clean WHERE status = 'CANCELED'"
UPDATE = "sql UPDATE my.orders_clean SET gross = gross + 1 WHERE id = 1"


@pytest.fixture
async def builder(world):
    person = world.linked("builder")
    made = await world.ask(person, "sql CREATE TABLE my.orders_clean AS FROM orders")
    assert "Went ahead by itself" in made.text
    return person


async def rows_left(world, person):
    return int(
        re.search(r"^(\d+)$", (await world.ask(person, "sql SELECT count(*) n FROM orders_clean")).text, re.M)[1]
    )


def now_reads(world, card):
    return next(seen for seen in world.chat.posted(card.conversation) if seen.id == card.id)


async def test_a_deletion_always_asks_and_only_the_asker_decides_once(world, builder):
    await world.apply("people: {other@example.com: {role: builder, groups: [staff]}}")
    viewer, other = world.linked("viewer"), world.linked("other")
    channel = world.chat.add_channel("data", [builder, viewer, other], private=True)
    await world.ask(builder, "autonomy change go ahead")
    world.model.will(call("change_data", sql=DELETE, final=True), "I cannot approve that.")

    neutral, card = await world.ask_in(channel, builder, "delete the cancelled orders from orders_clean")
    assert all(part in card.text for part in (DELETE, "orders_clean", "1 row", "Waiting for builder@example.com"))
    assert card.buttons.keys() == {"Approve", "Decline"}

    approval = re.search(r"ap_\w+", card.text)[0]
    for person in (viewer, other):
        assert "someone else" in (await world.press(person, card, "Approve", on=neutral)).text
        assert "not yours to decide" in (await world.ask(person, f"approve {approval}")).text
    await world.ask(builder, "the builder approved")
    assert await rows_left(world, builder) == 8

    async with world.watching(builder) as replies:
        for _ in range(2):
            await world.chat.click(builder, card, "Approve")
    assert ["settled already" in reply.text for reply in replies] == [True]
    assert await rows_left(world, builder) == 7
    assert "Approved by builder@example.com" in now_reads(world, card).text
    assert len(world.chat.posted(channel)) == 1

    await world.press(builder, now_reads(world, card), "Undo")
    assert await rows_left(world, builder) == 8
    assert (now_reads(world, card).buttons, "Undone by" in now_reads(world, card).text) == ({}, True)


async def test_declining_changes_nothing_and_leaves_no_staged_file(world, builder):
    files = set(world.settings.tables_dir.iterdir())
    card = await world.ask(builder, f"sql {DELETE}")
    await world.press(builder, card, "Decline")

    assert "Declined" in now_reads(world, card).text
    assert await rows_left(world, builder) == 8
    assert set(world.settings.tables_dir.iterdir()) == files


async def test_a_viewer_gets_a_refusal_and_no_card(world):
    viewer = world.linked("viewer")
    world.model.will(call("change_data", sql="CREATE TABLE t AS SELECT 1"), "I cannot do that.")

    for text in ("sql CREATE TABLE t AS SELECT 1", "make me a table"):
        assert "Approve" not in (await world.ask(viewer, text)).buttons
    assert "change_data" not in str(world.model.requests[0]["tools"])
    assert not world.rows(schema.approvals)


async def test_after_a_restart_the_stored_change_runs_and_the_mission_carries_on(world, builder):
    world.model.will(call("change_data", sql=DELETE), "They are gone.")
    card = await world.ask(builder, "delete the cancelled orders, then tell me")
    await world.start()
    world.now += timedelta(hours=1)

    pending = await world.ask(builder, "pending")
    copy = await world.press(builder, pending, next(iter(pending.buttons)))
    carried_on = await world.press(builder, card, "Approve")

    assert carried_on.text.startswith("They are gone.")
    assert "Approved by" in world.model.prompts[1]
    assert all("Approved by" in now_reads(world, each).text for each in (card, copy))
    assert await rows_left(world, builder) == 7
    assert "Nothing is waiting" in (await world.ask(builder, "pending")).text


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [("role", "needs the builder role"), ("time", "Expired"), ("grant", "no longer covers"), ("table", "Out of date")],
)
async def test_if_things_have_moved_on_nothing_runs_and_the_card_says_why(world, builder, meanwhile, why):
    card = await world.ask(builder, f"sql {DELETE}")
    if meanwhile == "role":
        await world.apply("people: {builder@example.com: {role: viewer, groups: [staff]}}")
    elif meanwhile == "grant":
        await world.apply("grants: []")
    elif meanwhile == "time":
        world.now += timedelta(hours=25)
    else:
        await world.press(builder, await world.ask(builder, UPDATE), "Approve")
    before = world.rows(schema.tables)
    await world.press(builder, card, "Approve")

    assert why in now_reads(world, card).text
    assert not now_reads(world, card).buttons
    assert world.rows(schema.tables) == before


async def test_a_card_that_nobody_presses_expires_by_itself(world, builder):
    card = await world.ask(builder, UPDATE)
    world.now += timedelta(hours=25)
    await world.sayso.upkeep.once()
    await world.settled()

    assert "Expired" in now_reads(world, card).text


async def test_go_ahead_is_suggested_once_and_obeys_the_ceiling(world, builder):
    offers = [await world.press(builder, await world.ask(builder, UPDATE), "Approve") for _ in range(4)]
    assert [offer is not None for offer in offers] == [False, False, True, False]

    await world.press(builder, offers[2], "Go ahead")
    world.model.will(
        call("change_data", sql=UPDATE.removeprefix("sql ")), call("run_sql", sql="FROM orders_clean"), "Done."
    )
    async with world.watching(builder) as new:
        await world.chat.say(builder, "add one more")
    assert "Went ahead by itself" in new[0].text
    assert "Went ahead by itself" in (await world.press(builder, new[1], "Steps")).text

    await world.apply("policy: {go_ahead: [create]}")
    assert "Approve" in (await world.ask(builder, UPDATE)).buttons
    assert "always ask" in (await world.ask(builder, "autonomy change go ahead")).text


async def test_undo_refuses_once_the_table_has_changed_again(world, builder):
    first = await world.ask(builder, UPDATE)
    await world.press(builder, first, "Approve")
    await world.press(builder, await world.ask(builder, f"sql {DELETE}"), "Approve")

    assert "changed" in (await world.press(builder, now_reads(world, first), "Undo")).text
    assert "Undone" in (await world.ask(builder, "undo")).text
    assert await rows_left(world, builder) == 8
