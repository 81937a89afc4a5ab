"""The consent flow."""

from datetime import timedelta

import pytest

from bots.teams import onedrive
from core.clock import system_clock
from core.store import schema
from core.store.notes import purge_notes


@pytest.fixture
async def offer(world):
    """A consent card that waits for the admin."""
    world.chat.accepts_files = False
    await world.chat.say(world.linked("admin"), "sql from salaries")
    await world.settled()
    (card,) = world.chat.offers("admin")
    return card


async def outcome(world, offer, person="admin", times=1, **options):
    async with world.watching(person) as new:
        for _ in range(times):
            await world.chat.decide(person, offer, **options)
    (message,) = new
    return message


def held(world):
    return [note for note in world.rows(schema.notes) if note.key.startswith("teams file")]


async def test_an_offer_survives_a_restart_and_is_taken_once(world, offer):
    await world.start()
    (content,) = (await outcome(world, offer, times=2)).files.values()

    assert b"987654" in content
    assert not world.chat.offers("admin") + held(world)


async def test_a_file_goes_in_fragments_and_through_setbacks(world, offer, monkeypatch):
    monkeypatch.setattr(onedrive, "FRAGMENT_BYTES", 16)
    world.chat.onedrive.faults = [None, 503]
    world.chat.api.faults["post"] = [503]
    (content,) = (await outcome(world, offer)).files.values()

    assert b"987654" in content


async def test_declining_drops_the_file(world, offer):
    assert "I did not send" in (await outcome(world, offer, action="decline")).text
    assert not world.chat.offers("admin") + held(world)


async def test_an_offer_expires(world, offer):
    await world.sayso.db.write(purge_notes, system_clock() + timedelta(hours=25))

    assert "no longer on offer" in (await outcome(world, offer)).text
    assert not world.chat.offers("admin")


async def test_only_the_recipient_can_accept(world, offer):
    assert "no longer on offer" in (await outcome(world, offer, world.linked("viewer"))).text
    assert not world.chat.onedrive.files
    assert (await outcome(world, offer)).files


async def test_nothing_is_uploaded_to_an_address_that_is_not_onedrives(world, offer):
    await world.start(TEAMS_UPLOAD_ORIGIN="")

    assert "not OneDrive's" in (await outcome(world, offer)).text
    assert not world.chat.onedrive.files


async def test_a_refused_upload_is_told_in_words(world, offer):
    world.chat.onedrive.faults = [403]

    assert "could not save" in (await outcome(world, offer)).text
