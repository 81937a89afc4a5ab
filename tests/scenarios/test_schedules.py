"""The weekly review that posts itself, on a controlled clock."""

import re
from datetime import datetime

import pytest

from core.store import schema
from tests.company import FILES, WORKSPACE
from tests.fakes.model import call
from tests.scheduling import REVIEW, approved, at, briefs_in

JANUARY = "9,1,2027-01-04,EMEA,Tent,PAID,2500.00,0.00\n10,3,2027-01-10,AMER,Stove,PAID,1500.00,400.00\n"


@pytest.fixture
async def builder(world):
    (world.folder / "data" / "orders.csv").write_text(FILES["orders.csv"] + JANUARY)
    await world.apply(WORKSPACE)
    await world.start(model=False)
    return world.linked("builder")


async def test_the_weekly_review(world, builder):
    viewer = world.linked("viewer")
    leadership = world.chat.add_channel("leadership", [builder, viewer], private=True)
    card, _ = await approved(world, builder, REVIEW, leadership)
    for part in (
        "builder@example.com",
        "The owner's",
        "#leadership",
        "Europe/Berlin",
        "11 January",
        "18 January",
        "25 January",
    ):
        assert part in card.text
    assert card.image

    await at(world, "2027-01-11T08:59+01:00")
    assert not briefs_in(world, leadership)
    for _ in range(2):
        await at(world, "2027-01-11T09:00+01:00")
    (brief,) = briefs_in(world, leadership)
    for part in ("4 to 10 January", "28 December 2026 to 3 January", "€4,000"):
        assert part in brief.text
    assert not re.search(r"Late|Stale|\binf", brief.text + brief.alt)
    assert [seen for seen in world.chat.posted(leadership) if seen.thread == brief.id]

    world.chat.join(leadership, manager := world.linked("manager"))
    await world.start()
    world.model.will(call("query_metric", metrics=["revenue"], period="last week", final=True))
    thread, _ = await world.ask_in(leadership, manager, "and how did we do?", thread=brief.id)
    assert "€2,500" in thread.text
    assert "Weekly business review" in world.model.prompts[0]
    assert "4,000" not in world.model.prompts[0]


async def test_after_downtime_it_posts_once_marked_late_and_flags_stale_data(world, builder):
    leadership = world.chat.add_channel("leadership", [builder], private=True)
    await approved(world, builder, REVIEW, leadership)
    world.now = datetime.fromisoformat("2027-01-18T09:20+01:00")
    await world.start()
    world.model.otherwise = 401
    await at(world, "2027-01-18T09:20+01:00")

    (brief,) = briefs_in(world, leadership)
    for part in ("Late", "11 to 17 January", "latest row of orders is from 10 January", "ommentary"):
        assert part in brief.text


async def test_it_keeps_its_definitions_until_the_owner_accepts_new_ones(world, builder):
    _, schedule = await approved(world, builder, "every Monday at 9 send me revenue last week")
    await world.apply("metrics: {revenue: {table: orders, sql: sum(gross - refund), time: ordered_on}}")
    await at(world, "2027-01-11T09:00+01:00")
    brief, notice = world.chat.direct(builder)[-2:]
    assert "4,000" in brief.text

    await world.press(builder, await world.press(builder, notice, "Review"), "Approve")
    async with world.watching(builder) as new:
        await world.chat.say(builder, f"run {schedule} now")
    assert any("3,600" in seen.text for seen in new)


async def test_each_member_of_a_group_gets_their_own_figures(world, builder):
    await world.apply("people: {us@example.com: {groups: [regional], attributes: {regions: [AMER]}}}")
    emea, amer = world.linked("manager"), world.linked("us")
    await approved(world, builder, "send revenue last week to each member of regional every Monday at 9")
    await at(world, "2027-01-11T09:00+01:00")

    assert "2,500" in world.chat.direct(emea)[0].text
    assert "1,500" in world.chat.direct(amer)[0].text
    assert "4,000" not in str(world.chat.direct(emea) + world.chat.direct(amer))


async def test_an_alert_posts_only_when_its_condition_holds(world, builder):
    _, schedule = await approved(
        world, builder, "every day at 7 send me refunds yesterday if refund rate yesterday is above 5%"
    )
    async with world.watching(builder) as new:
        for day in (10, 11, 12):
            await at(world, f"2027-01-{day}T07:00+01:00")

    assert ["Alert" in seen.text and "400" in seen.text for seen in new] == [True]
    assert re.findall("Nothing to report|Delivered", (await world.ask(builder, schedule)).text) == [
        "Nothing to report",
        "Delivered",
        "Nothing to report",
    ]


async def test_the_audience_is_checked_when_it_is_made_and_at_every_run(world, builder):
    general, leadership = (
        world.chat.add_channel("general", [builder]),
        world.chat.add_channel("leads", [builder], private=True),
    )
    assert "Not everyone who reads #general" in (await world.ask_in(general, builder, REVIEW))[1].text

    await approved(world, builder, "every Monday at 9 post revenue last week here", leadership)
    world.chat.join(leadership, world.linked("manager"))
    await at(world, "2027-01-11T09:00+01:00")
    assert not briefs_in(world, leadership)
    assert [run.state for run in world.rows(schema.runs)] == ["undelivered"]
    assert any("did not reach #leads" in seen.text for seen in world.chat.direct(builder))


async def test_a_viewer_schedules_only_to_themselves(world, builder):
    viewer = world.linked("viewer")
    channel = world.chat.add_channel("leads", [viewer], private=True)

    assert "builder role" in (await world.ask_in(channel, viewer, REVIEW))[1].text
    _, schedule = await approved(world, viewer, "every Monday at 9 send me revenue last week")
    assert "no schedule" in (await world.ask(builder, f"run {schedule} now")).text


async def test_when_its_owner_leaves_it_pauses_until_someone_takes_it_over(world, builder):
    await world.apply("people: {heir@example.com: {role: builder, groups: [staff]}}")
    admin, heir = world.linked("admin"), world.linked("heir")
    leadership = world.chat.add_channel("leadership", [builder, heir], private=True)
    _, schedule = await approved(world, builder, "every Monday at 9 post revenue last week here", leadership)
    left = await world.apply("people: {builder@example.com: {role: builder, active: false}}")
    assert f"Paused the schedule {schedule}" in str(left.notes)
    await at(world, "2027-01-11T09:00+01:00")
    assert not briefs_in(world, leadership)
    assert "is paused" in world.chat.direct(admin)[0].text

    world.chat.leave(leadership, builder)
    card, _ = await approved(world, heir, f"take over {schedule}")
    assert "heir@example.com" in card.text
    await at(world, "2027-01-18T09:00+01:00")
    assert len(briefs_in(world, leadership)) == 1


async def test_a_builder_outside_its_channel_can_neither_see_nor_change_it(world, builder):
    await world.apply("people: {outside@example.com: {role: builder, groups: [staff]}}")
    outside = world.linked("outside")
    leadership = world.chat.add_channel("leadership", [builder], private=True)
    _, schedule = await approved(world, builder, "every Monday at 9 post revenue last week here", leadership)

    assert "You have no schedules" in (await world.ask(outside, "schedules")).text
    owners = ("resume {}", "run {} now", "hand over {} to outside@example.com")
    for command in ("{}", "pause {}", "delete {}", "take over {}", "edit {} every Tuesday at 8", *owners):
        assert "You have no schedule" in (await world.ask(outside, command.format(schedule))).text
    world.chat.join(leadership, outside)
    assert "leadership" in (await world.ask(outside, "schedules")).text


async def test_when_its_channel_is_gone_it_pauses_and_says_so(world, builder):
    leadership = world.chat.add_channel("leadership", [builder], private=True)
    await approved(world, builder, "every Monday at 9 post revenue last week here", leadership)
    world.chat.remove_sayso(leadership)
    await at(world, "2027-01-11T09:00+01:00")

    assert "is paused" in str([seen.text for seen in world.chat.direct(builder)])
    assert world.rows(schema.schedules)[0].next_slot is None


async def test_pause_resume_edit_history_and_delete(world, builder):
    await world.ask(builder, "sql select sum(gross) gross from orders where ordered_on = current_date - 1")
    _, schedule = await approved(world, builder, "every Monday at 9 send me this")
    await world.ask(builder, f"pause {schedule}")
    await at(world, "2027-01-11T08:00+01:00")
    assert "Paused" in (await world.ask(builder, "schedules")).text

    await world.ask(builder, f"resume {schedule}")
    await approved(world, builder, f"edit {schedule} every day at 23:30")
    await at(world, "2027-01-12T02:00+01:00")
    assert any("1,500" in seen.text for seen in world.chat.direct(builder))

    shown = await world.ask(builder, schedule)
    assert "current_date" in (await world.press(builder, shown, "Monday 11 January 2027, 23:30")).text
    await world.press(builder, await world.press(builder, shown, "Delete"), "Approve")
    assert not world.rows(schema.schedules)


async def test_a_run_that_investigates_afresh_can_only_read(world, builder):
    await world.start()
    world.model.will(
        call("schedule", when="every Monday at 9", what="unlink", to="me", afresh=True, final=True),
        call("change_data", sql="CREATE TABLE t AS SELECT 1"),
        call("query_metric", metrics=["revenue"], period="last week"),
        "A quiet week, at €4,000.",
    )
    await approved(world, builder, "look into things for me on Mondays")
    await at(world, "2027-01-11T09:00+01:00")

    assert any("A quiet week" in seen.text for seen in world.chat.direct(builder))
    assert "change_data" not in str(world.model.requests[1]["tools"])
    assert len(world.rows(schema.tables)) == len(FILES)
