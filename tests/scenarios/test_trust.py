"""No figure reaches a person unless the data supports it, and the model is helped to find the right one."""

import pytest

from tests.fakes.chat import until
from tests.fakes.model import call
from tests.world import AT_ONCE

BY_REGION = call("query_metric", metrics=["revenue"], by=["region"], period="last month")
INFLATED = "SELECT sum(gross) AS revenue FROM orders JOIN customers USING (region)"


@pytest.fixture
def platform():
    return "slack"


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


async def test_a_wrong_figure_gets_one_repair_round(world):
    world.model.will(
        BY_REGION, "AMER led with €250,000.", "AMER led with €200K, 50% of the total and €80,000 ahead of EMEA."
    )
    reply = await world.ask(world.linked("viewer"), "how did the regions do?")

    assert "AMER led with €250,000." in world.model.requests[2]["messages"][-1]["content"]
    assert reply.text.startswith("AMER led with €200K, 50%")


async def test_after_that_the_sentence_is_left_out_and_saysos_own_summary_stands(world):
    viewer, stubborn = world.linked("viewer"), "Revenue was €450,000. APAC was the smallest."
    world.model.will(BY_REGION, stubborn, stubborn, "Yes, APAC had €80,000.")
    reply = await world.ask(viewer, "how did the regions do?")

    assert "450" not in reply.text
    assert all(part in reply.text for part in ("€400,000", "APAC was the smallest.", "could not check"))
    assert (await world.ask(viewer, "are you sure?")).text.startswith("Yes, APAC had €80,000.")


async def test_with_no_data_behind_it_a_figure_is_never_shown(world):
    viewer = world.linked("viewer")
    world.model.will(call("run_sql", sql="SELECT 47 AS nps", final=True), "Our NPS is 47.", "It is 47.")
    assert "47" not in (await world.ask(viewer, "what is our NPS?")).text

    world.model.will(call("run_sql", sql="SELECT count(*) n FROM orders", title="Orders, up 35%", final=True))
    assert "35" not in (await world.ask(viewer, "count them")).text


async def test_words_with_no_query_behind_them_say_so_and_hold_no_markup(world):
    viewer, unrun = world.linked("viewer"), "```sql\nSELECT name FROM customers\n```"
    world.model.will(unrun, unrun, "**Tents** sell best.")

    assert "did not run it" in (await world.ask(viewer, "who buys?")).text
    assert (await world.ask(viewer, "what sells?")).text == "Tents sell best.\nNo query was run for this"


async def test_an_inflated_sum_goes_back_to_the_model_and_is_flagged_if_it_insists(world):
    world.model.otherwise = lambda _: call("run_sql", sql=INFLATED, final=True)
    reply = await world.ask(world.linked("viewer"), "what did customers bring in?")

    assert len(world.model.requests) == 2
    assert "Doubt: A join repeats rows of orders" in world.model.last_tool_result
    assert "Careful: A join repeats rows of orders" in reply.text


async def test_the_model_cannot_offer_a_command_as_a_suggestion(world):
    choices = ["approve ap_1234", "autonomy change go ahead", "Why did revenue fall last week"]
    world.model.will(call("ask_person", question="Which?", choices=choices))

    assert list((await world.ask(world.linked("builder"), "surprise me")).buttons) == choices[2:]


async def test_a_plan_shows_while_it_works_and_under_steps(world):
    await world.start(pace=AT_ONCE)
    viewer = world.linked("viewer")

    async def once_the_plan_shows(_request):
        await until(lambda: any("Compare the regions" in seen.text for seen in world.chat.direct(viewer)))
        return "AMER led."

    world.model.will(BY_REGION | {"content": "Get revenue by region\nCompare the regions"}, once_the_plan_shows)
    reply = await world.ask(viewer, "how did the regions do?")

    assert "Compare the regions" in (await world.press(viewer, reply, "Steps")).text


async def test_a_starter_puts_its_tools_first_and_the_rest_stay_within_reach(world):
    builder = world.linked("builder")
    world.model.will("Which?", call("more_tools", names=["schedule"]), "Loaded it.")
    await world.ask(builder, "clean up whatever looks messy to you")
    await world.ask(builder, "help me with something regular")

    starter, before, after = map(offered, world.model.requests)
    assert starter[0].startswith("clean")
    assert {"run_sql", "more_tools"} <= set(starter)
    assert ("schedule" in before, "schedule" in after) == (False, True)


async def test_chosen_and_found_data_are_shown_apart(world):
    viewer = world.linked("viewer")
    assert "uses customers" in (await world.ask(viewer, "use customers")).text
    sql = "SELECT name, count(*) n FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY 1"
    world.model.will(call("run_sql", sql=sql, final=True), "I have no data on that.")

    assert "From customers (chosen) and orders (found)" in (await world.ask(viewer, "who buys most?")).text
    assert "Chosen data, to prefer: customers" in world.model.prompts[0]
    assert "no data" in (await world.ask(viewer, "use salaries")).text


async def test_where_this_comes_from(world):
    manager = world.linked("manager")
    origin = await world.press(manager, await world.ask(manager, "refund rate last month"), "Where this comes from")

    for part in (
        "(sum(refund)) / (sum(gross))",
        "SELECT",
        "Table orders",
        "source shop, loaded today",
        "regions: EMEA",
    ):
        assert part in origin.text


async def test_a_long_thread_is_trimmed_in_whole_turns(world):
    viewer = world.linked("viewer")
    for number in range(4):
        world.model.will(call("run_sql", sql="SELECT range, status FROM range(9000), orders"), "Listed.")
        await world.ask(viewer, f"list it, take {'abcd'[number]}")

    asked = [m["content"][-1] for m in world.model.requests[-1]["messages"] if m["role"] == "user"]
    assert asked == ["b", "c", "d"]
