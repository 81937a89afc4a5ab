"""Status, a person's access, and the audit."""

import pytest

from core.errors import Refusal
from core.features.admin.audit_report import AuditReport, Wanted
from tests.typist import Typist
from tests.world import apply_text


async def test_access_names_grants_values_masks_and_gaps(sayso, company, admin):
    await admin.gets("grant revoke orders from regional")
    await admin.gets("grant add orders to manager@example.com mask refund=null")
    await admin.gets("grant add salaries to regional rows team IN :teams")
    report = await admin.says("access Manager@example.com")

    assert "customers: through regional: rows where region IN :regions; :regions is EMEA" in report
    assert "orders: granted directly: all rows, refund masked (null)" in report
    assert "no attribute teams, so the grant of salaries to regional admits no rows" in report
    assert "orders has no row filter, although it joins to customers" in report
    assert "•" not in await admin.says("access viewer@example.com")
    await apply_text(sayso, company, "policy: {who: [staff]}")
    assert "shut out by the policy" in await admin.says("access manager@example.com")


async def test_status_counts_people_approvals_and_failed_deliveries(world):
    admin = world.linked("admin")
    await world.ask(admin, "user add new@example.com")
    world.chat.faults["chat.postMessage"].append("channel_not_found")
    await world.ask(admin, "whoami")
    status = (await world.ask(admin, "status")).text

    for part in ("1 admin, 1 builder, 2 viewers", "1 on slack, 3 not linked", "4 tables, 16 rows", "openai/scripted"):
        assert part in status
    for part in ("1 waiting", "1 message", "1 in the last 7 days (latest: channel_not_found)"):
        assert part in status


async def test_the_audit_says_who_asked_under_which_rules_and_where_it_went(world):
    manager = world.linked("manager")
    channel = world.chat.add_channel("general", [manager])
    for table in ("customers", "products", "salaries"):
        await world.ask_in(channel, manager, f"sql select * from {table}")

    def found(**wanted):
        return list(AuditReport(world.sayso.db, Wanted(**wanted)))

    (private,) = found(table="Customers")
    assert (private.who, private.sql) == ("manager@example.com", "select * from customers")
    assert private.rules == "shop.customers: rows where region IN :regions; :regions is EMEA"
    assert (private.at, private.answer_went) == ("2027-01-05 10:00:00+01:00", "the asker only")
    assert [(line.who, line.answer_went) for line in found(table="products")] == [(private.who, f"slack:{channel}")] * 2
    assert [line.outcome for line in found(table="salaries")] == ["refused"]
    assert found(person="Manager@example.com", action="run_sql", outcome="done", limit=1) == found(table="products")[:1]
    assert found(since="2027-01-05", until="2027-01-05") == found()
    assert found(until="2027-01-04") == found(since="2027-01-05T10:01") == found(person="viewer@example.com") == []
    for wrong in ({"since": "yesterday"}, {"table": "ordrs"}):
        with pytest.raises(Refusal):
            found(**wrong)


async def test_a_dropped_table_is_still_found(sayso):
    builder = Typist(sayso, "builder")
    await builder.says("sql CREATE TABLE my.prices AS FROM products")
    await builder.says("sql FROM prices")
    await builder.gets("sql DROP TABLE my.prices")

    assert ("FROM prices", "done") in [
        (line.sql, line.outcome) for line in AuditReport(sayso.db, Wanted(table="prices"))
    ]
