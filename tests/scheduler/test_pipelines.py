from datetime import timedelta

import pytest

from core.store import schema
from tests.company import FILES, WORKSPACE
from tests.fakes.model import call
from tests.typist import Typist

STEPS = (
    "CREATE TABLE my.paid AS FROM orders WHERE status = 'PAID' AND product <> 'a;b';\n"
    "CREATE TABLE totals AS SELECT sum(gross) AS gross, max(product::VARCHAR) AS top FROM my.paid -- ; done"
)
MAKE = f"pipeline sales every day at 6:30: {STEPS}"


async def next_day(world, orders=None):
    if orders:
        (world.folder / "data" / "orders.csv").write_text(orders)
        await world.apply("sources: {shop: {path: ./data}}")
    world.now += timedelta(days=1)
    await world.sayso.timetable.tick()
    await world.settled()


@pytest.fixture
def builder(sayso):
    return Typist(sayso, "builder")


async def test_it_is_tried_first_and_lands_whole_on_approval_and_can_be_undone(builder):
    approval = await builder.asks_for(MAKE)
    assert "Make my.paid: 7 rows" in str(builder.answer.reply.findings)
    assert "no table" in await builder.says("sql FROM my.paid")

    assert "2 tables built" in await builder.says(f"approve {approval}")
    assert "390,000" in await builder.says("sql SELECT gross FROM my.totals")

    await builder.says(f"undo {approval}")
    assert "no pipelines" in await builder.says("pipelines")
    assert "no table" in await builder.says("sql FROM my.totals")


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        (f"{STEPS}\n; CREATE TABLE c AS FROM salaries", "Step 3, my.c: There is no table named salaries"),
        ("CREATE TABLE a AS SELECT 1; DELETE FROM orders", "Step 2 should be CREATE TABLE"),
        ("CREATE TABLE shop.orders AS SELECT 1", "read-only"),
    ],
)
async def test_a_trial_that_fails_leaves_nothing_behind(sayso, builder, steps, said):
    files = set(sayso.settings.tables_dir.iterdir())

    assert said in await builder.says(f"pipeline sales: {steps}")
    assert set(sayso.settings.tables_dir.iterdir()) == files


async def test_it_rebuilds_on_its_timetable_and_a_failure_moves_nothing_and_is_explained(world):
    person, builder = world.linked("builder"), Typist(world.sayso, "builder")
    await builder.gets(MAKE)
    world.model.otherwise = "Noted."
    header, first, *_ = FILES["orders.csv"].splitlines()
    await next_day(world, f"{header}\n{first}\n")
    assert "70,000" in await builder.says("sql SELECT gross FROM my.totals")
    assert "my.paid fell from 7 to 1 row" in await builder.says("pipeline watcher")

    for _ in range(2):
        await next_day(world, FILES["orders.csv"].replace("gross", "amount"))
    await builder.says("sql FROM my.paid")
    assert builder.answer.results[0].rows.row_count == 1
    (notice,) = world.chat.direct(person)
    assert "Step 2, my.totals" in (await world.press(person, notice, "Show its log")).text

    world.model.will(call("show_pipeline", name="sales"), "A column was renamed.")
    await builder.says("why did it fail?")
    assert "my.paid 7 rows (was 1)" in world.model.last_tool_result


async def test_it_stops_with_its_owner_and_another_builder_can_take_it_over(world):
    await Typist(world.sayso, "builder").gets(MAKE)
    assert "builder role" in await Typist(world.sayso, "viewer").says("pipelines")
    await world.apply(
        WORKSPACE.replace(
            "builder, groups: [staff]}", "builder, active: false}\n  heir@example.com: {role: builder, groups: [staff]}"
        )
    )
    await next_day(world)
    assert len(world.rows(schema.pipeline_logs)) == 1

    heir = Typist(world.sayso, "heir")
    assert "owner's access" in await heir.says("resume pipeline sales")
    await heir.gets("take over pipeline sales")
    await next_day(world)
    assert "my.paid 7 rows (was 7)" in await heir.says("pipeline sales")
