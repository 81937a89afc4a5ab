"""An answer reaches a shared place only if all who can read that place may see it."""

import asyncio

import pytest

from core.store import schema
from tests.company import FILES, WORKSPACE
from tests.fakes.chat import until
from tests.fakes.model import call
from tests.world import AT_ONCE

QUESTION = "December gross revenue by region"
NEUTRAL = "I sent this to you directly."


@pytest.fixture
def people(world):
    return {name: world.linked(name) for name in ("admin", "builder", "viewer", "manager")}


def everything_in(world, channel):
    return str(
        [(seen.text, seen.alt, seen.earlier, list(seen.buttons), seen.files) for seen in world.chat.posted(channel)]
    )


async def test_a_public_channel_gets_only_a_neutral_line(world, people):
    await world.start(pace=AT_ONCE)
    general = world.chat.add_channel("general", [people["manager"]])
    thread, direct = await world.ask_in(general, people["manager"], QUESTION)

    assert (thread.text, thread.buttons, thread.image) == (NEUTRAL, {}, None)
    assert "EMEA" not in everything_in(world, general)
    for part in (f"You asked in #general: {QUESTION}", "€120,000", "Limited to your access (regions: EMEA)"):
        assert part in direct.text
    assert "total" not in direct.text.lower()
    assert "90,000" in (await world.ask(people["manager"], "only Tent")).text


async def test_what_everyone_may_see_appears_in_the_thread(world, people):
    general = world.chat.add_channel("general", [people["admin"], world.chat.add_person("unlinked")])
    thread, direct = await world.ask_in(general, people["admin"], "sql select max(list_price) from products")

    assert "400" in thread.text
    assert thread.thread
    assert direct is None


async def test_a_private_channel_is_judged_by_who_is_in_it_now(world, people):
    channel = world.chat.add_channel("leads", [people["admin"], people["viewer"]], private=True)
    thread, _ = await world.ask_in(channel, people["admin"], QUESTION)
    assert "400,000" in thread.text
    assert thread.image

    thread, direct = await world.ask_in(channel, people["admin"], "sql select email from customers")
    assert (thread.text, "mueller@" in direct.text) == (NEUTRAL, True)

    world.chat.join(channel, people["manager"])
    assert (await world.ask_in(channel, people["admin"], QUESTION))[0].text == NEUTRAL
    assert "120,000" in (await world.ask_in(channel, people["manager"], QUESTION))[0].text

    world.chat.join(channel, world.chat.add_person("unlinked"))
    assert (await world.ask_in(channel, people["manager"], QUESTION))[0].text == NEUTRAL


async def test_someone_who_joins_while_the_answer_is_made_counts(world, people):
    channel = world.chat.add_channel("leads", [people["viewer"]], private=True)

    def join_first(_request):
        world.chat.join(channel, people["manager"])
        return call("query_metric", metrics=["revenue"], final=True)

    world.model.will(join_first)
    assert (await world.ask_in(channel, people["viewer"], "how are we doing?"))[0].text == NEUTRAL


async def test_a_declared_audience_is_that_group_and_each_member(world, people):
    channel = world.chat.add_channel("emea", [people["manager"], people["admin"]])
    applied = await world.apply(f"channels: {{'{world.chat.name}:{channel}': {{audience: regional}}}}")
    assert "joins it later" in applied.notes[0]

    assert "120,000" in (await world.ask_in(channel, people["manager"], QUESTION))[0].text
    for question in (QUESTION, "payroll"):
        assert (await world.ask_in(channel, people["admin"], question))[0].text == NEUTRAL

    await world.apply("people: {us@example.com: {groups: [regional], attributes: {regions: [AMER]}}}")
    assert (await world.ask_in(channel, people["manager"], QUESTION))[0].text == NEUTRAL


@pytest.mark.parametrize("kind", ["guest", "outsider"])
async def test_with_a_guest_or_an_outsider_present_nobody_is_cleared(world, people, kind):
    visitor = world.chat.add_person("visitor", **{kind: True})
    channel = world.chat.add_channel("partners", [people["admin"], visitor], private=True, shared=kind == "outsider")
    thread, direct = await world.ask_in(channel, people["admin"], "sql from products")

    assert thread.text == NEUTRAL
    assert "Share" not in direct.buttons


async def test_errors_and_personal_replies_go_privately(world, people):
    channel = world.chat.add_channel("general", [people["admin"]])
    for text in ("sql select annual_pay::DATE from salaries", "tables", "whoami", "help", "recent"):
        assert (await world.ask_in(channel, people["admin"], text))[0].text == NEUTRAL


async def test_the_prompt_leaves_out_samples_and_a_reply_that_names_hidden_data_goes_privately(world, people):
    general = world.chat.add_channel("general", [people["admin"]])
    world.model.will("We sell tents and stoves.", "Try the Annual Pay column.")

    assert "tents" in (await world.ask_in(general, people["admin"], "what do we sell?"))[0].text
    assert "'Stove'" in world.model.prompts[0]
    assert "AMER" not in world.model.prompts[0]
    assert (await world.ask_in(general, people["admin"], "what else is there?"))[0].text == NEUTRAL


async def test_suggestions_name_nothing_that_the_audience_cannot_see(world, people):
    general = world.chat.add_channel("general", [people["admin"]])
    world.model.will(
        call("run_sql", sql="FROM products", final=True, follow_ups=["And salaries?", "Which is dearest?"])
    )
    thread, _ = await world.ask_in(general, people["admin"], "what do we sell?")

    assert "Which is dearest?" in thread.buttons
    assert "And salaries?" not in thread.buttons


async def test_share_shows_a_preview_posts_once_and_is_audited(world, people):
    manager, general = people["manager"], world.chat.add_channel("general", [people["manager"]])
    _, direct = await world.ask_in(general, manager, "December revenue by product")

    preview = await world.press(manager, direct, "Share")
    assert "will be posted in #general" in preview.text
    assert "120,000" in preview.text
    assert len(world.chat.posted(general)) == 1

    assert (
        "someone else"
        in (await world.press(people["admin"], preview, "Post in #general", on=world.chat.posted(general)[0])).text
    )
    assert "Shared in #general" in (await world.press(manager, preview, "Post in #general")).text
    assert "shared already" in (await world.press(manager, preview, "Post in #general")).text
    neutral, shared = world.chat.posted(general)
    assert (shared.thread, shared.buttons, bool(shared.image)) == (neutral.thread, {}, True)
    assert "Shared by manager@example.com" in shared.text
    (row,) = [row for row in world.rows(schema.audit) if (row.action, row.outcome) == ("share", "done")]
    assert row.who == "manager@example.com"
    assert "gross" in row.footprint


@pytest.mark.parametrize(
    ("change", "said"),
    [("policy", "switched Share off"), ("guest", "Guests or outsiders"), ("grant", "does not cover")],
)
async def test_share_is_checked_again_at_the_click(world, people, change, said):
    manager, general = people["manager"], world.chat.add_channel("general", [people["manager"]])
    preview = await world.press(manager, (await world.ask_in(general, manager, QUESTION))[1], "Share")
    if change == "guest":
        world.chat.join(general, world.chat.add_person("visitor", guest=True))
    else:
        await world.apply("policy: {share: false}" if change == "policy" else "grants: []")

    assert said in (await world.press(manager, preview, "Post in #general")).text
    assert len(world.chat.posted(general)) == 1


async def test_two_people_in_one_thread_each_get_their_own_answer(world, people):
    admin, manager = people["admin"], people["manager"]
    general = world.chat.add_channel("general", [admin, manager])
    neutral, admins = await world.ask_in(general, admin, QUESTION)
    here = {"channel": general, "thread": neutral.thread}

    assert "€120,000" in (await world.ask(manager, "now split that by product", **here)).text

    world.model.otherwise = lambda request: f"About: {request['messages'][-1]['content'].splitlines()[-1]}"
    async with world.watching(admin) as to_admin, world.watching(manager) as to_manager:
        await asyncio.gather(
            world.chat.say(admin, "why, globally?", **here), world.chat.say(manager, "why, locally?", **here)
        )
    assert ["About: why, globally?" in seen.text for seen in to_admin] == [True]
    assert ["About: why, locally?" in seen.text for seen in to_manager] == [True]
    (managers_prompt,) = [
        r["messages"] for r in world.model.requests if r["messages"][-1]["content"].endswith("locally?")
    ]
    assert not any(value in str(managers_prompt) for value in ("AMER", "APAC", "200000", "400,000"))

    for label in ("CSV", "Steps", "Show SQL"):
        assert "someone else's answer" in (await world.press(manager, admins, label, on=neutral)).text

    posted = len(world.chat.posted(general))
    assert await world.ask(manager, "revenue by region", mention=False, **here) is None
    assert len(world.chat.posted(general)) == posted


async def test_a_colleague_builds_on_what_was_posted_with_their_own_access(world, people):
    admin, viewer, manager = people["admin"], people["viewer"], people["manager"]
    channel = world.chat.add_channel("leads", [admin, viewer], private=True)
    answer, _ = await world.ask_in(channel, admin, QUESTION)

    await world.press(viewer, answer, "Show SQL")
    assert "2026-12-01" in world.chat.posted(channel)[-1].text
    assert "only to the person who asked" in (await world.press(viewer, answer, "Steps")).text

    world.model.will("AMER is ahead.")
    await world.ask_in(channel, viewer, "what do you make of that?", thread=answer.thread)
    assert "Sayso answered there" in world.model.prompts[0]

    world.chat.join(channel, manager)
    assert "does not cover" in (await world.press(manager, answer, "CSV")).text
    world.model.will("I cannot say.")
    await world.ask_in(channel, manager, "and for mine?", thread=answer.thread)
    assert QUESTION in world.model.prompts[1]
    assert "AMER" not in world.model.prompts[1]


async def test_only_its_author_can_stop_a_turn(world, people):
    await world.start(pace=AT_ONCE)
    channel, released = (
        world.chat.add_channel("leads", [people["admin"], people["viewer"]], private=True),
        asyncio.Event(),
    )

    async def slowly(_request):
        await released.wait()
        return "Fine."

    world.model.will(slowly)
    await world.chat.say(people["viewer"], "how are we doing?", channel=channel)
    (progress,) = await until(lambda: world.chat.posted(channel))
    await world.chat.click(people["admin"], progress, "Stop")
    await until(lambda: world.chat.direct(people["admin"]))
    released.set()
    await world.settled()

    assert [seen.text[:5] for seen in world.chat.posted(channel)] == ["Fine."]


async def test_a_large_table_has_a_labelled_preview_and_a_whole_file(world, people):
    viewer = people["viewer"]
    channel = world.chat.add_channel("finance", [viewer], private=True)
    sql = "sql select lpad(range::VARCHAR, 6, '0') code, 'Müller' buyer, -range amount from range(12345)"
    thread, _ = await world.ask_in(channel, viewer, sql, deliveries=2)
    assert "of 12,345 rows" in thread.text
    assert len(world.rows(schema.results)) == 1

    await world.press(viewer, thread, "CSV")
    *_, content = [c for seen in world.chat.posted(channel) + world.chat.direct(viewer) for c in seen.files.values()]
    assert content.decode("utf-8-sig").splitlines()[-1] == "012344,Müller,-12344"


async def test_a_long_list_states_its_count_and_its_total_covers_the_rows_that_were_not_kept(world, people):
    lines = "".join(f"{n},1,2026-12-01,EMEA,Item {n},PAID,2.00,0.00\n" for n in range(12_345))
    (world.folder / "data/orders.csv").write_text(FILES["orders.csv"].splitlines(keepends=True)[0] + lines)
    await world.apply(WORKSPACE + "queries: {rows: 1000}")

    answer = await world.ask(people["viewer"], "revenue by product in December 2026")
    assert all(part in answer.text for part in ("Revenue was €24,690", "over 12,345 rows", "First 10 of 12,345 rows"))
