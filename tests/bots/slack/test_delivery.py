import asyncio

import aiohttp
import pytest

from bots.slack import adapter
from bots.slack import platform as sending
from core.errors import Refusal
from tests.fakes.chat import until
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN

CHART = "revenue by region last month"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(sending, "IMAGE_WAITS", (0, 0, 0))


async def test_an_image_is_tried_again_while_slack_processes_it(world):
    world.chat.api.image_refusals = 2

    assert (await world.ask(world.linked("viewer"), CHART)).image


async def test_an_image_that_blocks_refuse_is_shared_as_a_file(world):
    world.chat.api.image_refusals = 99
    reply = await world.ask(world.linked("viewer"), CHART)

    assert "400,000" in reply.text
    assert [content[:4] for content in reply.files.values()] == [b"\x89PNG"]


async def test_refused_blocks_fall_back_to_plain_text(world):
    world.chat.faults["chat.postMessage"] = ["invalid_blocks"]
    reply = await world.ask(world.linked("admin"), "sql select name from customers")

    assert "<!here> & Co" in reply.text
    assert not reply.buttons


async def test_a_refused_file_is_named(world):
    world.chat.faults["files.getUploadURLExternal"] = ["file_uploads_disabled"]
    admin = world.linked("admin")
    async with world.watching(admin) as new:
        await world.chat.say(admin, "sql from products")

    assert "Tent" in new[0].text
    assert "file_uploads_disabled" in new[1].text


@pytest.mark.parametrize("method", ["chat.postMessage", "files.completeUploadExternal"])
async def test_what_arrived_without_a_receipt_is_not_sent_again(world, method):
    world.chat.faults[method] = ["lost"]
    admin = world.linked("admin")
    await world.ask(admin, "sql from products")

    assert [bool(seen.files) for seen in world.chat.direct(admin)] == [False, True]


async def test_a_deaf_socket_is_noticed_and_rebuilt(world, monkeypatch):
    async def healthy():
        async with aiohttp.request("GET", f"{world.address}/healthz") as response:
            return response.status == 200

    monkeypatch.setattr(adapter, "PING_SECONDS", 0.2)
    await world.start()
    connections = world.chat.connections
    world.chat.answers_pings = False
    world.chat.faults["apps.connections.open"] = ["internal_error"] * 999
    await until(lambda: not world.chat.sockets)
    async with asyncio.timeout(30):
        while await healthy():
            pass

    world.chat.answers_pings = True
    world.chat.faults.clear()
    await until(lambda: world.chat.sockets and world.chat.connections > connections)
    assert "400,000" in (await world.ask(world.linked("viewer"), CHART)).text
    assert await healthy()


@pytest.mark.parametrize(
    ("environment", "said"),
    [
        ({"SLACK_BOT_TOKEN": APP_TOKEN, "SLACK_APP_TOKEN": BOT_TOKEN}, "swapped"),
        ({"SLACK_APP_TOKEN": ""}, "needs both"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "refused SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "refused SLACK_APP_TOKEN"),
    ],
)
async def test_a_wrong_token_is_named_at_the_start(world, environment, said):
    with pytest.raises(Refusal, match=said):
        await world.start(**environment)
