"""Nobody gets data, or a model call, until Sayso knows who they are."""

from datetime import timedelta

import pytest

from core.linking.accounts import account_named
from core.linking.codes import issue_code
from core.store import schema


def code_for(world, name):
    with world.sayso.db.begin() as tx:
        return issue_code(tx, account_named(tx, f"{name}@example.com"), world.now)


async def is_linked(world, person):
    return "You are" in (await world.ask(person, "whoami")).text


async def test_the_first_question_is_answered_once_linked(world):
    person = world.chat.add_person("stranger")
    general = world.chat.add_channel("general", [person])
    await world.ask(person, "hi")

    instructions = await world.ask(person, "revenue in December 2026", channel=general)
    assert "link CODE" in instructions.text
    assert [seen.text for seen in world.chat.posted(general)] == ["I sent this to you directly."]
    assert not world.rows(schema.results)
    assert not world.model.requests

    await world.ask(person, "where do I get a code?")
    async with world.watching(person) as new:
        await world.chat.say(person, f"link {code_for(world, 'viewer').lower()}")
    linked, answer = new
    assert "viewer@example.com" in linked.text
    assert "400,000" in answer.text


async def test_a_code_works_once(world):
    code = code_for(world, "viewer")
    first, second = world.chat.add_person("first"), world.chat.add_person("second")

    assert "You are linked" in (await world.ask(first, f"link {code}")).text
    assert "wrong, used or expired" in (await world.ask(second, f"link {code}")).text
    assert not await is_linked(world, second)


async def test_a_code_expires(world):
    code = code_for(world, "viewer")
    world.now += timedelta(minutes=61)

    assert "expired" in (await world.ask(world.chat.add_person("late"), f"link {code}")).text


async def test_a_code_typed_in_a_channel_is_cancelled(world):
    code, person = code_for(world, "admin"), world.chat.add_person("careless")

    reply = await world.ask(person, f"link {code}", channel=world.chat.add_channel("general", [person]))
    assert "cancelled" in reply.text
    assert "wrong, used or expired" in (await world.ask(person, f"link {code}")).text


async def test_a_matching_address_gets_one_offer_ever(world):
    person = world.chat.add_person("viewer", "Viewer@example.com")
    offer = await world.ask(person, "help")
    assert not await is_linked(world, person)

    async with world.watching(person):
        await world.chat.click(person, offer, "Link my account")
    assert await is_linked(world, person)

    await world.ask(person, "unlink")
    assert "link CODE" in (await world.press(person, offer, "Link my account")).text


@pytest.mark.parametrize(("name", "email"), [("admin", "admin@example.com"), ("viewer@example.com", None)])
async def test_an_admins_address_or_a_matching_name_links_nothing(world, name, email):
    offer = await world.ask(world.chat.add_person("viewer", "viewer@example.com"), "help")
    person = world.chat.add_person(name, email)
    own = await world.ask(person, "help")

    assert not own.buttons
    await world.press(person, offer, "Link my account", on=own)
    assert not await is_linked(world, person)


@pytest.mark.parametrize("kind", ["guest", "outsider"])
async def test_guests_and_outsiders_are_refused_even_with_a_code(world, kind):
    person = world.chat.add_person("visitor", "viewer@example.com", **{kind: True})
    channel = world.chat.add_channel("partners", [person], shared=kind == "outsider")

    await world.chat.say(person, f"link {code_for(world, 'viewer')}", channel=channel if kind == "outsider" else None)
    await world.settled()
    (reply,) = world.chat.posted(channel) + world.chat.direct(person)
    assert "only full members" in reply.text
    assert not world.rows(schema.links)


async def test_a_disabled_account_is_refused_also_through_old_buttons(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, "revenue by region")
    await world.apply("people: {viewer@example.com: {groups: [staff], active: false}}")

    assert "disabled" in (await world.ask(viewer, "revenue")).text
    assert "disabled" in (await world.press(viewer, answer, "CSV")).text
