"""The official MCP client, and the steps of an OAuth sign-in as a client and a browser take them."""

import base64
import contextlib
import hashlib
import html
import re

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from yarl import URL

CALLBACK = "https://agent.example.com/callback"
VERIFIER = "v" * 50
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@contextlib.asynccontextmanager
async def connected(world, token=None, auth=None, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, auth=auth, timeout=90, trust_env=False, verify=False) as http,
        Client(streamable_http_client(f"{world.address}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def ping(http, token, **headers):
    headers |= {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    response = await http.post("/mcp", json=PING, headers=headers)
    await response.read()
    return response


async def register(http, **metadata):
    metadata = {"client_name": "Editor", "redirect_uris": [CALLBACK]} | metadata
    return await (await http.post("/register", json=metadata)).json()


def authorize_path(client, **changes):
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    query = {"client_id": client["client_id"], "redirect_uri": client["redirect_uris"][0], "response_type": "code"}
    return URL("/authorize").with_query(query | {"code_challenge": challenge, "state": "s&1"} | changes)


def code_and_ticket(page):
    return re.search(r'id="code">(.*?)<', page)[1], html.unescape(re.search(r'data-ticket="(.*?)"', page)[1])


async def look(http, ticket):
    return await (await http.post("/authorize/consent", data=ticket)).json()


async def decide(world, http, person, page, label="Confirm"):
    """The card that the person saw, and what the page then learnt."""
    code, ticket = code_and_ticket(page)
    card = await world.ask(person, code)
    assert await look(http, ticket) == {}
    await world.press(person, card, label)
    return card, await look(http, ticket)


async def code_for(world, http, person, client, **changes):
    page = await (await http.get(authorize_path(client, **changes))).text()
    return URL((await decide(world, http, person, page))[1]["go_to"]).query["code"]


async def as_client(http, path, client, **form):
    credentials = {name: client[name] for name in ("client_id", "client_secret") if name in client}
    return await (await http.post(path, data=credentials | form)).json(content_type=None)


async def redeem(http, client, code, **changes):
    form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": client["redirect_uris"][0]} | changes
    return await as_client(http, "/token", client, grant_type="authorization_code", **form)


async def refresh(http, client, issued, **form):
    form |= {"grant_type": "refresh_token", "refresh_token": issued["refresh_token"]}
    return await as_client(http, "/token", client, **form)
