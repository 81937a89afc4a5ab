"""Nothing launders data."""

import pytest

from core.errors import Refusal
from core.rendering.plain import plain_text
from core.workspace.apply import State
from core.workspace.export import as_yaml
from core.workspace.profile import Profile
from tests.core.features.changes.office import PEOPLE

COPY = "CREATE TABLE t AS FROM orders"


async def needs_an_admin(office, text, who="builder", **setting):
    waiting = await office.run(text, who, **setting)
    if "This needs an admin" not in plain_text(waiting.card):
        return False
    assert "not yours to decide" in await office.refusal(f"approve {waiting.approval_id}", who)
    return True


async def open_notes(office):
    await office.land("CREATE TABLE notes AS SELECT product AS note FROM products")
    await office.land("publish notes to everyone")


async def test_a_copy_of_restricted_rows_is_published_only_to_the_cleared_or_by_an_admin(office):
    await office.land(COPY)
    await office.land("CREATE TABLE second_hand AS SELECT sum(gross) FROM t")
    for text in ("publish t to everyone", "publish t to regional", "publish second_hand to regional"):
        assert await needs_an_admin(office, text)

    await office.land("publish second_hand to staff")
    lifted = await office.land("publish t to regional", by="admin")
    assert len(await office.rows("FROM t", "manager")) == 8
    assert ("second_hand" in office.tables("viewer"), "t" in office.tables("viewer")) == (True, False)

    assert await needs_an_admin(office, "publish t to everyone")
    await office.land("CREATE TABLE again AS FROM t")
    assert await needs_an_admin(office, "publish again to everyone")

    await office.run(f"undo {lifted}", "admin")
    assert ("t" in office.tables("manager"), "my.t" in office.tables()) == (False, True)
    assert await needs_an_admin(office, "publish t to regional")


async def test_restricted_rows_reach_a_shared_table_only_by_an_admin(office):
    await open_notes(office)
    await office.land(COPY)
    for sql in (
        "INSERT INTO notes SELECT region FROM orders",
        "INSERT INTO notes SELECT region FROM t",
        "DELETE FROM notes WHERE (SELECT max(gross) FROM orders) > 100000",
        "UPDATE notes SET note = o.status FROM orders o WHERE o.product = note",
        "CREATE OR REPLACE TABLE notes AS FROM orders",
    ):
        assert await needs_an_admin(office, sql)
    assert not await needs_an_admin(office, "INSERT INTO notes FROM (SELECT product FROM products)")

    await office.land("INSERT INTO notes SELECT max(region) FROM orders", by="admin")
    assert ("EMEA",) in await office.rows("FROM notes", "manager")


async def test_a_copy_goes_with_its_grant_for_its_maker_too_and_can_still_be_dropped(office):
    await office.land(COPY)
    await office.land("CREATE TABLE later AS SELECT 1 AS id")
    await office.land("INSERT INTO later SELECT id FROM t")
    result = await office.run("FROM t")
    assert result.provenance.tables == ("my.t",)
    await office.land("publish later to staff")
    await office.apply("grants: [{to: staff, tables: [later]}]", force=True)

    assert office.tables() == office.tables("viewer") == set()
    assert await office.refusal("FROM t") == "There is no table named t."
    assert not office.call().view.is_cleared(result.footprint)
    assert "no longer covers" in await office.refusal(COPY)

    await office.grant()
    assert len(await office.rows("FROM t")) == 8
    await office.apply("grants: []")
    waiting = await office.run("DROP TABLE t")
    assert "row" not in waiting.card.text
    await office.run(f"approve {waiting.approval_id}")
    await office.land("CREATE TABLE t AS SELECT 1")


async def test_a_copy_holds_only_what_its_maker_saw(office):
    await office.apply(PEOPLE)
    await office.land(COPY, "local")
    await office.land("CREATE TABLE c AS FROM customers")
    assert await office.rows("SELECT DISTINCT region FROM t", "local") == [("EMEA",)]
    assert await office.rows("SELECT DISTINCT email FROM c") == [("***",)]

    await office.apply(
        "people: {local@example.com: {role: builder, groups: [regional], attributes: {regions: [APAC]}}}"
    )
    assert "my.t" not in office.tables("local")


async def test_an_admins_copy_is_no_way_round(office):
    await office.land("CREATE TABLE pay AS FROM salaries", "admin")
    await office.run("autonomy publish go ahead", "admin")
    assert "This needs an admin" in plain_text((await office.run("publish pay to staff", "admin")).card)

    await office.apply("people: {admin@example.com: {role: builder}, other@example.com: {role: admin}}")
    assert "my.pay" not in office.tables("admin")


@pytest.mark.parametrize(
    ("sql", "carries"),
    [
        ("CREATE TABLE t AS SELECT 987654", True),
        ("CREATE TABLE t AS SELECT product, 987654 AS pay FROM products", True),
        ("CREATE TABLE t AS SELECT product, list_price * 2 FROM products", False),
    ],
)
async def test_values_that_the_model_spells_out_carry_all_that_it_was_shown(office, sql, carries):
    context = (await office.run("FROM orders")).footprint
    await office.land(sql, by_agent=True, context=context)
    assert await needs_an_admin(office, "publish t to everyone") == carries

    await open_notes(office)
    assert await needs_an_admin(office, "INSERT INTO notes VALUES ('70000')", by_agent=True, context=context)


async def test_readers_are_checked_again_at_the_click(office):
    await office.land(COPY)
    await office.land("CREATE TABLE notes AS SELECT 'a' AS note")
    await office.land("publish notes to staff")
    publishing = await office.run("publish t to staff")
    writing = await office.run("INSERT INTO notes SELECT region FROM orders")
    await office.apply(
        "grants: [{to: builder@example.com, tables: [orders]}, {to: staff, tables: [notes]}]", force=True
    )

    for waiting in (publishing, writing):
        assert "cleared for its data any more" in await office.refusal(f"approve {waiting.approval_id}")


async def test_a_write_cannot_move_a_tables_masked_cells_into_view(office):
    await office.land("CREATE TABLE t AS SELECT 'secret' AS hidden, 'a' AS note")
    await office.land("publish t to staff")
    await office.grant("{to: staff, tables: [t], masks: {hidden: redact}}")

    assert await needs_an_admin(office, "UPDATE t SET note = hidden")
    assert await needs_an_admin(office, "UPDATE t SET note = to_json(t)")
    assert not await needs_an_admin(office, "UPDATE t SET note = upper(note)")


async def test_a_sample_of_one_column_keeps_all_that_went_into_its_table(office):
    await office.land("CREATE TABLE t AS SELECT email AS renamed FROM customers", "admin")
    footprint = (await office.run("FROM t", "admin")).footprint

    assert Profile({"renamed": "…"}, footprint).only(lambda _: True).footprint == footprint


async def test_a_row_filter_cannot_consult_a_made_table(office):
    await open_notes(office)
    with pytest.raises(Refusal, match="a builder can change it"):
        await office.grant('{to: regional, tables: [salaries], rows: "team IN (FROM notes)"}')


async def test_a_published_table_never_takes_over_a_name(office):
    await office.apply(PEOPLE)
    for who in ("builder", "other"):
        await office.land("CREATE TABLE orders AS SELECT 1", who)
    await office.land("publish my.orders to everyone")

    assert [len(await office.rows(f"FROM {name}", "viewer")) for name in ("orders", "shared.orders")] == [8, 1]
    assert "is taken" in await office.refusal("publish my.orders to staff", "other")
    assert "no group named" in await office.refusal("publish my.orders to nobody", "other")


async def test_the_workspace_file_leaves_made_tables_alone(office):
    await open_notes(office)
    await office.land(COPY)
    before = office.workspace
    exported = as_yaml((await office.sayso.db.read(State.load)).document)

    assert (await office.apply(exported, prune=True)).differences == ()
    await office.sayso.upkeep.once()
    assert (office.workspace.tables, office.workspace.rules.grants) == (before.tables, before.rules.grants)
    for name in ("my", "Shared"):
        with pytest.raises(Refusal, match="kept for the tables that people make"):
            await office.apply(f"sources: {{{name}: {{path: ./data}}}}")
