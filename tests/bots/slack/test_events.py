import asyncio
import json

import jsonschema
import pytest
from sqlalchemy.exc import OperationalError

from core.store import schema
from tests.fakes.chat import until
from tests.fakes.slack import MANIFEST
from tests.shared_data import shared_data


async def test_a_slash_command_is_answered_directly(world):
    viewer = world.linked("viewer")
    async with world.watching(viewer) as new:
        ack = await world.chat.command(viewer, "revenue last month", "CNOTJOINED")

    assert "direct messages" in ack["payload"]["text"]
    assert "400,000" in new[0].text


async def test_a_thread_in_a_direct_message_keeps_its_context_and_its_place(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, "revenue by region last month")
    follow_up = await world.ask(viewer, "only APAC", thread=answer.id)

    assert follow_up.thread == answer.id
    assert "80,000" in follow_up.text


@pytest.mark.parametrize(
    "extra",
    [{"edited": {"ts": "1.0"}}, {"subtype": "message_changed"}, {"bot_id": "BOTHER"}, {"mention": False}],
)
async def test_what_is_not_said_to_sayso_is_acknowledged_and_dropped(world, extra):
    viewer = world.linked("viewer")
    await world.chat.say(viewer, "revenue", channel=world.chat.add_channel("general", [viewer]), **extra)

    assert not world.rows(schema.jobs)


async def test_an_event_is_acknowledged_only_once_it_is_stored(world, monkeypatch):
    attempts = []

    async def full_disk(event, **_):
        attempts.append(event)
        raise OperationalError("INSERT", {}, OSError("disk full"))

    viewer = world.linked("viewer")
    with monkeypatch.context() as patched:
        patched.setattr(world.sayso.inbox, "receive", full_disk)
        unstored = asyncio.create_task(world.chat.say(viewer, "revenue"))
        await until(lambda: attempts)
    await world.ask(viewer, "whoami")

    assert not unstored.done()
    unstored.cancel()


async def test_the_same_user_id_from_another_workspace_is_not_the_linked_person(world):
    reply = await world.ask(world.linked("admin"), "revenue", user_team="TOTHER")

    assert "only full members" in reply.text


def test_the_manifest_passes_slacks_schema():
    jsonschema.validate(MANIFEST, json.loads(shared_data("schemas/slack-manifest-1.json").read_text()))
