"""Every action against every role and way in. roles.txt says what is expected, and a new action needs a line there."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from bots.cli.local import call_as
from core.actions.action import Arguments, Request
from core.actions.origin import Origin
from core.actions.registry import Registry
from core.actions.runner import Runner
from core.delivery.place import Place
from core.errors import Refusal
from core.linking.links import Identity
from core.rendering.reply import Reply
from tests.fakes.model import call, together
from tests.world import apply_text

LINES = [line.split() for line in Path(__file__).with_name("roles.txt").read_text().splitlines() if line[0] != "#"]
LEAST_ROLE = {name: role for name, role, *_ in LINES}
TOOLS = {name for name, _, *marks in LINES if "tool" in marks}
CHANGING_DATA = {name for name, _, *marks in LINES if "data" in marks}
DECIDING = {"approve", "decline", "undo", "autonomy"}
MAY_RUN = {"viewer": {"viewer"}, "builder": {"viewer", "builder"}, "admin": {"viewer", "builder", "admin"}}

SLACK, TEAMS = Identity("slack", "T1", "U1"), Identity("teams", "tenant", "user")
WAYS = {
    "slack": {"origin": Origin("slack", SLACK, Place.direct(SLACK))},
    "teams": {"origin": Origin("teams", TEAMS, Place.direct(TEAMS))},
    "cli": {"origin": Origin("cli", operator="operator")},
    "channel": {"origin": Origin("slack", SLACK, Place("slack", "C1"))},
    "agent": {"origin": Origin("slack", SLACK, Place.direct(SLACK)), "by_agent": True},
}


@pytest.fixture
def platform():
    return "slack"


async def reached(sayso, caller):
    """The actions whose handlers the real runner lets this call through to."""

    async def handler(_call, _arguments):
        return Reply(text="Reached.")

    registry, names = Registry(), set()
    registry.add("", *(replace(action, arguments=Arguments, handler=handler) for action in sayso.registry))
    runner = Runner(sayso.db, sayso.views, registry, sayso.approvals, sayso.clock)
    for action in registry:
        try:
            await runner.run(caller, Request(action.name, {}))
        except Refusal:
            continue
        names.add(action.name)
    return names


def test_the_table_has_a_line_for_each_action(sayso):
    assert sorted(name for name, *_ in LINES) == sorted(sayso.registry.names)


@pytest.mark.parametrize("way", WAYS)
async def test_each_role_reaches_its_own_actions_and_no_others(sayso, way):
    for role, roles in MAY_RUN.items():
        caller = replace(call_as(sayso, f"{role}@example.com"), **WAYS[way])
        assert await reached(sayso, caller) == {name for name, least in LEAST_ROLE.items() if least in roles}, role


@pytest.mark.parametrize("change", ["people: {admin@example.com: {role: admin, active: false}}", "policy: {ways: []}"])
async def test_a_call_that_began_before_its_way_was_closed_reaches_nothing(sayso, company, change):
    caller = call_as(sayso, "admin@example.com")
    await apply_text(sayso, company, change)
    for way in WAYS.values():
        assert not await reached(sayso, replace(caller, **way))


async def test_the_tools_that_each_role_is_offered(world):
    offered = {}
    for role in MAY_RUN:
        world.model.will("Nothing.")
        await world.ask(world.linked(role), "what is new?")
        tools = {tool["function"]["name"]: tool["function"] for tool in world.model.requests[-1]["tools"]}
        on_request = re.findall(r"[.;] (\w+): ", tools.pop("more_tools", {"description": ""})["description"])
        offered[role] = {*tools, *on_request}

    assert offered == {role: {name for name in TOOLS if LEAST_ROLE[name] in roles} for role, roles in MAY_RUN.items()}
    assert offered["builder"] & CHANGING_DATA
    assert not offered["viewer"] & CHANGING_DATA
    assert not offered["admin"] & DECIDING


async def test_the_model_settles_nothing_and_moves_no_dial(world):
    admin = world.linked("admin")
    await world.ask(admin, "user add new@example.com")
    approval = (await world.ask(admin, "pending")).text.split("ap_")[1][:12]
    commands = (f"approve ap_{approval}", f"decline ap_{approval}", "undo", "autonomy change go ahead")
    tries = [call(name, approval=f"ap_{approval}") for name in DECIDING] + [
        call("administer", command=c) for c in commands
    ]
    world.model.will(together(*tries), "I cannot.")
    await world.ask(admin, "settle that for me")

    results = [message["content"] for message in world.model.requests[-1]["messages"] if message["role"] == "tool"]
    assert [result[:6] for result in results] == ["Error:"] * len(tries)
    assert "1 approval waiting" in (await world.ask(admin, "pending")).text
