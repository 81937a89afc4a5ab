from datetime import timedelta

import pytest

from core.store import schema
from tests.company import WORKSPACE
from tests.fakes.model import call
from tests.typist import Typist
from tests.world import apply_text


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def people(sayso):
    return [Typist(sayso, name) for name in ("admin", "viewer", "manager")]


async def test_the_save_button_keeps_a_relative_period_and_the_menu_runs_it(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, "revenue by region last month")
    assert "Went ahead by itself" in (await world.press(viewer, answer, "Save")).text

    world.now += timedelta(days=31)
    again = await world.press(viewer, await world.ask(viewer, "saved"), "Revenue by region")
    assert all(part in again.text for part in ("January 2027", "1,000", "Verified metric"))
    assert not world.model.requests


async def test_a_shared_query_runs_as_the_caller_and_only_where_its_tables_are_seen(people):
    admin, viewer, manager = people
    for name, sql in {"gross": "SELECT sum(gross) FROM orders", "pay": "FROM salaries"}.items():
        await admin.says(f"sql {sql}")
        await admin.says(f"save as {name}")
    await admin.says("payroll")
    await admin.says("save as wages")
    assert "Nothing is saved as" in await viewer.says("run gross")

    for name in ("gross", "pay", "wages"):
        await admin.gets(f"share saved {name}")
    assert "410,000" in await viewer.says("run GROSS")
    assert "129,000" in await manager.says("run gross")
    await viewer.says("saved")
    assert [fact.label for fact in viewer.answer.reply.facts] == ["gross"]
    for text in ("run pay", "run wages", "show saved pay", "delete saved wages"):
        assert "Nothing is saved as" in await viewer.says(text)
    assert "belongs to admin@example.com" in await viewer.says("delete saved gross")

    await admin.says("unshare saved gross")
    assert "Nothing is saved yet" in await viewer.says("saved")


async def test_what_a_model_wrote_is_only_for_those_cleared_for_what_it_saw(world):
    admin, viewer, manager = (Typist(world.sayso, name) for name in ("admin", "viewer", "manager"))
    world.model.will(call("run_sql", sql="SELECT *, 'AMER' AS best FROM products", title="Prices", final=True))
    await viewer.says("what do things cost?")
    await viewer.says("as a bar chart")
    await viewer.says("save as prices")
    await viewer.gets("share saved prices")

    assert "Nothing is saved as" in await manager.says('run "prices"')
    await admin.says("run prices")
    [result] = admin.answer.results
    assert (result.shape.title, result.chart.type, bool(result.context)) == ("Prices", "bar", True)

    await world.apply(WORKSPACE.replace("viewer, groups: [staff]", "viewer"))
    assert "AMER" not in await viewer.says("saved") + await viewer.says('run "prices"')
    await viewer.gets("delete saved prices")
    assert not world.rows(schema.saved)


async def test_replacing_and_deleting_ask_and_can_be_undone(people):
    viewer = people[1]
    await viewer.says("revenue")
    await viewer.says("save as Figure")
    assert "saved already" in await viewer.says("save as figure")
    await viewer.says("refunds")
    stale = await viewer.asks_for("delete saved figure")
    replaced = await viewer.gets("save as figure")
    assert "has changed since" in await viewer.says(f"approve {stale}")
    assert "30,000" in await viewer.says("run figure")

    await viewer.gets("delete saved figure")
    assert "has changed since" in await viewer.says(f"undo {replaced}")
    await viewer.says("undo")
    await viewer.says(f"undo {replaced}")
    assert "410,000" in await viewer.says("run figure")
    assert "Did you mean “Figure”?" in await viewer.says("run figures")


async def test_ones_own_comes_first_and_namesakes_are_told_apart(people):
    admin, viewer, manager = people
    for person, question in ((viewer, "revenue"), (manager, "refunds")):
        await person.says(question)
        await person.says("save prompt weekly")
        await person.gets("share saved weekly")
    assert "Revenue" in await viewer.says("run weekly")
    assert "Several people" in await admin.says("run weekly")
    await admin.says("saved")
    runs = [button.says for button in admin.answer.reply.menus[0].options]
    assert {(await admin.says(text)).split()[0] for text in runs} == {"Revenue", "Refunds"}


async def test_someone_elses_prompt_can_only_read(world):
    viewer, builder = Typist(world.sayso, "viewer"), Typist(world.sayso, "builder")
    for command in ("unlink", "approve ap_0123", "sql DELETE FROM my.t"):
        assert "That is a command" in await viewer.says(f"save prompt trap: {command}")
    await viewer.says("save prompt tidy: make a copy of the orders")
    await viewer.gets("share saved tidy")

    proposal = call("propose", yaml="descriptions: {orders: Text}")
    bait = call("ask_person", question="Carry on?", choices=["unlink"])
    world.model.will(proposal, call("run_sql", sql="CREATE TABLE my.t AS FROM orders"), bait)
    await builder.says("run tidy")
    assert not builder.answer.reply.suggestions
    assert "make a copy of the orders" in world.model.prompts[0]
    assert "propose" not in [tool["function"]["name"] for tool in world.model.requests[0]["tools"]]
    assert {row.effect_name for row in world.rows(schema.approvals)} == {"saved"}

    world.model.will(proposal)
    await viewer.asks_for("run tidy")


async def test_a_prompt_is_never_read_as_a_command(people):
    viewer = people[1]
    await viewer.says("revenue")
    await viewer.says("save as figure")
    await viewer.says("save prompt again: run figure")
    assert "No model is set up" in await viewer.says("run again")


async def test_ordinary_requests_are_not_swallowed(sayso, company, people):
    viewer = people[1]
    await apply_text(sayso, company, "metrics: {run_rate: {table: orders, sql: sum(gross) * 12}}")
    assert "4,920,000" in await viewer.says("run rate")
    await viewer.says("save as csv")
    assert viewer.answer.reply.files
    assert sayso.registry.read_command("save it as a table called big") is None
    assert "up to 70 characters" in await viewer.says(f"save as {'x' * 71}")
