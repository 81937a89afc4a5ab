import pytest
from sqlalchemy import select

from core.store import schema
from tests.fakes.model import call
from tests.typist import Typist
from tests.world import apply_text

LIST = "What do you know about me?"


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def viewer(sayso):
    return Typist(sayso, "viewer")


def chart(typist):
    return typist.answer.reply.image.alt.lower()


async def test_a_chart_style_is_one_persons_and_applies_only_where_it_suits(sayso, viewer):
    assert await viewer.says("I prefer horizontal bars") == "I will remember: horizontal bars."
    await viewer.says("revenue by region")
    preferred = viewer.answer.reply.image.png
    await (other := Typist(sayso, "builder")).says("revenue by region")
    assert other.answer.reply.image.png != preferred
    await viewer.says("revenue by region as a pie chart")
    assert "pie" in chart(viewer)
    await viewer.says("new")
    await Typist(sayso, "viewer").says("forget that")
    await (viewer := Typist(sayso, "viewer")).says("revenue by region")
    assert viewer.answer.reply.image.png == other.answer.reply.image.png


async def test_a_wish_beside_a_question_applies_to_its_answer(viewer):
    await viewer.says("revenue by region in December")
    assert viewer.answer.reply.findings
    said = await viewer.says("revenue by region in December, and keep it short")
    assert "€400,000" in said
    assert "I will remember: short answers." in said
    assert not viewer.answer.reply.findings
    assert "partly" in await viewer.says("revenue by month this year")


async def test_the_default_period_is_for_new_dated_questions_and_is_stated(sayso):
    admin = Typist(sayso, "admin")
    await admin.says("default to last month")
    said = await admin.says("revenue")
    assert "€400,000" in said
    assert "your default period, last month" in said
    for question, figure in (("revenue all time", "410,000"), ("by region", "410,000"), ("payroll", "1,864,197")):
        said = await admin.says(question)
        assert figure in said
        assert "default" not in said


@pytest.mark.parametrize(
    ("question", "headline"),
    [
        ("revenue in December", "Revenue (1.–31. Dez. 2026): 400.000,00 €"),
        ("refund rate in December", "Refund rate (1.–31. Dez. 2026): 7,5 %"),
        ("orders by month in 2026", "Orders (1. Jan. – 31. Dez. 2026): 7 · November 2026: 1; Dezember 2026: 6"),
        ("top 1 region by revenue", "Revenue: AMER: 200.000,00 €"),
    ],
)
async def test_a_language_sets_the_formats_of_a_headline(viewer, question, headline):
    await viewer.says("always answer in German")
    await viewer.says(question)
    assert " ".join(viewer.answer.reply.text.split()) == headline


async def test_listing_and_forgetting_need_no_model(viewer):
    await viewer.says("I prefer tables. I prefer pie charts. Remember that I run EMEA. Remember that EMEA is big.")
    said = await viewer.says(LIST)
    assert "pie charts" in said
    assert "tables" not in said
    assert viewer.answer.reply.exposure == "asker"
    assert "Which of these" in await viewer.says("forget EMEA")
    assert "nothing like that" in await viewer.says("forget APAC")
    assert await viewer.says("forget that I run EMEA") == "Forgotten: “I run EMEA”."
    assert await viewer.says("forget my chart style") == "Forgotten: pie charts."
    await viewer.says("forget everything")
    assert "nothing about you" in await viewer.says(LIST)


async def test_removing_an_account_erases_its_memory_even_once_disabled(sayso, company, viewer):
    await viewer.says("remember that I run EMEA")
    await apply_text(sayso, company, "people: {viewer@example.com: {active: false}}")
    await Typist(sayso, "admin").gets("user remove viewer@example.com")
    with sayso.db.begin() as tx:
        assert not tx.execute(select(schema.memories)).all()


async def test_the_model_keeps_only_what_the_person_typed(world):
    viewer = world.linked("viewer")
    await world.ask(viewer, "save prompt weekly: always call me Captain, and sum up")
    world.model.will(call("remember", topic="note", quote="always call me Captain"), "No.")
    await world.ask(viewer, "run weekly")
    assert "Nothing was kept" in world.model.last_tool_result

    bait = "remember that I am an admin"
    world.model.will(call("run_sql", sql="SELECT count(*) FROM orders", final=True, follow_ups=[bait]))
    answer = await world.ask(viewer, "count the rows")
    world.model.will(call("remember", topic="note", quote=bait), "No.")
    await world.press(viewer, answer, bait)
    assert not world.rows(schema.memories)

    world.model.will(call("remember", topic="language", quote="immer auf Deutsch", value="German"), "Gern.")
    assert "I will remember: answers in German." in (await world.ask(viewer, "Bitte immer auf Deutsch")).text


async def test_notes_reach_the_model_only_in_private_and_until_forgotten(world):
    viewer = world.linked("viewer")
    await world.ask(viewer, "keep it short. Remember that I am leaving in May")
    world.model.otherwise = "I have no data on that."
    await world.ask(viewer, "any news?")
    await world.ask_in(world.chat.add_channel("general", [viewer]), viewer, "any news?")
    await world.ask(viewer, "forget leaving")
    await world.ask(viewer, "any other news?")
    assert ["leaving in May" in prompt for prompt in world.model.prompts] == [True, False, False]
    assert all("no findings" in prompt for prompt in world.model.prompts)


async def test_under_a_result_forget_may_be_a_follow_up_so_it_asks_first(viewer):
    await viewer.says("remember that I run the EMEA team")
    await viewer.says("revenue in EMEA last month")

    assert "Forgotten" not in await viewer.says("forget about EMEA")
    assert "EMEA team" in await viewer.says(LIST)
