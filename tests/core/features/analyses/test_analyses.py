import pytest

from bots.cli.local import call_as
from core.actions.action import Request
from core.actions.recipes import Recipe
from core.agent.tools import describe
from core.errors import NotUnderstood
from tests.demo import demo as demo
from tests.typist import take_turn
from tests.world import apply_text

ADMIN = "admin@example.com"


@pytest.fixture
def run(demo):
    return lambda action, who=ADMIN, **arguments: demo.runner.run(call_as(demo, who), Request(action, arguments))


@pytest.mark.parametrize("metric", ["refunds", "refund_rate"])
async def test_drivers_add_up_and_name_the_planted_cause(run, metric):
    now, before = (await run("compare_metrics", metrics=[metric], period="last month")).rows.rows[0]
    for by, cause in (("product", "Stormline Tent"), ("region", "EMEA"), (None, "Leaking seams")):
        result = await run("explain_change", metrics=[metric], period="last month", by=by)
        assert result.rows.rows[0][0] == cause
        assert sum(row[1] for row in result.rows.rows) == pytest.approx(now - before, rel=1e-9)


async def test_a_distinct_count_adds_up_only_where_groups_do_not_overlap(run):
    by_product, by_region = [await run("explain_change", metrics=["orders"], by=by) for by in ("product", "region")]
    assert "cannot be added up" in by_product.words.findings[0]
    assert "contributed most" in by_region.words.headline


async def test_the_anomaly_is_notable_only_for_its_own_period(run):
    found = await run("analyse", name="find_anomalies", metrics=["refunds"], period="last 6 weeks")
    assert found.words.notable
    assert "Stormline Tent" in describe(found, 4000)
    quiet = await run("find_anomalies", metrics=["revenue"], period="this month")
    assert not quiet.words.notable
    assert quiet.rows.rows[-1][0] == "2027-01-03"


async def test_a_recipe_runs_again_with_the_other_persons_access(run):
    request = Recipe.of(await run("compare_segments", metrics=["sales"], by="region", period="last week")).request()
    assert request.arguments == {"metrics": ["revenue"], "by": "region", "period": "last week"}
    theirs = await run("explain_change", "manager@example.com", **request.arguments)
    assert [row[0] for row in theirs.rows.rows] == ["EMEA"]
    assert "in the data you can see" in theirs.words.headline


async def test_why_follows_the_last_answer(demo):
    first = await take_turn(demo, ADMIN, "refunds in EMEA last month")
    answer = await take_turn(demo, ADMIN, "why?", first.turn.mission_id)
    assert "Leaking seams contributed most" in answer.reply.text
    assert "region: EMEA" in answer.reply.text


@pytest.mark.parametrize(("action", "given"), [("why", {"words": "is the sky blue"}), ("check_table", {"table": "it"})])
async def test_other_words_are_left_to_the_model(run, action, given):
    with pytest.raises(NotUnderstood):
        await run(action, **given)


async def test_a_funnel_counts_only_those_who_did_the_steps_before(run):
    assert [row[:2] for row in (await run("show_funnel")).rows.rows] == [
        ("1. visit", 10),
        ("2. cart", 4),
        ("3. pay", 1),
    ]


@pytest.mark.parametrize(("who", "table"), [("viewer", "customers"), ("manager", "orders")])
async def test_masks_and_filtered_parents_raise_no_alarm(run, who, table):
    assert not (await run("check_quality", f"{who}@example.com", table=table)).words.notable


async def test_faults_are_found_and_saved_checks_find_more(sayso, company):
    async def load(rows):
        (company / "extra/parts.csv").write_text("part_id,bin_id,price\n" + rows)
        await apply_text(sayso, company, "sources: {extra: {path: ./extra}}\njoins: [parts.bin_id -> bins.bin_id]")

    async def problems():
        findings = (await take_turn(sayso, ADMIN, "check parts")).reply.findings
        return {each.removeprefix("Problem: ") for each in findings if each.startswith("Problem")}

    (company / "extra").mkdir()
    (company / "extra/bins.csv").write_text("bin_id,label\n1,top\n")
    await load("1,1,5\n2,1,7\n")
    assert not await problems()
    assert "Saved" in (await take_turn(sayso, ADMIN, "save checks parts")).reply.text
    await load("1,1,-5\n1,9,7000\n3,1,\n")
    assert await problems() == {
        "part_id repeats in 1 row.",
        "bin_id has no match in bins in 1 row.",
        "price is empty in 1 row.",
        "price is negative in 1 row.",
        "price reaches 7,000.",
    }
