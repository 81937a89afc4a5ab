import asyncio
import json

import aiohttp
import pytest

from bots.playground.history import History
from bots.playground.platform import PlaygroundPlatform
from bots.playground.roster import PEOPLE
from bots.serving import playing
from core.delivery.place import Place
from core.delivery.platform import Envelope
from core.rendering.reply import Reply
from tests.company import NOW
from tests.world import NO_PROGRESS


@pytest.fixture
async def address(sayso):
    sayso.settings = sayso.settings.model_copy(update={"sayso_port": 0, "sayso_host": "127.0.0.2"})
    async with playing(sayso, NO_PROGRESS) as address:
        yield address


@pytest.fixture
async def client(address):
    async with aiohttp.ClientSession(address) as client:
        yield client


async def history(client, person):
    async with client.ws_connect(f"/people/{person}/posts") as socket:
        return await socket.receive_json()


async def ask(client, person, text, conversation="direct"):
    """Sayso's first post in that conversation."""
    async with client.ws_connect(f"/people/{person}/posts") as socket, asyncio.timeout(30):
        await socket.receive_json()
        await client.post(f"/people/{person}/messages", json={"conversation": conversation, "text": text})
        while True:
            (post,) = await socket.receive_json()
            if (post["author"], post["conversation"]) == ("sayso", conversation):
                return post


async def test_it_listens_on_loopback_whatever_the_host_setting(address):
    assert address.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:80", "Origin": "http://localhost.elsewhere.example:80"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_other_sites_can_neither_ask_nor_read(client, headers):
    asked = await client.post("/people/admin/messages", json={"conversation": "direct", "text": "hi"}, headers=headers)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await client.ws_connect("/people/admin/posts", headers=headers)

    assert asked.status == 403
    assert await history(client, "admin") == []


async def test_it_answers_through_a_tunnel_on_another_port(client):
    response = await client.get("/setup", headers={"Host": "localhost:8000", "Origin": "http://localhost:8000"})

    assert response.status == 200


async def test_every_response_forbids_outside_content_and_framing(client):
    for path, status in {"/": 200, "/page/app.js": 200, "/files/unknown": 404}.items():
        response = await client.get(path)
        policy = response.headers["Content-Security-Policy"]

        assert response.status == status
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy


async def test_only_the_id_and_label_of_a_button_leave_the_server(client):
    post = await ask(client, "admin", "revenue by month")
    body = post["body"]

    for buttons in (body["buttons"], body["menus"][0]["options"], body["suggestions"]):
        assert {tuple(button) for button in buttons} == {("id", "label")}
    assert "footprint" not in json.dumps(post)


async def test_a_person_gets_only_their_own_messages_and_channels(client):
    for conversation in ("direct", "emea-sales", "general"):
        await ask(client, "admin", "new", conversation)

    assert {person: {post["conversation"] for post in await history(client, person)} for person in PEOPLE} == {
        "admin": {"direct", "emea-sales", "general"},
        "manager": {"emea-sales", "general"},
        "viewer": {"general"},
    }


async def test_bad_input_is_refused_in_words_and_leaves_nothing_behind(client):
    private = await ask(client, "admin", "revenue")
    button = private["body"]["buttons"][0]["id"]
    cases = [
        ("nobody/messages", {"conversation": "direct", "text": "hi"}, "no such person"),
        ("viewer/messages", {"conversation": "direct", "text": " \n"}, "empty"),
        ("viewer/messages", ["hi"], "cannot be read"),
        ("viewer/messages", {"conversation": "direct", "text": "x" * 2**20}, "too long"),
        ("viewer/messages", {"conversation": "emea-sales", "text": "hi"}, "not in that channel"),
        ("viewer/messages", {"conversation": "random", "text": "hi"}, "not in that channel"),
        ("admin/messages", {"conversation": "general", "thread": private["id"], "text": "hi"}, "not in this channel"),
        ("viewer/clicks", {"post": private["id"], "button": button}, "no longer there"),
        ("admin/clicks", {"post": private["id"], "button": "unknown"}, "no longer there"),
    ]
    for path, event, words in cases:
        response = await client.post(f"/people/{path}", json=event)

        assert response.status == 400
        assert words in await response.text()
    assert await history(client, "viewer") == []


async def test_a_second_attempt_to_send_does_not_double_a_post():
    said, admin = History(lambda: NOW), PEOPLE["admin"]
    for _attempt in range(2):
        await PlaygroundPlatform(said, tray=None).send(
            Envelope(Place.direct(admin.identity), "key"), Reply(text="Once.")
        )

    with said.watch(admin) as (posts, _later):
        assert [post.body.text for post in posts] == ["Once."]
