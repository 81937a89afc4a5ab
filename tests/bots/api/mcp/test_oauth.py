import asyncio
from datetime import timedelta

import aiohttp
import pytest
from mcp.client.oauth import BrowserAuth
from yarl import URL

from core.linking import oauth_clients
from core.store import schema
from tests.bots.api.mcp.clients import (
    as_client,
    authorize_path,
    code_and_ticket,
    code_for,
    connected,
    decide,
    look,
    ping,
    redeem,
    refresh,
    register,
)


@pytest.fixture
def manager(world):
    return world.linked("manager")


@pytest.fixture
async def client(http):
    return await register(http)


@pytest.fixture
async def issued(world, http, manager, client):
    return await redeem(http, client, await code_for(world, http, manager, client))


async def test_the_official_client_signs_in_refreshes_and_is_revoked_from_chat(world, http, manager):
    opened = asyncio.Queue()

    async def browse():
        async with aiohttp.ClientSession() as browser:
            page = await (await browser.get(await opened.get())).text()
            card, outcome = await decide(world, http, manager, page)
            await browser.get(outcome["go_to"])
            return card

    browsing = asyncio.create_task(browse())
    async with connected(world, auth=BrowserAuth("Editor", open_url=opened.put)) as official:
        card = await browsing
        for shown in ("Editor", "127.0.0.1 (your own computer)", "Asking from", "It cannot approve them"):
            assert shown in card.text
        (first,) = world.rows(schema.tokens)

        world.now += timedelta(hours=2)
        answer = await official.call_tool("ask_data_agent", {"question": "revenue in December 2026"})
        assert answer.structured_content["results"][0]["rows"] == [["120000.00"]]
    (token,) = world.rows(schema.tokens)
    assert (token.id, token.rights, token.expires_at) == (first.id, "write", first.expires_at)
    assert token.digest != first.digest
    assert "You have 1 token" in (await world.ask(manager, "tokens")).text
    await world.ask(manager, f"revoke {token.id}")
    assert world.rows(schema.refresh_tokens) == []


@pytest.mark.services
async def test_a_code_needs_its_client_its_verifier_and_its_address_and_works_once(world, http, manager, client):
    code = await code_for(world, http, manager, client, scope="read approve offline_access")
    assert (await redeem(http, client, code, code_verifier="w" * 50))["error"] == "invalid_grant"
    assert (await redeem(http, client, code, redirect_uri="https://example.org/"))["error"] == "invalid_request"
    assert (await redeem(http, client, code, client_secret="wrong"))["error"] == "invalid_client"
    assert (await redeem(http, await register(http), code))["error"] == "invalid_grant"
    first, second = await asyncio.gather(redeem(http, client, code), redeem(http, client, code))
    issued, lost = (first, second) if "scope" in first else (second, first)
    assert (issued["scope"], lost["error"]) == ("read", "invalid_grant")
    assert (await refresh(http, client, issued, scope="read write"))["error"] == "invalid_scope"

    bearer = {"Authorization": f"Bearer {issued['access_token']}"}
    assert (await http.get("/api/v1/missions", headers=bearer)).status == 401
    assert (await ping(http, issued["refresh_token"])).status == 401
    stored = str([world.rows(table) for table in schema.metadata.tables.values()])
    for secret in (code, client["client_secret"], issued["access_token"][:40], *issued["refresh_token"].split(".")):
        assert secret not in stored

    late = await code_for(world, http, manager, client)
    world.now += timedelta(minutes=3)
    assert (await redeem(http, client, late))["error"] == "invalid_grant"


@pytest.mark.services
async def test_refreshing_replaces_both_secrets_and_a_replay_ends_the_sign_in(world, http, client, issued):
    world.now += timedelta(hours=1)
    secret = issued["access_token"].partition(".")[0]
    for stale in (issued["access_token"], secret, f"{secret}.", f"{secret}.99999999999"):
        assert (await ping(http, stale)).status == 401
    assert (await refresh(http, await register(http), issued))["error"] == "invalid_grant"

    renewed = await refresh(http, client, issued)
    assert (await refresh(http, client, issued))["error"] == "invalid_grant"
    assert (await ping(http, renewed["access_token"])).status == 200

    world.now += timedelta(minutes=2)
    assert (await refresh(http, client, issued))["error"] == "invalid_grant"
    assert (await ping(http, renewed["access_token"])).status == 401
    assert (await refresh(http, client, renewed))["error"] == "invalid_grant"
    assert "a spent refresh token was used again" in world.rows(schema.audit)[-1].detail


@pytest.mark.services
@pytest.mark.parametrize("ending", ["chat", "access_token", "refresh_token", "disabled", "expired"])
async def test_however_a_sign_in_ends_both_secrets_fail_at_once(world, http, manager, client, issued, ending):
    assert (await ping(http, issued["access_token"])).status == 200
    match ending:
        case "chat":
            await world.ask(manager, f"revoke {world.rows(schema.tokens)[0].id}")
        case "disabled":
            admin = world.linked("admin")
            await world.press(admin, await world.ask(admin, "user disable manager@example.com"), "Approve")
        case "expired":
            world.now += timedelta(days=90)
        case _:
            await as_client(http, "/revoke", client, token=issued[ending])
    assert (await ping(http, issued["access_token"])).status == 401
    assert (await refresh(http, client, issued))["error"] == "invalid_grant"


@pytest.mark.services
async def test_the_page_escapes_names_and_sends_no_one_to_a_site_they_did_not_confirm(world, http, manager):
    client = await register(http, client_name="<script>x</script>\nSends your browser on to: example.org")
    response = await http.get(authorize_path(client))
    page = await response.text()
    assert "<script>x" not in page and "&lt;script&gt;x" in page
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    passed_on = await (await http.get(response.url.relative())).text()

    card, outcome = await decide(world, http, manager, page, "Deny")
    assert "agent.example.com" in card.text
    assert outcome == {"said": "The sign-in was denied.", "go_to": None}
    assert await look(http, code_and_ticket(passed_on)[1]) == {}
    for wrong in ("", "é", response.url.query["ticket"]):
        assert "not valid" in (await look(http, wrong))["said"]

    faults = {"redirect_uri": "https://example.org/", "response_type": "token", "client_id": "\0"}
    for name, value in (faults | {"code_challenge_method": "plain", "resource": "https://example.org/mcp"}).items():
        response = await http.get(authorize_path(client, **{name: value}), allow_redirects=False)
        assert (response.status, response.content_type) == (400, "text/html")

    local = await register(http, redirect_uris=["http://localhost:1/back"])
    page = await (await http.get(authorize_path(local))).text()
    back = URL((await decide(world, http, manager, page, "Deny"))[1]["go_to"])
    assert dict(back.query) == {"error": "access_denied", "state": "s&1"}


@pytest.mark.services
async def test_registering_is_limited_and_only_a_used_registration_lasts(world, http, client, issued, monkeypatch):
    assert (await register(http, redirect_uris=["javascript:alert(1)"]))["error"] == "invalid_redirect_uri"
    assert (await http.post("/register", json={"client_name": "x" * 20_000})).status == 413
    monkeypatch.setattr(oauth_clients, "MOST_UNUSED", 3)
    replies = [await register(http) for _ in range(30)]
    assert replies[-1]["error"]["code"] == "too_many"
    assert len(world.rows(schema.oauth_clients)) == 1 + 3

    world.now += timedelta(days=1)
    for row in world.rows(schema.oauth_clients):
        status = (await http.get(authorize_path(client, client_id=row.id))).status
        assert status == (200 if row.id == client["client_id"] else 400)


@pytest.mark.services
async def test_a_sign_in_begun_on_one_server_is_finished_on_another(world, http, manager, client):
    page = await (await http.get(authorize_path(client))).text()
    await world.start()
    async with aiohttp.ClientSession(world.address) as other:
        _, outcome = await decide(world, other, manager, page)
        issued = await redeem(other, client, URL(outcome["go_to"]).query["code"])
        assert (await ping(other, issued["access_token"])).status == 200
