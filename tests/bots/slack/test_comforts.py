"""App Home, the message shortcut, and who Slack says is reading."""

import pytest

from bots.slack.doctor import check
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN

PRODUCTS = "sql select max(list_price) from products"


async def open_home(world, person):
    await world.chat.event({"type": "app_home_opened", "user": person, "tab": "home"})
    await world.settled()
    return world.chat.home(person)


async def use_shortcut(world, person, message, question):
    await world.chat.interact(
        person, {"type": "message_action", "callback_id": "ask_about", "message": {"text": message}}
    )
    state = {"values": {"question": {"text": {"type": "plain_text_input", "value": question}}}}
    view = world.chat.api.modals[-1] | {"id": f"V{len(world.chat.api.modals)}", "state": state}
    async with world.watching(person) as new:
        await world.chat.interact(person, {"type": "view_submission", "view": view})
    return new[0]


async def test_home_shows_the_link_state_recent_missions_and_sample_questions(world):
    assert "link CODE" in (await open_home(world, world.chat.add_person("stranger"))).text

    viewer = world.linked("viewer")
    await world.ask(viewer, "refunds last month")
    home = await open_home(world, viewer)
    assert "Linked as viewer@example.com" in home.text
    assert "refunds last month" in home.buttons
    assert "Verified metric" in (await world.press(viewer, home, list(home.buttons)[-1])).text


async def test_the_shortcut_asks_about_a_message_and_never_obeys_it(world):
    viewer = world.linked("viewer")
    world.model.otherwise = "I have no data on that."

    assert "400,000" in (await use_shortcut(world, viewer, "revenue last month", None)).text
    await use_shortcut(world, viewer, "unlink", None)
    await use_shortcut(world, viewer, "Tents are &lt;b&gt; up", "is that so?")
    assert "asking about: Tents are <b> up]\\nis that so?" in world.model.prompts[-1]
    assert "You are viewer" in (await world.ask(viewer, "whoami")).text


async def test_tables_are_native(world):
    viewer = world.linked("viewer")
    await world.ask(viewer, "sql from products")
    reply = world.chat.api.messages[world.chat.api.direct_channel(viewer)][1]

    assert "table" in [block["type"] for block in reply["blocks"]]


@pytest.mark.parametrize("fault", ["missing_scope", 429, 500])
async def test_with_membership_unreadable_nobody_is_cleared(world, fault):
    admin = world.linked("admin")
    world.chat.faults["conversations.members"] = [fault]
    thread, direct = await world.ask_in(world.chat.add_channel("leads", [admin], private=True), admin, PRODUCTS)

    assert (thread.text, "400" in direct.text) == ("I sent this to you directly.", True)


async def test_a_large_channel_takes_few_calls_and_its_last_member_counts(world):
    admin = world.linked("admin")
    crowd = [world.chat.add_person(f"person{number}") for number in range(1000)]
    channel = world.chat.add_channel("all", [admin, *crowd])
    assert "400" in (await world.ask_in(channel, admin, PRODUCTS))[0].text
    assert len(world.chat.calls) < 30

    world.chat.api.users[crowd[-1]]["is_restricted"] = True
    await world.chat.event({"type": "user_change", "user": world.chat.api.users[crowd[-1]]})
    assert "400" not in (await world.ask_in(channel, admin, PRODUCTS))[0].text


async def test_if_no_direct_message_is_possible_the_thread_says_so(world):
    admin = world.linked("admin")
    world.chat.faults["conversations.open"] = ["user_disabled"]
    thread, _ = await world.ask_in(world.chat.add_channel("general", [admin]), admin, "payroll")

    assert "could not message you directly" in thread.text


async def test_doctor_names_a_missing_scope_and_swapped_tokens(world):
    assert [found.state for found in await check(world.settings)] == ["ok"]

    world.chat.api.scopes.remove("files:write")
    assert "Missing scopes: files:write." in (await check(world.settings))[-1].text

    swapped = world.settings.read({"SLACK_BOT_TOKEN": APP_TOKEN, "SLACK_APP_TOKEN": BOT_TOKEN})
    assert "swapped" in (await check(swapped))[0].text
