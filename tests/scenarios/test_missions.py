"""Finding, continuing, renaming and deleting missions, and rating answers."""

import re
from datetime import timedelta

from core.store import schema

FIRST, SECOND = "revenue by region last month", "refunds by product in 2026"


async def test_a_mission_is_listed_renamed_and_continued_somewhere_else(world):
    viewer = world.linked("viewer")
    for text in (FIRST, "rename to December review", "new", "help", SECOND):
        await world.ask(viewer, text)
        world.now += timedelta(minutes=1)

    recent = await world.ask(viewer, "recent")
    assert list(recent.buttons) == [SECOND, "December review"]
    await world.press(viewer, recent, "December review")
    assert "€80,000" in (await world.ask(viewer, "only APAC")).text

    channel = world.chat.add_channel("leads", [viewer], private=True)
    carried, _ = await world.ask_in(channel, viewer, f"continue {re.findall(r'm_[0-9a-f]+', recent.text)[0]}")
    assert "€5,000" in (await world.ask_in(channel, viewer, "only APAC", thread=carried.thread))[0].text


async def test_another_persons_mission_cannot_be_reached(world):
    viewer, admin = world.linked("viewer"), world.linked("admin")
    await world.ask(admin, "payroll")
    (mission,) = world.rows(schema.missions)

    assert "no missions yet" in (await world.ask(viewer, "recent")).text
    for text in (f"continue {mission.id}", f"rename {mission.id} mine", f"delete mission {mission.id}"):
        assert "You have no mission" in (await world.ask(viewer, text)).text


async def test_deleting_asks_first_then_removes_the_results(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, FIRST)
    question = await world.ask(viewer, "delete mission")
    assert world.rows(schema.results)

    assert "Deleted" in (await world.press(viewer, question, "Delete it")).text
    assert not world.rows(schema.results) + world.rows(schema.turns)
    assert "expired" in (await world.press(viewer, answer, "CSV")).text


async def test_the_latest_thumb_is_stored_with_the_turn(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, FIRST)
    for thumb in "👍👎":
        await world.press(viewer, answer, thumb)

    (turn,), (feedback,) = world.rows(schema.turns), world.rows(schema.feedback)
    assert (feedback.turn_id, feedback.helpful) == (turn.id, False)
