import base64
import json
import subprocess
import sys

import aiohttp
import pytest
from mcp import MCPError

from core.semantic.query import MetricQuery
from core.store import schema
from tests.bots.api.mcp.clients import connected, ping
from tests.fakes.model import call
from tests.program import token_for

COPY = "CREATE TABLE my.copy AS FROM orders"
DELETE = "DELETE FROM my.copy WHERE id = 8"


async def used(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def charts(result):
    return [part for part in result.content if part.type == "image" and base64.b64decode(part.data)[1:4] == b"PNG"]


@pytest.mark.parametrize("mode", ["auto", pytest.param("legacy", marks=pytest.mark.services)])
async def test_a_mission_is_asked_carried_on_and_read_again_by_its_owner_alone(world, mode):
    async with connected(world, token_for(world, "manager"), mode=mode) as client:
        answer = await used(client, "ask_data_agent", question="revenue last month")
        mission, (result,) = answer["mission"], answer["results"]
        assert (result["rows"], result["sources"], answer["verified"]) == ([["120000.00"]], ["orders"], True)
        assert "120,000" in answer["text"] and "sum(" in result["sql"].lower()

        stages = []

        async def on_progress(progress, total, message):
            stages.append(message)

        follow_up = {"mission": mission, "question": "by product"}
        split = await client.call_tool("continue_mission", follow_up, progress_callback=on_progress)
        assert split.structured_content["results"][0]["rows"] == [["Tent", "90000.00"], ["Stove", "30000.00"]]
        assert len(charts(split)) == 1
        assert stages and all(mission in stage for stage in stages)

        turns = (await used(client, "get_mission", mission=mission))["turns"]
        assert [turn["question"] for turn in turns] == ["by product", "revenue last month"]
        assert [each["id"] for each in (await used(client, "list_missions"))["items"]] == [mission]

    async with connected(world, token_for(world, "admin"), mode=mode) as other:
        unknown = await refused(other, "get_mission", mission="m_0")
        assert await refused(other, "get_mission", mission=mission) == unknown.replace("m_0", mission)
        assert await refused(other, "continue_mission", **follow_up) == unknown.replace("m_0", mission)
        assert "120" not in (await refused(other, "get_result", result=result["id"])).replace(result["id"], "")
        assert (await used(other, "list_missions"))["items"] == []


@pytest.mark.services
async def test_the_actions_tools_obey_grants_and_long_results_are_paged(world):
    async with connected(world, token_for(world, "manager")) as client:
        tables = (await used(client, "list_tables"))["text"]
        assert "orders" in tables and "salaries" not in tables
        assert "payroll" not in (await used(client, "list_metrics"))["text"]
        assert "refunds" in (await used(client, "search_catalog", words="refund"))["text"]
        assert "Before refunds." in (await used(client, "describe_table", table="orders"))["text"]
        regions = (await used(client, "look_up_values", table="orders", column="region"))["text"]
        assert "EMEA" in regions and "AMER" not in regions
        assert "salaries" in await refused(client, "run_sql", sql="SELECT * FROM salaries")
        assert "sql: Field required" in await refused(client, "run_sql")
        assert "limit" in await refused(client, "get_result", result="r_1", limit=0)
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("approve", {"approval": "ap_1"})

        by_product = {"metrics": ["revenue"], "by": ["product"], "period": "last month"}
        plain = await client.call_tool("query_metric", by_product | {"chart": None})
        assert "Limited to your access" in plain.structured_content["text"] and not charts(plain)
        assert charts(await client.call_tool("query_metric", by_product | {"chart": "bar"}))
        later = {"result": plain.structured_content["result"]["id"], "chart": True}
        assert charts(await client.call_tool("get_result", later))

        page = (await used(client, "run_sql", sql="SELECT range, repeat('x', 100) FROM range(700) ORDER BY 1"))[
            "result"
        ]
        assert (len(page["rows"]), page["row_count"], page["truncated"]) == (100, 700, True)
        rows = list(page["rows"])
        while "next" in page:
            page = await used(client, "get_result", result=page["id"], offset=page["next"], limit=1000)
            assert len(page["rows"]) < 300
            rows += page["rows"]
        assert [row[0] for row in rows] == list(range(700))


async def test_a_write_waits_and_only_the_person_can_approve_it(world):
    builder, counting = world.linked("builder"), "SELECT count(*) FROM my.copy"
    async with connected(world, token_for(world, "builder", "approve")) as client:
        await used(client, "run_sql", sql=COPY)
        async with world.watching(builder) as cards:
            waiting = await used(client, "run_sql", sql=DELETE)
        assert waiting["status"] == "waiting" and "waiting for approval" in waiting["note"]
        for words in (f"approve {waiting['approval']}", "autonomy change go ahead"):
            assert "own say-so" in await refused(client, "ask_data_agent", question=words)
        assert world.rows(schema.autonomy) == []
        assert (await used(client, "run_sql", sql=counting))["result"]["rows"] == [[8]]

        await world.press(builder, cards[0], "Approve")
        assert (await used(client, "run_sql", sql=counting))["result"]["rows"] == [[7]]


@pytest.mark.services
async def test_a_write_that_the_agent_makes_waits_too(world):
    world.model.will(call("change_data", sql=DELETE))
    async with connected(world, token_for(world, "builder", "approve")) as client:
        await used(client, "run_sql", sql=COPY)
        answer = await used(client, "ask_data_agent", question="Please delete the eighth order from my copy")
    assert answer["status"] == "waiting" and "waiting for approval" in answer["note"]
    assert [row.id for row in world.rows(schema.approvals) if row.state == "waiting"] == [answer["approval"]]


@pytest.mark.services
async def test_the_list_fits_the_token_the_role_and_the_policy(world):
    async def listed(name, rights):
        async with connected(world, token_for(world, name, rights)) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    def writers(tools):
        return {name for name, tool in tools.items() if not tool.annotations.read_only_hint}

    tools = await listed("builder", "write")
    assert len(tools) == 12
    assert tools["query_metric"].input_schema == MetricQuery.model_json_schema()
    assert writers(tools) == {"ask_data_agent", "continue_mission", "run_sql"}
    assert writers(await listed("viewer", "write")) == {"ask_data_agent", "continue_mission"}
    assert writers(await listed("builder", "read")) == set()

    await world.apply("policy: {tools_off: [look_up_values]}")
    assert tools.keys() - (await listed("builder", "write")).keys() == {"look_up_values"}
    async with connected(world, token_for(world, "builder", "read")) as client:
        assert "switched look_up_values off" in await refused(client, "look_up_values", table="orders", column="id")
        assert await refused(client, "run_sql", sql=COPY) == "This token can only read."


@pytest.mark.services
async def test_behind_a_proxy_the_public_address_is_the_only_origin_and_the_issuer(world):
    await world.start(SAYSO_PUBLIC_URL="https://sayso.example.com/")
    async with aiohttp.ClientSession(world.address) as proxy:
        token = token_for(world, "viewer")
        assert (await ping(proxy, token, Host="sayso.internal:3978")).status == 200
        assert (await ping(proxy, token, Host="sayso.example.com", Origin="https://sayso.example.com")).status == 200
        for origin in ("http://rebound.example.org", "https://sayso.example.com.example.org", "null"):
            assert (await ping(proxy, token, Host="rebound.example.org", Origin=origin)).status == 403

        challenge = (await ping(proxy, "wrong", Host="rebound.example.org")).headers["WWW-Authenticate"]
        assert 'resource_metadata="https://sayso.example.com/.well-known/oauth-protected-resource/mcp"' in challenge
        metadata = await (await proxy.get("/.well-known/oauth-authorization-server")).json()
        assert metadata["token_endpoint"] == "https://sayso.example.com/token"


@pytest.mark.services
async def test_without_tls_there_are_bearer_tokens_and_no_oauth(world):
    await world.start(SAYSO_PUBLIC_URL="http://sayso.example.com")
    async with aiohttp.ClientSession(world.address) as plain:
        assert (await ping(plain, token_for(world, "viewer"))).status == 200
        assert "resource_metadata" not in (await ping(plain, "")).headers["WWW-Authenticate"]
        assert "needs an https address" in await (await plain.post("/register", json={})).text()


@pytest.mark.services
def test_mounting_it_does_not_import_the_sdk():
    check = "import sys, bots.api.mcp.mount; sys.exit('mcp' in sys.modules or 'starlette' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
