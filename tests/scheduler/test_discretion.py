"""What a schedule gives away apart from its results: that an alert fired, its title, and a model's words."""

import re

import pytest

from core.store import schema
from tests.fakes.model import call
from tests.scheduling import approved, at, briefs_in

NEXT_RUN = "2027-01-06T07:00+01:00"


@pytest.fixture
def rate_limits():
    return False


async def test_an_alert_goes_only_to_readers_who_are_cleared_for_its_condition(world):
    await world.start(model=False)
    admin = world.linked("admin")
    channel = world.chat.add_channel("leads", [admin], private=True)
    await world.ask(admin, "sql select * from products")
    await world.ask(admin, "pin to Prices")
    alert = "every day at 7 post Prices here if revenue last month is above 399,000"
    await approved(world, admin, alert, channel)

    world.chat.join(channel, world.linked("manager"))
    await at(world, NEXT_RUN)
    assert not briefs_in(world, channel)
    assert "Not everyone who reads #leads" in (await world.ask_in(channel, admin, alert))[1].text


async def test_an_owner_cannot_tell_whether_an_alert_fired_with_another_persons_access(world):
    await world.start(model=False)
    builder, _ = world.linked("builder"), world.linked("admin")
    for start in ("mu", "zz"):
        await world.ask(builder, "new")
        await world.ask(builder, f"sql select id from customers where email like '{start}%'")
        await approved(world, builder, "every day at 7 send this to admin@example.com if anything is found")
    await at(world, NEXT_RUN)

    assert {run.state for run in world.rows(schema.runs)} == {"delivered", "quiet"}
    for schedule in world.rows(schema.schedules):
        assert re.findall(r"Nothing to report|Delivered|\bRan\b", (await world.ask(builder, schedule.id)).text) == [
            "Ran"
        ]


@pytest.mark.parametrize(
    ("words", "listed"),
    [
        ("post payroll here", False),
        ("investigate why salaries rose here", False),
        ("post revenue last week here", True),
    ],
)
async def test_a_builder_finds_no_schedule_that_names_hidden_data(world, words, listed):
    admin, builder = world.linked("admin"), world.linked("builder")
    channel = world.chat.add_channel("leads", [admin], private=True)
    _, schedule = await approved(world, admin, f"every day at 7 {words}", channel)
    world.chat.join(channel, builder)

    assert (schedule in (await world.ask(builder, "schedules")).text) == listed
    assert ("no schedule" not in (await world.ask(builder, schedule)).text) == listed


async def test_an_investigation_is_shown_only_the_samples_that_its_channel_may_see(world):
    admin = world.linked("admin")
    channel = world.chat.add_channel("leads", [admin, world.linked("builder")], private=True)
    await approved(world, admin, "every day at 7 investigate what changed in refunds here", channel)
    world.model.will(call("query_metric", metrics=["refunds"], period="last month", final=True))
    await at(world, NEXT_RUN)

    assert "30,000" in briefs_in(world, channel)[0].text


@pytest.mark.parametrize("platform", ["slack"])
async def test_only_admins_learn_that_a_query_failed_with_another_persons_access(world):
    await world.start(model=False)
    builder, admin = world.linked("builder"), world.linked("admin")
    await world.ask(builder, "sql select (case when email like 'mu%' then 'x' else '1' end)::INT n from customers")
    _, schedule = await approved(world, builder, "every day at 7 send this to admin@example.com")
    async with world.watching(builder) as to_owner, world.watching(admin) as to_admin:
        for day in (6, 7, 8):
            await at(world, f"2027-01-0{day}T07:00+01:00")

    assert (to_owner, ["failed" in seen.text for seen in to_admin]) == ([], [True] * 3)
    assert re.findall(r"Failed|Paused|\bRan\b", (await world.ask(builder, schedule)).text) == ["Ran"] * 3
