"""A mission becomes a brief or a dashboard, and whoever opens one gets their own numbers."""

import io

import pytest
from PIL import Image

from tests.fakes.model import call

QUESTIONS = ("revenue last month", "revenue by region last month", "refunds by product last month")


async def said(world, person, text):
    async with world.watching(person) as messages:
        await world.chat.say(person, text)
    return messages


async def with_mission(world, name, questions=QUESTIONS):
    person = world.linked(name)
    for question in questions:
        await world.ask(person, question)
    return person


def titles(messages):
    return [message.alt.split(": ")[1].split(".")[0] for message in messages[1:]]


async def test_a_brief_is_a_headline_with_its_charts_in_the_thread(world, platform):
    viewer = await with_mission(world, "viewer", (*QUESTIONS, QUESTIONS[1]))
    world.model.will("AMER led with €200,000. Margins reached 93.7%.")
    headline, *details = messages = await said(world, viewer, "brief")
    assert "€400,000" in headline.text
    assert "AMER led with €200,000." in headline.text
    assert "93.7" not in headline.text
    assert headline.image
    assert titles(messages) == ["Revenue by region", "Refunds by product"]
    assert {detail.thread for detail in details} == {headline.id if platform == "slack" else None}


class TestOnOnePlatform:
    @pytest.fixture
    def platform(self):
        return "slack"

    async def test_edits_and_exports_need_no_model(self, world):
        await world.start(model=False)
        viewer = await with_mission(world, "viewer")
        assert "commentary" not in (await said(world, viewer, "brief"))[0].text
        await said(world, viewer, "add orders by product last month")
        assert titles(await said(world, viewer, "move the third chart first"))[0] == "Orders by product"
        assert titles(await said(world, viewer, "drop the second chart")) == ["Orders by product", "Refunds by product"]
        assert "it has 2 charts" in (await world.ask(viewer, "drop the fifth chart")).text
        await said(world, viewer, "call it Monthly review")
        assert "Monthly review" in (await world.ask(viewer, "briefs")).text
        files = (await world.ask(viewer, "export brief monthly review as markdown")).files
        assert files["monthly-review.md"].startswith(b"# Monthly review\n")
        assert "monthly-review.html" in (await world.ask(viewer, "export as html")).files
        assert (await said(world, viewer, "save it as a dashboard"))[0].alt.startswith("Dashboard: Monthly review")

    async def test_the_model_edits_through_the_tool_and_other_words_still_reach_it(self, world):
        viewer = await with_mission(world, "viewer")
        world.model.will("Old words.", call("brief", do="drop", part="refunds", final=True), "New words.", "Hello.")
        await said(world, viewer, "brief")
        messages = await said(world, viewer, "lose the one about money we gave back")
        assert titles(messages) == ["Revenue by region"]
        assert "New words." in messages[0].text
        assert "Old words." not in messages[0].text
        assert "Hello." in (await world.ask(viewer, "brief me on the weather")).text

    async def test_a_brief_posts_when_the_model_is_down(self, world):
        viewer = await with_mission(world, "viewer")
        world.model.will(500)
        headline, *details = await said(world, viewer, "brief")
        assert "commentary is missing" in headline.text
        assert (len(details), len(world.model.prompts)) == (2, 1)

    async def test_a_brief_is_private_until_shared_and_then_runs_as_its_reader(self, world):
        await world.start(model=False)
        admin = await with_mission(world, "admin", (*QUESTIONS[:2], "sql FROM salaries"))
        manager = world.linked("manager")
        await said(world, admin, "brief called Review")
        assert "no brief of that name" in (await world.ask(manager, "brief Review")).text
        await world.approve(admin, "share brief Review")

        text = " ".join(message.text + message.alt for message in await said(world, manager, "brief Review"))
        assert "€120,000" in text
        assert "1 part that your access does not cover" in text
        assert not [word for word in ("400,000", "AMER", "salaries", "987") if word in text]
        for attempt in ("call it Mine", "delete brief Review"):
            assert "only a builder" in (await world.ask(manager, attempt)).text

        await world.approve(admin, "delete brief Review")
        assert "no briefs yet" in (await world.ask(manager, "briefs")).text

    async def test_a_channel_that_is_not_cleared_gets_none_of_it(self, world):
        await world.start(model=False)
        viewer, manager = await with_mission(world, "viewer"), world.linked("manager")
        await said(world, viewer, "brief called Review")
        channel = world.chat.add_channel("sales", [viewer, manager], private=True)
        async with world.watching(viewer) as direct:
            await world.chat.say(viewer, "brief Review", channel=channel)
        assert [seen.text for seen in world.chat.posted(channel)] == ["I sent this to you directly."]
        assert len(direct) == 3

    async def test_a_dashboard_is_one_picture_of_the_readers_own_numbers(self, world):
        builder, manager = await with_mission(world, "builder", QUESTIONS[1:2]), world.linked("manager")
        assert "new dashboard" in (await world.ask(builder, "pin to Sales")).text
        table = await world.ask(builder, "sql SELECT product, status, gross FROM orders")
        await world.press(builder, await world.press(builder, table, "Pin"), "Sales")
        await world.approve(builder, "share dashboard Sales")

        opened = await world.ask(manager, "dashboard sales")
        assert Image.open(io.BytesIO(opened.image)).width == 1200
        assert all(words in opened.alt for words in ("€120,000", "4 rows", "Limited to your access"))
        page = (await world.press(manager, opened, "HTML")).files["sales.html"].decode()
        assert "70,000.00" in page
        assert "150,000" not in page

        stale = await world.ask(builder, "unpin the first chart from Sales")
        await world.approve(builder, "unpin the first table from Sales")
        await world.press(builder, stale, "Approve")
        opened = await world.ask(manager, "dashboard Sales")
        assert "€120,000" in opened.alt
        assert "4 rows" not in opened.alt
        assert not world.model.prompts
