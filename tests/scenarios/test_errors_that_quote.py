"""An error that repeats a value shows the model data, so what the model then says keeps to the audience rule."""

import pytest

from tests.fakes.model import call

MISSPELT = [{"dimension": "customer", "values": ["Miller"]}]


@pytest.mark.parametrize(
    ("failing", "value"),
    [
        (call("run_sql", sql="SELECT email::INT FROM customers"), "mueller@example.com"),
        (call("run_sql", sql="SELECT strptime(email, '%Y') FROM customers"), "mueller@example.com"),
        (call("query_metric", metrics=["revenue"], filters=MISSPELT), "Müller GmbH"),
        (call("pipeline", name="p", sql="CREATE TABLE t AS SELECT email::INT FROM customers"), "mueller@example.com"),
    ],
)
async def test_a_value_from_an_error_stays_out_of_a_public_channel(world, failing, value):
    admin = world.linked("admin")
    world.model.will(failing, f"I came across {value}.")
    posted, direct = await world.ask_in(world.chat.add_channel("general", [admin]), admin, "try that pipeline out")

    assert value in world.model.requests[-1]["messages"][-1]["content"]
    assert value not in posted.text
    assert value in direct.text
