from datetime import timedelta

import pytest

from core.agent.allowed import allow, remove
from core.agent.providers import Endpoint
from core.store import schema
from tests.fakes.model import API_KEY, call
from tests.scheduling import REVIEW, approved, at
from tests.typist import take_turn

OWN = "sk-" + "a1B2" * 8


@pytest.fixture
def platform():
    return "slack"


def save(world, name, key=API_KEY, default=False, path=""):
    endpoint = Endpoint.named("openai", name, world.model.environment["AI_BASE_URL"] + path)
    with world.sayso.db.begin() as tx:
        allow(tx, world.sayso.chooser.seal, name, endpoint, key, default=default)


def everything_stored(world):
    return str([world.rows(table) for table in schema.metadata.tables.values()])


async def test_the_person_wins_over_the_profile_the_admin_and_the_environment(world):
    builder, world.model.otherwise = world.linked("builder"), "I have no data on that."

    async def answering():
        await take_turn(world.sayso, "viewer@example.com", "what happened?")
        return world.model.requests[-1]["model"]

    save(world, "cheap")
    assert await answering() == "scripted"
    save(world, "usual", default=True)
    save(world, "best", key=None)
    assert await answering() == "usual"
    await world.approve(builder, "profile set shop model cheap")
    await world.approve(builder, "profile assign shop to staff")
    assert await answering() == "cheap"
    assert "not an allowed model" in (await world.ask(builder, "model use other")).text
    await take_turn(world.sayso, "viewer@example.com", "model use best")
    assert await answering() == "best"
    await world.sayso.db.write(remove, "best")
    assert await answering() == "cheap"
    assert API_KEY not in everything_stored(world)


async def test_a_channels_profile_narrows_the_tables_and_never_widens_them(world):
    admin, viewer = world.linked("admin"), world.linked("viewer")
    channel = world.chat.add_channel("shop", [admin, viewer], private=True)
    await world.approve(admin, "profile set shop tables products, salaries")
    await world.approve(admin, "profile set shop instructions Speak of stock.")
    await world.approve(admin, f"profile assign shop to slack:{channel}")
    world.model.will(call("run_sql", sql="FROM orders"), call("run_sql", sql="FROM salaries"), "No data.", "No data.")

    await world.ask_in(channel, viewer, "what happened?")
    await world.ask(viewer, "what happened?")

    there, direct = (world.model.requests[n]["messages"][0]["content"] for n in (0, -1))
    assert [part in there for part in ("products(", "Speak of stock.", "orders(", "salaries")] == [
        True,
        True,
        False,
        False,
    ]
    assert [part in direct for part in ("orders(", "Speak of stock.")] == [True, False]
    assert [m["content"][:6] for m in world.model.requests[2]["messages"] if m["role"] == "tool"] == ["Error:"] * 2


async def test_an_own_key_comes_by_the_form_and_goes_only_where_it_was_saved_for(world, caplog):
    viewer, world.model.otherwise = world.linked("viewer"), "I have no data on that."
    save(world, "best")
    await world.press(viewer, await world.ask(viewer, "model key best"), "Enter key")
    view = world.chat.api.modals[-1] | {"id": "V1", "state": {"values": {"key": {"text": {"value": OWN}}}}}
    async with world.watching(viewer) as new:
        await world.chat.interact(viewer, {"type": "view_submission", "view": view})
    assert "Your key is saved" in new[0].text
    assert "refused your own key" in (await world.ask(viewer, "what happened?")).text
    assert OWN not in everything_stored(world) + caplog.text

    await world.apply("policy: {own_keys: false}")
    assert "no data" in (await world.ask(viewer, "what happened?")).text
    assert "does not allow" in (await world.ask(viewer, "model key best")).text

    save(world, "best", key=None, path="/elsewhere")
    assert not world.rows(schema.own_keys)
    assert world.rows(schema.models)[0].sealed_key is None


async def test_a_key_in_a_message_is_not_stored_or_sent(world):
    assert "Revoke it" in (await world.ask(world.linked("viewer"), f"use {OWN} for me")).text
    assert "Revoke it" in (await take_turn(world.sayso, "viewer@example.com", OWN)).reply.text
    assert OWN not in everything_stored(world)
    assert not world.model.requests


async def test_an_outage_offers_retry_and_the_admins_hear_once(world):
    await world.apply("agent: {max_retries: 0}")
    viewer, admin = world.linked("viewer"), world.linked("admin")
    world.model.will(503, 503, "Back again.", 503, "Back again.", 503)

    async with world.watching(admin) as notices:
        await world.ask(viewer, "what happened?")
        failed = await world.ask(viewer, "what happened?")
        assert "Back again." in (await world.press(viewer, failed, "Retry")).text
        await world.ask(viewer, "and then?")
    assert ["are failing" in notice.text for notice in notices] == [True]

    await world.ask(viewer, "and then?")
    world.now += timedelta(hours=1)
    async with world.watching(admin) as notices:
        await world.ask(viewer, "and now?")
    assert len(notices) == 1


async def test_in_an_outage_nothing_goes_to_another_model(world):
    await world.apply("agent: {max_retries: 1}")
    save(world, "usual", default=True)
    save(world, "spare")
    world.model.otherwise = lambda request: 503 if request["model"] == "usual" else "I have no data on that."

    assert "not answering" in (await world.ask(world.linked("viewer"), "what happened?")).text
    assert [request["model"] for request in world.model.requests] == ["usual"] * 2


async def test_a_spent_budget_stops_only_that_persons_model_calls_until_midnight(world):
    await world.apply("{prices: {scripted: {input: 0, output: 1000}}, budgets: {person: {dollars: 0.25}}}")
    await world.apply("agent: {max_output_tokens: 100}")
    viewer, admin, world.model.otherwise = world.linked("viewer"), world.linked("admin"), "I have no data on that."

    replies = [(await world.ask(viewer, "what happened?")).text for _ in range(3)]
    assert ["resets at midnight" in reply for reply in replies] == [False, False, True]
    assert "400,000" in (await world.ask(viewer, "revenue last month")).text
    assert "no data" in (await world.ask(admin, "what happened?")).text

    own, everyone = [(await world.ask(person, "usage week")).text for person in (viewer, admin)]
    assert all(part in own for part in ("2,200 tokens", "$0.20", "$0.0500 of $0.25"))
    assert "admin@" not in own
    assert all(part in everyone for part in ("$0.30", "viewer@example.com"))
    world.now += timedelta(days=1)
    assert "no data" in (await world.ask(viewer, "what happened?")).text


async def test_a_call_written_as_text_runs_and_one_cut_off_is_reported_to_the_model(world):
    whole = (
        "<think>Count.</think><tool_call>run_sql<arg_key>sql</arg_key><arg_value>FROM products</arg_value></tool_call>"
    )
    world.model.will(whole[:-30], whole, "<think>Hm.</think>", "Those are the products.<|im_end|>")

    answer = await take_turn(world.sayso, "viewer@example.com", "what do we sell?")

    assert world.model.requests[1]["messages"][-1]["content"].startswith("Error:")
    assert (answer.reply.text, len(answer.results)) == ("Those are the products.", 1)


async def test_a_schedules_commentary_is_counted_against_it(world):
    builder, world.model.otherwise = world.linked("builder"), "Steady."
    await approved(world, builder, REVIEW, world.chat.add_channel("leadership", [builder], private=True))
    (schedule,) = world.rows(schema.schedules)

    await at(world, schedule.next_slot.isoformat())

    assert [(row.schedule_id, row.input_tokens) for row in world.rows(schema.spending)] == [(schedule.id, 1000)]
