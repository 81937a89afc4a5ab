"""The words arrive, once, whatever Teams does."""

import pytest

from bots.teams.messages import forms_of
from core.rendering.reply import Button, Fact, Reply
from tests.fakes import teams_cards
from tests.fakes.chat import until
from tests.world import AT_ONCE

CHART = "revenue by region last month"


async def test_a_message_that_is_too_big_shrinks_step_by_step(world):
    viewer, api = world.linked("viewer"), world.chat.api
    whole = await world.ask(viewer, CHART)

    api.counts_images, api.most_bytes = True, 7_000 + len(whole.image)
    assert len((await world.ask(viewer, CHART)).image) < len(whole.image)

    api.most_bytes = 2_000
    plain = await world.ask(viewer, CHART)
    assert ("400,000" in plain.text, "could not attach the chart" in plain.text, plain.buttons) == (True, True, {})


async def test_a_long_list_keeps_its_words_and_buttons_within_the_limit():
    facts = tuple(Fact(label=f"table{n}", value="8 rows") for n in range(400))
    first = await anext(forms_of(Reply(text="Tables.", facts=facts, buttons=(Button(label="More"),))))
    card = first["attachments"][0]["content"]

    assert len(str(first)) < 20_000
    assert "table399: 8 rows" in teams_cards.words(card)
    assert list(teams_cards.controls(card)) == ["More"]


@pytest.mark.parametrize("status", [401, 412, 502])
async def test_a_passing_failure_is_tried_again(world, status):
    world.chat.api.faults["post"] = [status]

    assert "400,000" in (await world.ask(world.linked("viewer"), "revenue last month")).text


@pytest.mark.parametrize("fault", ["lost", 404])
async def test_an_answer_replaces_its_progress_once_whatever_happens_to_the_edit(world, fault):
    await world.start(pace=AT_ONCE)
    viewer = world.linked("viewer")

    async def once_progress_shows(_request):
        await until(lambda: world.chat.direct(viewer))
        world.chat.api.faults["edit"] = [fault]
        return "All is well."

    world.model.will(once_progress_shows)
    await world.ask(viewer, "how are we doing?")

    assert [seen.text for seen in world.chat.direct(viewer)] == ["All is well.\nNo query was run for this"]
    assert not world.chat.api.faults["edit"]
