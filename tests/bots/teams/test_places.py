"""Chats, channels and threads: who reads them, and how they are reached."""

import pytest

from bots.server import Sayso
from core.delivery.place import Place
from core.delivery.platform import Envelope, Undeliverable
from core.linking.links import Identity
from core.rendering.reply import Reply
from core.store import schema
from tests.fakes.teams_entra import TENANT

HELLO = Reply(text="Hello.")


@pytest.fixture
async def teams(world, monkeypatch):
    """The adapter, as the core sees it."""
    given, loops = {}, Sayso.loops
    monkeypatch.setattr(Sayso, "loops", lambda self, found, pace: given.update(found) or loops(self, found, pace))
    await world.start()
    return given["teams"]


@pytest.mark.parametrize(
    ("options", "visitor", "public", "outsiders"),
    [
        ({}, {}, True, False),
        ({"private": True}, {}, False, False),
        ({"shared": True}, {}, True, True),
        ({"private": True}, {"userRole": "guest"}, False, True),
        ({"private": True}, {"userRole": "anonymous", "objectId": None}, False, True),
        ({"private": True}, {"userPrincipalName": "a_example.com#EXT#@example.com"}, False, True),
        ({"private": True}, {"tenantId": "another"}, False, True),
    ],
)
async def test_readers_come_from_every_page_of_the_roster(world, teams, options, visitor, public, outsiders):
    chat = world.chat
    people = [chat.add_person(f"person{n}") for n in range(5)]
    chat.api.page_size = 2
    chat.api.people[people[-1]] |= visitor
    channel = chat.add_channel("finance", people, **options)
    await chat.install(people[0], channel)
    readers = await teams.readers(Place("teams", channel, "1"))

    assert (readers.name, readers.public, readers.outsiders) == ("#finance", public, outsiders)
    assert readers.members == tuple(Identity(*chat.identity(p)) for p in (people[:-1] if visitor else people))


async def test_a_group_chat_is_answered_in_place_also_when_its_roster_is_rate_limited(world):
    viewer = world.linked("viewer")
    group = world.chat.add_group_chat("leads", [viewer, world.linked("admin")])
    world.chat.api.faults["members"] = [429]
    answer, direct = await world.ask_in(group, viewer, "revenue last month")

    assert ("400,000" in answer.text, answer.thread, direct) == (True, None, None)
    await world.press(viewer, answer, "Show SQL", old_client=True)
    assert "2026-12-01" in world.chat.posted(group)[-1].text


async def test_a_channel_gets_a_new_post_until_the_app_is_removed(world, teams):
    admin = world.linked("admin")
    channel = world.chat.add_channel("finance", [admin])
    await world.chat.install(admin, channel)
    root = await teams.send(Envelope(Place("teams", channel), "first"), HELLO)
    await teams.send(Envelope(Place("teams", channel, root), "second"), HELLO)
    assert [seen.thread for seen in world.chat.posted(channel)] == [None, root]

    await world.chat.install(admin, channel, "remove")
    with pytest.raises(Undeliverable, match="not in that conversation"):
        await teams.send(Envelope(Place("teams", channel), "third"), HELLO)


async def test_a_personal_chat_is_opened_once_even_with_someone_who_never_wrote(world, teams):
    admin, viewer = world.linked("admin"), world.linked("viewer")
    await world.chat.install(admin, world.chat.add_channel("finance", [admin, viewer]))
    for key in "ab":
        await teams.send(Envelope(Place.direct(Identity(*world.chat.identity(viewer))), key), HELLO)

    assert (len(world.chat.direct(viewer)), world.chat.api.calls.count("open")) == (2, 1)


async def test_with_no_way_to_the_person_the_thread_says_how_to_open_one(world):
    admin = world.linked("admin")
    world.chat.api.chat_with(admin).installed = False
    thread, _ = await world.ask_in(world.chat.add_channel("general", [admin]), admin, "payroll")

    assert thread.text == "I could not message you directly. Open a chat with me and ask there."


async def test_installing_greets_and_removing_forgets(world):
    viewer = world.linked("viewer")
    async with world.watching(viewer) as new:
        await world.chat.install(viewer)
    assert [bool(seen.buttons) for seen in new] == [True]

    await world.chat.install(viewer, action="remove")
    kept = [note.key for note in world.rows(schema.notes) if note.key.startswith("teams") and not note.expires_at]
    assert kept == [f"teams tenant {TENANT}"]


async def test_edits_bots_and_mentions_of_others_are_not_questions(world):
    chat, admin = world.chat, world.linked("admin")
    channel = chat.add_channel("general", [admin])
    namesake = {"type": "mention", "text": "<at>Sayso</at>", "mentioned": {"id": "29:namesake"}}
    await chat.send(chat.activity(admin, type="messageUpdate", text="help"))
    await chat.send(chat.activity(admin, text="help") | {"from": {"id": "28:another"}})
    await chat.send(chat.activity(admin, channel, "1", text="<at>Sayso</at> help", entities=[namesake]))

    assert not world.rows(schema.jobs)
