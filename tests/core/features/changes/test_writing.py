import os
from dataclasses import replace
from datetime import timedelta

import pytest

from core.actions.action import Request
from core.actions.plan import Waiting
from core.errors import Refusal
from core.rendering.plain import plain_text
from tests.core.features.changes.office import PEOPLE
from tests.fakes.model import call

COPY = "CREATE TABLE t AS FROM orders"


async def test_each_change_shows_its_effect_lands_and_is_undone_exactly(office):
    await office.run("autonomy change go ahead")
    await office.land(COPY)
    rows, tables = await office.rows("FROM t"), office.workspace.tables
    for sql, text, sample, asks, left in [
        (
            "INSERT INTO t (id) VALUES (9), (10)",
            "Add to my.t: 2 rows added.",
            "Added: id 9 · customer_id NULL",
            False,
            10,
        ),
        ("UPDATE t SET status = 'PAID'", "1 row changed.", "Changed, id 3: status CANCELED → PAID", False, 8),
        ("DELETE FROM my.t WHERE region = 'APAC'", "2 rows removed.", "Removed: id 6", True, 6),
        ("/* update */ truncate T;", "8 rows removed.", "Removed: id 1", True, 0),
        ("CREATE OR REPLACE TABLE t AS FROM t LIMIT 1", "1 row added, 8 rows removed.", "Added: id 1", True, 1),
    ]:
        outcome = await office.run(sql)
        card = outcome.card if asks else outcome
        assert isinstance(outcome, Waiting) == asks
        assert (card.code, card.exposure, card.free_text) == (sql.rstrip(";"), "cleared", True)
        assert text in plain_text(card)
        assert sample in plain_text(card)
        if asks:
            assert await office.rows("FROM t") == rows
            await office.run(f"approve {card.card.id}")
        assert len(await office.rows("FROM t")) == left
        await office.run(f"undo {card.card.id}")
        assert (await office.rows("FROM t"), office.workspace.tables) == (rows, tables)


async def test_a_statement_that_changes_nothing_says_so_and_leaves_no_file(office):
    await office.land(COPY)
    files = office.files
    for sql in (
        "DELETE FROM t WHERE false",
        "UPDATE t SET id = id",
        "DROP TABLE IF EXISTS u",
        "CREATE TABLE IF NOT EXISTS t AS SELECT 1",
    ):
        reply = await office.run(sql)
        assert (reply.card, "nothing" in reply.text, office.files) == (None, True, files)


async def test_refusals_name_the_next_step(office):
    await office.land(COPY)
    files = office.files
    for sql, who, words in [
        ("DELETE FROM orders", "admin", 'CREATE TABLE my.copy AS FROM "orders"'),
        ("CREATE OR REPLACE TABLE orders AS SELECT 1", "builder", "read-only"),
        ("DROP TABLE shop.orders", "builder", "read-only"),
        ("DELETE FROM salaries", "builder", "There is no table named salaries."),
        ("DROP TABLE my.t", "admin", "There is no table named my.t."),
        ("CREATE TABLE u AS SELECT 1", "viewer", "needs the builder role"),
        ("CREATE TABLE T AS SELECT 1", "builder", "already"),
        ("CREATE TABLE shared.u AS SELECT 1", "builder", "publish it afterwards"),
        ('CREATE TABLE "../u" AS SELECT 1', "builder", "starts with a letter"),
        ("INSERT INTO t VALUES (1)", "builder", "able t has 8 columns"),
        ("UPDATE t SET id = 'x'", "builder", "convert"),
    ]:
        assert words in await office.refusal(sql, who)
    assert office.files == files


async def test_the_agent_cannot_write_through_the_tool_that_reads(office):
    with pytest.raises(Refusal, match="Use change_data"):
        await office.sayso.runner.run(replace(office.call(), by_agent=True), Request("run_sql", {"sql": COPY}))


async def test_private_tables_are_each_persons_own_and_never_shadow_a_shared_one(office):
    await office.apply(PEOPLE)
    await office.land("CREATE TABLE t AS SELECT 'mine'")
    await office.land("CREATE TABLE t AS SELECT 'theirs'", "other")
    made = await office.run("CREATE TABLE orders AS SELECT 1")

    assert [await office.rows("FROM t", who) for who in ("builder", "other")] == [[("mine",)], [("theirs",)]]
    assert not {name for name in office.tables("admin") if name.startswith("my.")}
    assert "Call it my.orders" in plain_text(made)
    assert [len(await office.rows(f"FROM {name}")) for name in ("orders", "my.orders")] == [8, 1]


async def test_undoing_a_create_removes_the_table_unless_it_has_changed(office):
    made = await office.land(COPY)
    read = await office.run("FROM t")
    changed = await office.land("DELETE FROM t WHERE id = 1")
    assert "changed since" in await office.refusal(f"undo {made}")

    await office.run(f"undo {changed}")
    await office.run(f"undo {made}")
    assert "my.t" not in office.tables()
    assert office.call().view.is_cleared(read.footprint)
    assert not office.call("viewer").view.is_cleared(read.footprint)


async def test_an_undone_drop_brings_back_grants_but_never_takes_a_used_name(office):
    await office.land(COPY)
    await office.land("publish t to staff")
    await office.apply("descriptions: {t: A copy.}")
    before = office.workspace
    dropped = await office.land("DROP TABLE t")
    assert "t" not in office.tables("viewer")
    assert len(office.workspace.rules.grants) == len(before.rules.grants) - 1

    await office.run(f"undo {dropped}")
    assert (office.workspace.tables, office.workspace.rules) == (before.tables, before.rules)

    await office.land("CREATE TABLE u AS SELECT 1")
    dropped = await office.land("DROP TABLE u")
    await office.land("CREATE TABLE u AS SELECT 2")
    assert "taken its name" in await office.refusal(f"undo {dropped}")


async def test_a_table_that_definitions_use_keeps_its_place_and_columns(office):
    await office.land(COPY)
    published = await office.land("publish t to staff")
    await office.apply("metrics: {copied: {table: t, sql: sum(gross)}}")

    for text in ("DROP TABLE t", "CREATE OR REPLACE TABLE t AS SELECT 1", f"undo {published}"):
        assert "defined on shared.t" in await office.refusal(text)


async def test_writing_to_a_shared_table_takes_a_grant_that_still_holds_at_the_click(office):
    await office.apply(PEOPLE)
    await office.land(COPY)
    await office.land("publish t to staff")
    assert "write: true" in await office.refusal("DELETE FROM t", "other")

    await office.grant("{to: staff, tables: [t], write: true}")
    assert "Only the owner" in await office.refusal("DROP TABLE t", "other")
    await office.land("DELETE FROM t WHERE id = 1", "other")
    waiting = await office.run("DELETE FROM t", "other")
    await office.grant("{to: staff, tables: [t]}")

    assert "Out of date" in await office.refusal(f"approve {waiting.approval_id}", "other")
    await office.land("DELETE FROM t WHERE id = 2", "admin")
    assert len(await office.rows("FROM t", "viewer")) == 6


async def test_old_versions_last_as_long_as_undo_and_staged_ones_as_long_as_their_approval(office):
    await office.land(COPY)
    first = office.files
    undone = await office.land("DELETE FROM t WHERE id = 1")
    await office.run("DELETE FROM t")
    files = office.files
    for name in files:
        os.utime(office.sayso.settings.tables_dir / name, (0, 0))
    await office.sayso.upkeep.once()
    assert office.files == files

    office.now += timedelta(days=29)
    await office.sayso.upkeep.once()
    await office.run(f"undo {undone}")
    office.now += timedelta(days=31)
    await office.sayso.upkeep.once()
    assert office.files == first
    assert len(await office.rows("FROM t")) == 8


@pytest.mark.parametrize("platform", ["slack"])
async def test_the_agent_reads_what_it_has_just_changed(world):
    builder = world.linked("builder")
    world.model.will(
        call("change_data", sql="CREATE TABLE t AS SELECT 40 + 2 AS n"), call("run_sql", sql="FROM t"), "Done."
    )
    async with world.watching(builder):
        await world.chat.say(builder, "make a table, then read it")

    assert world.model.requests[-1]["messages"][-1]["content"].endswith("n\n42")
