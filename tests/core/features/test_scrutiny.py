from dataclasses import replace

import pytest

from bots.cli.local import call_as
from core.actions.action import Request

BY_CUSTOMER = "FROM orders o JOIN customers c ON c.id = o.customer_id"


async def run(sayso, sql, name="admin"):
    call = replace(call_as(sayso, f"{name}@example.com"), mission_id="m_1")
    return await sayso.runner.run(call, Request("run_sql", {"sql": sql}))


@pytest.mark.parametrize(
    ("sql", "repeated"),
    [
        (f"SELECT c.name, sum(gross) {BY_CUSTOMER} GROUP BY 1", None),
        (f"SELECT sum(c.id) {BY_CUSTOMER}", "customers"),
        (f"SELECT sum(c.id) {BY_CUSTOMER} WHERE o.id IN (1, 2)", None),
        (f"SELECT sum(DISTINCT c.id), sum(CASE WHEN c.id > 1 THEN 1 END), max(c.id) {BY_CUSTOMER}", None),
        ("SELECT avg(list_price) FROM shop.Products JOIN orders USING (product)", "products"),
        ("SELECT sum(gross / list_price) FROM products JOIN orders USING (product)", None),
        ("SELECT sum(gross) FROM orders, customers WHERE orders.region = customers.region", "orders"),
        ("SELECT sum(list_price) FROM orders RIGHT JOIN products ON orders.id = list_price", None),
        (
            "WITH t AS (SELECT region, sum(gross) g FROM orders GROUP BY 1) "
            "SELECT sum(g) FROM t JOIN customers USING (region)",
            "t",
        ),
        ("WITH t AS (SELECT sum(gross) g FROM orders JOIN customers USING (region)) FROM t", "orders"),
    ],
)
async def test_a_sum_is_doubted_only_if_a_join_repeats_its_rows(sayso, sql, repeated):
    doubts = (await run(sayso, sql)).doubts

    assert [doubt.partition(",")[0] for doubt in doubts] == [f"A join repeats rows of {repeated}"] * bool(repeated)


async def test_a_value_that_matches_nothing_is_named_with_near_ones_that_the_asker_may_see(sayso):
    (doubt,) = (await run(sayso, "SELECT count(*) FROM orders WHERE status IN ('PAID', 'cancelled')")).doubts
    assert doubt == "No status is “cancelled” in the data you can see. Did you mean “CANCELED”?"

    (doubt,) = (await run(sayso, "FROM orders WHERE region = 'amer'", "manager")).doubts
    assert "AMER" not in doubt
    assert not (await run(sayso, "FROM orders WHERE ordered_on = '2020-01-01' AND status <> 'PAID'")).doubts


@pytest.mark.parametrize(
    ("sql", "notes"),
    [
        ("SELECT * FROM orders LIMIT 5", ("The query keeps only 5 of 8 rows.",)),
        ("SELECT * FROM orders LIMIT 8", ()),
        ("SELECT * FROM orders ORDER BY gross DESC LIMIT 3", ()),
    ],
)
async def test_a_list_that_a_limit_cuts_short_gives_its_true_count(sayso, sql, notes):
    assert (await run(sayso, sql)).notes == notes


@pytest.mark.parametrize(("where", "partial"), [("true", ("2027-01-01",)), ("ordered_on < '2027-01-01'", ())])
async def test_a_month_that_is_not_over_is_marked(sayso, where, partial):
    result = await run(
        sayso, f"SELECT date_trunc('month', ordered_on), sum(gross) FROM orders WHERE {where} GROUP BY 1"
    )

    assert result.shape.partial == partial
