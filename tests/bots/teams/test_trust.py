"""Who is let in, and what the operator is told when the registration is wrong."""

import time

import aiohttp
import jwt
import pytest

from bots.teams import keys
from bots.teams.doctor import check
from core.errors import Refusal
from core.settings import Settings
from core.store import schema
from tests.fakes.chat import until
from tests.fakes.teams import FakeTeams
from tests.fakes.teams_entra import APP_ID, ISSUER, OTHER_TENANT


def stored(world):
    return [note for note in world.rows(schema.notes) if note.key.startswith("teams")] + world.rows(schema.jobs)


async def test_every_bad_token_gets_401_and_stores_nothing(world, monkeypatch):
    monkeypatch.setattr(keys, "REFETCH_SECONDS", 0)
    chat, url, sign = world.chat, world.chat.service_url, world.chat.entra.sign
    chat.entra.published["for others"] = ["webchat"]
    claims = {"iss": ISSUER, "aud": APP_ID, "serviceurl": url, "exp": time.time() + 600}
    tokens = {
        "garbled": "a.b.c",
        "expired": sign(url, exp=int(time.time()) - 400),
        "never expires": sign(url, exp=None),
        "another bot's": sign(url, aud=OTHER_TENANT),
        "nobody's": sign(url, aud=None),
        "another issuer's": sign(url, iss=f"{ISSUER}.example.com"),
        "for another service": sign(f"{url}other/"),
        "for no service": sign(None),
        "wrongly signed": sign(url, signed_with="for others"),
        "of an unknown key": sign(url, key_id="unknown", signed_with="current"),
        "of a key not endorsed for Teams": sign(url, key_id="for others"),
        "unsigned": jwt.encode(claims, None, "none", headers={"kid": "current"}),
        "symmetric": jwt.encode(claims, "x" * 32, "HS256", headers={"kid": "current"}),
    }
    headers = {"missing": "", "not a bearer": f"Basic {sign(url)}"} | {k: f"Bearer {v}" for k, v in tokens.items()}
    activity = chat.activity(world.linked("admin"), text="help")

    statuses = {name: (await chat.deliver(activity, header))[0] for name, header in headers.items()}
    assert statuses == dict.fromkeys(headers, 401)
    assert not stored(world)
    assert (await chat.deliver(activity, f"Bearer {sign(url)}"))[0] == 200
    assert {name: (await chat.deliver(activity, header))[0] for name, header in headers.items()} == statuses


async def test_other_channels_other_tenants_and_nonsense_are_refused(world):
    good = world.chat.activity(world.linked("admin"), text="help")
    foreign = good | {"channelData": {"tenant": {"id": OTHER_TENANT}}}
    for activity, status in (
        (good | {"channelId": "webchat"}, 403),
        (foreign, 403),
        (good | {"channelData": None}, 403),
        ([good], 400),
        (good | {"text": {}}, 400),
        (good | {"type": "invoke", "name": "fileConsent/invoke", "value": 1}, 400),
        (good | {"type": "invoke", "name": "task/fetch"}, 501),
    ):
        assert (await world.chat.deliver(activity))[0] == status
    assert not stored(world)

    await world.start(TEAMS_OTHER_TENANT_IDS=f"{APP_ID}, {OTHER_TENANT.upper()}")
    assert (await world.chat.deliver(foreign))[0] == 200


async def test_a_new_key_is_fetched_but_not_for_every_request(world, monkeypatch):
    chat, activity = world.chat, world.chat.activity(world.linked("admin"), type="typing")
    chat.entra.published["for others"] = ["msteams"]
    header = f"Bearer {chat.entra.sign(chat.service_url, key_id='for others')}"
    assert ((await chat.deliver(activity, header))[0], chat.entra.key_fetches) == (401, 1)

    monkeypatch.setattr(keys, "REFETCH_SECONDS", 0)
    assert (await chat.deliver(activity, header))[0] == 200


async def test_an_expired_secret_shows_in_the_health_and_loses_no_reply(world):
    async def healthy():
        async with aiohttp.request("GET", f"{world.address}/healthz") as response:
            return (await response.json())["teams"]

    admin, entra = world.linked("admin"), world.chat.entra
    secret, entra.secret = entra.secret, "another"
    entra.bot_tokens.clear()
    await world.chat.say(admin, "whoami")
    await until(lambda: world.chat.api.calls)
    while await healthy():
        assert not world.chat.direct(admin)

    entra.secret = secret
    await world.settled()
    assert await healthy()
    assert len(world.chat.direct(admin)) == 1


@pytest.mark.parametrize(
    ("changed", "state", "said"),
    [
        ({}, "ok", "gave the bot a token"),
        ({"TEAMS_TENANT_ID": ""}, "problem", "needs TEAMS_TENANT_ID"),
        ({"TEAMS_APP_SECRET": ""}, "problem", "needs TEAMS_APP_SECRET"),
        ({"TEAMS_APP_ID": ""}, "problem", "needs TEAMS_APP_ID"),
        ({"TEAMS_TENANT_ID": "example.onmicrosoft.com"}, "problem", "TEAMS_TENANT_ID takes an id"),
        ({"TEAMS_TENANT_ID": OTHER_TENANT}, "problem", "TEAMS_TENANT_ID names no tenant"),
        ({"TEAMS_APP_ID": OTHER_TENANT}, "problem", "TEAMS_APP_ID is not an app"),
        ({"TEAMS_APP_SECRET": "mistyped"}, "problem", "TEAMS_APP_SECRET is wrong"),
        ({"TEAMS_LOGIN_URL": "{}/nothing"}, "problem", "network and TEAMS_LOGIN_URL"),
        ({"TEAMS_METADATA_URL": "{}/keys"}, "problem", "network and TEAMS_METADATA_URL"),
    ],
)
async def test_the_doctor_names_the_next_step(changed, state, said):
    async with FakeTeams().running() as teams:
        variables = teams.environment | {name: value.format(teams.address) for name, value in changed.items()}
        (found,) = await check(Settings.read(variables))

    assert (found.state, said in found.text) == (state, True), found.text


async def test_without_any_variable_teams_is_off():
    assert [found.state for found in await check(Settings.read({}))] == ["off"]


async def test_an_empty_app_id_stops_the_start_rather_than_the_checks(world):
    with pytest.raises(Refusal, match="TEAMS_APP_ID"):
        await world.start(TEAMS_APP_ID="")
