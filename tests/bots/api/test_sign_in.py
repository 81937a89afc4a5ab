"""A program signs in with a code that the person types in chat."""

from datetime import timedelta

import pytest

from bots.api.limits import RateLimit
from core.errors import TooMany
from tests.program import Program


@pytest.fixture
def rate_limits():
    return False


async def begin(world, headers=None, **asking):
    code = (await Program(world).request("POST", "/login", headers, json={"client": "A nightly script"} | asking)).json
    return code["user_code"], lambda: Program(world).post("/login/token", device_code=code["device_code"])


async def test_the_person_confirms_a_card_and_the_token_is_collected_once(world):
    await world.start(SAYSO_PUBLIC_URL="https://sayso.example.com")
    manager, viewer = world.linked("manager"), world.linked("viewer")
    code, collect = await begin(world, {"X-Forwarded-For": "10.0.0.1, 192.0.2.7"}, rights="read")

    card = await world.ask(manager, f"login {code.lower()}")
    assert all(part in card.text for part in ("A nightly script", "192.0.2.7", "Read what you can see", "90 days"))
    assert "wrong" in (await world.ask(viewer, code)).text
    assert (await collect()).json == {"token": None}
    await world.press(manager, card, "Confirm")

    program = Program(world, (await collect()).json["token"]["secret"])
    me = (await program.get("/me")).json
    assert (me["email"], me["rights"]) == ("manager@example.com", "read")
    assert (await collect()).error == (422, "refused")
    assert (await program.post("/logout")).status == 200
    assert (await program.get("/me")).status == 401


async def test_a_code_is_no_good_once_denied_seen_by_others_or_old(world):
    manager = world.linked("manager")
    channel = world.chat.add_channel("general", [manager])
    (denied, collect_denied), (seen, collect_seen), (old, collect_old) = [await begin(world) for _ in range(3)]

    card = await world.ask(manager, denied)
    assert "127.0.0.1" in card.text
    await world.press(manager, card, "Deny")
    assert "settled already" in (await world.press(manager, card, "Confirm")).text
    assert "I cancelled it" in (await world.ask_in(channel, manager, f"login {seen}"))[1].text
    assert all("denied" in got.json["error"]["message"] for got in (await collect_denied(), await collect_seen()))

    card = await world.ask(manager, old)
    world.now += timedelta(minutes=10)
    assert "expired" in (await world.press(manager, card, "Confirm")).text
    assert "expired" in (await collect_old()).json["error"]["message"]


async def test_attempts_are_limited_and_a_token_cannot_beget_another(world):
    manager, program = world.linked("manager"), Program.of(world, "manager", "approve")
    code, _ = await begin(world)

    assert (await program.act("enter_sign_in_code", code=code)).error == (403, "forbidden")
    for _ in range(5):
        assert "wrong" in (await world.ask(manager, "login BBBB-BBBB")).text
    assert "too many" in (await world.ask(manager, f"login {code}")).text

    world.now += timedelta(minutes=10)
    assert "Confirm" in (await world.ask(manager, (await begin(world))[0])).buttons
    assert 429 in [(await Program(world).post("/login", client="x")).status for _ in range(25)]


def test_an_allowance_comes_back_evenly_and_is_each_callers_own():
    now = [0.0]
    limit = RateLimit(2, lambda: now[0])
    limit.spend("a"), limit.spend("a"), limit.spend("b")

    with pytest.raises(TooMany) as refused:
        limit.spend("a")
    now[0] += refused.value.seconds
    limit.spend("a")

    assert refused.value.seconds == 30
