"""One question gives one person the same figures in chat, on a terminal, through the API and through MCP."""

import json

from tests.bots.api.mcp.clients import connected
from tests.program import Program, token_for
from tests.terminal import Terminal

NET_REVENUE = "metrics: {revenue: {table: orders, sql: sum(gross - refund), time: ordered_on, format: currency}}"
QUESTION, FOLLOW_UP = "December revenue", "by product"


async def test_the_regional_manager_gets_the_same_answer_everywhere(world, tmp_path):
    await world.apply(NET_REVENUE)
    manager, laptop = world.linked("manager"), Terminal(tmp_path / "laptop")
    program = Program.of(world, "manager")
    await laptop.confirmed(world, manager, "login", world.address)

    in_chat = await world.ask(manager, QUESTION)
    on_terminal = json.loads((await laptop.run("ask", "--json", QUESTION)).out)
    by_api = await program.ask(QUESTION)
    async with connected(world, token_for(world, "manager")) as client:
        by_mcp = (await client.call_tool("ask_data_agent", {"question": QUESTION})).structured_content
        carried_on = await client.call_tool("continue_mission", {"mission": by_api["mission"], "question": FOLLOW_UP})

    assert "€110,000" in in_chat.text
    for answer in (on_terminal, by_api, by_mcp):
        (result,) = answer["results"]
        assert (result["rows"], result["sources"], answer["verified"]) == ([["110000.00"]], ["orders"], True)
        assert result["sql"] == by_api["results"][0]["sql"]
        assert answer["text"].splitlines()[0] in in_chat.text
        assert "Limited to your access" in answer["text"]

    by_product = [["Tent", "80000.00"], ["Stove", "30000.00"]]
    missions = [each["id"] for each in (await program.get("/missions")).json["items"]]
    (from_chat,) = set(missions) - {on_terminal["mission"], by_api["mission"], by_mcp["mission"]}
    from_terminal = await laptop.run("ask", "--json", "--mission", by_mcp["mission"], FOLLOW_UP)
    for answer in (
        carried_on.structured_content,
        json.loads(from_terminal.out),
        await program.ask(FOLLOW_UP, from_chat),
    ):
        assert answer["results"][0]["rows"] == by_product
