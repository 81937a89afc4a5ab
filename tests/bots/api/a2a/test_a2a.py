"""The official A2A client against a running server."""

import contextlib
import subprocess
import sys

import httpx
import pytest
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.helpers import get_data_parts, get_message_text, get_raw_parts, new_text_message
from a2a.types import GetTaskRequest, Role, SendMessageRequest
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError

from bots.cli.local import call_as
from core.actions.action import Request
from core.store import schema
from tests.fakes.model import call
from tests.program import token_for
from tests.scheduling import approved


@pytest.fixture
async def world(world, unused_tcp_port):
    """A card holds the server's address, so its port must be known beforehand."""
    await world.start(model=False, SAYSO_PORT=str(unused_tcp_port))
    return world


async def publish(world, who="builder", **wish):
    async def carry_out(action, **arguments):
        caller, run = call_as(world.sayso, f"{who}@example.com"), world.sayso.runner.run
        if approval := getattr(await run(caller, Request(action, arguments)), "approval_id", None):
            await run(caller, Request("approve", {"approval": approval}))

    await carry_out("schedule", when="every Monday at 9", to="me", **wish)
    (schedule,) = [row.id for row in world.rows(schema.schedules) if '"publication":null' in row.about]
    await carry_out("publish_schedule", schedule=schedule)
    return f"{world.address}/a2a/{schedule}"


def http_as(world, who, rights="read"):
    secret = token_for(world, who, rights)
    return httpx.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, timeout=30, verify=False, trust_env=False)


@contextlib.asynccontextmanager
async def agent_as(world, who, url, rights="read"):
    async with http_as(world, who, rights) as http:
        yield await create_client(url, ClientConfig(httpx_client=http))


async def send(agent, text):
    request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
    (response,) = [each async for each in agent.send_message(request)]
    return response.message


async def rpc(http, url, method, params, version="1.0"):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return (await http.post(url, json=body, headers={"A2A-Version": version})).json()


def saying(*parts, **more):
    return {"message": {"messageId": "1", "role": "ROLE_USER", "parts": list(parts) or [{"text": "run"}], **more}}


async def test_two_callers_get_their_own_figures(world):
    url = await publish(world, what="revenue by product last month")
    for who, expected in (("viewer", [240_000, 160_000]), ("manager", [90_000, 30_000])):
        async with agent_as(world, who, url) as agent:
            message = await send(agent, "run")
        (figures,) = [part for part in get_data_parts(message.parts) if part["columns"] == ["product", "revenue"]]
        assert [float(revenue) for _, revenue in figures["rows"]] == expected
        assert f"€{expected[0]:,}" in get_message_text(message)
        assert {png[:4] for png in get_raw_parts(message.parts)} == {b"\x89PNG"}

    calls = [(row.who, row.origin[:4]) for row in world.rows(schema.audit) if row.action == "call_published"]
    assert calls == [("viewer@example.com", "a2a:"), ("manager@example.com", "a2a:")]
    mission = f"{world.address}/api/v1/missions/{message.metadata['mission']}"
    async with http_as(world, "manager") as own, http_as(world, "builder") as owner:
        assert "€90,000" in (await own.get(mission)).json()["turns"][0]["text"]
        assert (await owner.get(mission)).status_code == 404


async def test_a_token_finds_only_what_its_person_is_cleared_for(world):
    revenue, payroll = await publish(world, what="revenue last month"), await publish(world, "admin", what="payroll")
    unknown, card = f"{world.address}/a2a/sch_0", "/.well-known/agent-card.json"
    async with http_as(world, "viewer") as http:
        assert [each["url"] for each in (await http.get(f"{world.address}/a2a")).json()["items"]] == [revenue]
        found = await A2ACardResolver(http, revenue).get_agent_card()
        assert found.name == "Revenue last month"
        assert found.security_schemes["sayso"].http_auth_security_scheme.scheme == "bearer"

        hidden, missing = await http.get(payroll + card), await http.get(unknown + card)
        assert (hidden.status_code, hidden.text) == (404, missing.text)
        assert await rpc(http, payroll, "SendMessage", saying()) == await rpc(http, unknown, "SendMessage", saying())

        await world.apply("policy: {ways: [slack, api]}")
        assert (await http.post(revenue, json={})).status_code == 403
        del http.headers["Authorization"]
        refused = [await http.get(revenue + card), await http.get(f"{world.address}/a2a"), await http.post(revenue)]
        assert [response.status_code for response in refused] == [401] * 3


async def test_what_it_does_not_do_is_refused_and_runs_nothing(world, caplog):
    caplog.set_level("CRITICAL", "a2a")  # it logs the garbled id, which xdist cannot put in a report
    url = await publish(world, what="revenue last month")
    async with agent_as(world, "viewer", url) as agent:
        with pytest.raises(InvalidParamsError, match="takes no questions"):
            await send(agent, "and in EMEA?")
        with pytest.raises(TaskNotFoundError):
            await agent.get_task(GetTaskRequest(id="any"))
    own_address = f"{world.address}/healthz"
    refused = [
        ("SendMessage", saying() | {"configuration": {"taskPushNotificationConfig": {"url": own_address}}}, -32003),
        ("CreateTaskPushNotificationConfig", {"taskId": "any", "url": own_address}, -32003),
        ("SendMessage", saying({"url": own_address}), -32005),
        ("SendMessage", saying({"data": {"region": "EMEA"}}), -32005),
        ("SendMessage", saying() | {"configuration": {"acceptedOutputModes": ["audio/*"]}}, -32005),
        ("SendMessage", saying(taskId="any"), -32001),
        ("SendMessage", {}, -32602),
        ("SendStreamingMessage", saying(), -32004),
    ]
    async with http_as(world, "viewer") as http:
        for method, params, code in refused:
            assert (await rpc(http, url, method, params))["error"]["code"] == code, params
        garbled = await http.post(url, content=rb'{"jsonrpc": "2.0", "id": "\ud800", "method": "x"}')
        assert garbled.json()["error"]["code"] == -32600
    assert not world.rows(schema.missions)


@pytest.mark.services
async def test_a_client_of_protocol_0_3_gets_only_the_types_it_accepts(world):
    url = await publish(world, what="revenue by product last month")
    message = {"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "run"}]}
    async with http_as(world, "manager") as http:
        params = {"message": message, "configuration": {"acceptedOutputModes": ["text"]}}
        (part,) = (await rpc(http, url, "message/send", params, "0.3"))["result"]["parts"]
    assert "€90,000" in part["text"]


@pytest.mark.services
async def test_the_owners_prompt_can_only_read_for_a_caller(world):
    await world.start(SAYSO_PORT=str(world.settings.sayso_port))
    url = await publish(world, what="tidy up the product list", afresh=True, may_change=True)
    world.model.will(call("change_data", sql="create table my.copy as select * from products"), "I could not.")
    async with agent_as(world, "admin", url, "approve") as agent:
        assert "I could not." in get_message_text(await send(agent, "run"))
    assert "no tool named change_data" in world.model.last_tool_result


@pytest.mark.services
async def test_published_from_chat_it_gives_large_integers_exactly_and_long_results_in_part(world):
    builder = world.linked("builder")
    await world.ask(builder, "sql select 9007199254740993 + n as id from range(1500) as t(n) order by 1")
    _, schedule = await approved(world, builder, "every Monday at 9 send me this")
    card = await world.press(builder, await world.ask(builder, schedule), "Publish")
    assert "9007199254740993" in card.text
    await world.press(builder, card, "Approve")
    assert schedule in (await world.ask(world.linked("viewer"), "published")).text

    async with agent_as(world, "viewer", f"{world.address}/a2a/{schedule}") as agent:
        (figures,) = get_data_parts((await send(agent, "run")).parts)
    assert figures["rows"][0] == ["9007199254740993"]
    assert (len(figures["rows"]), figures["row_count"], figures["truncated"]) == (1000, 1500, True)


@pytest.mark.services
def test_the_sdk_is_not_loaded_with_the_server():
    check = "import sys, bots.server, bots.api.site; sys.exit('a2a' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
