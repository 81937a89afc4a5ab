"""What a schedule gives away apart from its results: that an alert fired, its title, and a model's words."""

import pytest

from tests.scenarios.test_schedules import approved, at, briefs_in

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
