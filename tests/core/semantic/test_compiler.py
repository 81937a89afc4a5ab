from dataclasses import replace

import pytest

from core.access.grants import RowFilter
from core.access.policy import Rule
from core.errors import Refusal
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.compiler import compile_query
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.query import Filter, MetricQuery
from tests.core.semantic.shop import CALENDAR, DEFINITIONS, ROWS, SCHEMA, Shop, query


def test_the_sql_reads_as_if_written_by_hand(shop):
    assert compile_query(query("revenue", "month", "2023", country="France"), shop.layer, CALENDAR).sql == (
        "SELECT\n"
        """  CAST(date_trunc('month', "placed") AS DATE) AS "month",\n"""
        '  sum("total") AS "revenue",\n'
        "  -- over all groups, for the headline\n"
        '  sum(sum("total")) OVER () AS "revenue (overall)"\n'
        'FROM "orders"\n'
        """WHERE "placed" >= DATE '2023-01-01'\n"""
        """  AND "placed" < DATE '2024-01-01'\n"""
        """  AND "country" = 'France'\n"""
        "GROUP BY 1\n"
        'ORDER BY "month", "revenue" DESC'
    )


def test_the_shape_says_how_the_question_was_read(shop):
    rows, shape = shop.answer(query("Sales buyers", "MARKET", "2023", top=2, country="-Germany"))
    assert [column.name for column in rows.columns] == ["country", "revenue", "buyers"]
    assert rows.rows == (("USA", "100.00", 1), ("France", "30.00", 1))
    assert shape == AnswerShape(
        title="Top 2 countries by revenue, with buyers",
        period="1 January to 31 December 2023",
        filters=("country: all but Germany",),
        measures={"revenue": Measure("currency", True, "150.00"), "buyers": Measure("number", False, 3, counts=True)},
        top=2,
        ranked="country",
        currency="EUR",
    )


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (query("revenue units"), [("250.00", 15)]),
        (query("revenue orders", period="1999"), [(None, 0)]),
        (query("average_order", period="1999"), [(None,)]),
        (query("unit_price", "country", "Q1 2023"), [("Germany", 50 / 6), ("France", None)]),
        (
            query("revenue units", "region"),
            [("AMER", "100.00", 4), ("EMEA", "80.00", 6), ("APAC", "40.00", 0), (None, "30.00", 5)],
        ),
        (query("orders", "store", top=1), [(1, 3)]),
        (query("revenue", "year", top=1, ascending=True), [("2023-01-01", "200.00")]),
        (query("average_order", "month", "2023-01-10 to 2023-03-31", top=1), [("2023-03-01", 30.0)]),
        (query("revenue", "month", "2023-01-10 to 2023-03-31", top=1), [("2023-01-01", "50.00")]),
        (query("revenue", "quarter", top=2), [("2023-04-01", "100.00"), ("2023-01-01", "80.00")]),
        (
            query("revenue", "year store", top=1, ascending=True),
            [("2023-01-01", 2, "30.00"), ("2024-01-01", 2, "40.00"), (None, 2, "0.00")],
        ),
        (query("revenue", store="12"), [("100.00",)]),
        (query("revenue", customer="O'Neil & Sons|x\n') OR true --"), [("100.00",)]),
    ],
)
def test_answers(shop, asked, expected):
    assert list(shop.answer(asked)[0].rows) == expected


@pytest.mark.parametrize(
    ("asked", "partial"),
    [
        (query("orders", "month"), ("2024-02-01",)),
        (query("orders", "week", "2023"), ()),
        (query("orders", "week", "March 2023"), ("2023-03-27",)),
        (query("orders", "quarter", "2023-01-10 to 2023-06-30"), ("2023-01-01",)),
        (query("orders", "day", "this month"), ()),
    ],
)
def test_partial_periods(shop, asked, partial):
    assert shop.answer(asked)[1].partial == partial


@pytest.mark.parametrize(("type_", "zone"), [("TIMESTAMP", ""), ("TIMESTAMPTZ", "-05")])
def test_periods_end_at_local_midnight(type_, zone):
    moments = ("2022-12-31 23:59:59", "2023-01-01 00:00:00", "2023-01-31 23:59:59.9", "2023-02-01 00:00:00")
    values = ", ".join(f"('{moment}{zone}')" for moment in moments)
    shop = Shop(
        f"SET TimeZone = 'America/New_York'; CREATE TABLE t (moment {type_}); INSERT INTO t VALUES {values}",
        Definitions((Metric("n", "t", "count(*)", "moment"),)),
    )
    assert shop.answer(query("n", "day", "January 2023"))[0].rows == (("2023-01-01", 1), ("2023-01-31", 1))


def test_a_division_by_zero_inside_a_metric_is_null_and_never_ranks_first():
    metrics = (Metric("odd", "orders", "count(*) / (sum(total) - 0) -- orders per euro"),)
    shop = Shop(definitions=replace(DEFINITIONS, metrics=metrics))
    assert shop.answer(query("odd", "country", top=1))[0].rows == (("Brazil", 0.1),)


def test_the_total_of_a_difference_counts_groups_that_lack_one_side():
    net = Metric("net", "orders", "sum(total) - sum(total) FILTER (store = 12)")
    shop = Shop(definitions=replace(DEFINITIONS, metrics=(net,)))
    assert shop.answer(query("net", "store"))[1].measures["net"].total == "150.00"


def test_tables_of_one_name_in_two_sources_stay_apart():
    shop = Shop(
        "CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE t (id INT, x INT);"
        "CREATE TABLE a.t AS SELECT 1 AS id, 5 AS x; CREATE TABLE b.t AS SELECT 1 AS id, 7 AS x",
        Definitions((Metric("n", "a", "sum(t.x)"),), (Dimension("x", "b", "x"),), (Join("a", "id", "b", "id"),)),
    )
    shop.tables = {source: replace(shop.tables["t"], id=source, source=source) for source in "ab"}
    assert shop.answer(query("n", "x"), shop.layer_with())[0].rows == ((7, 5),)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (query("revenue", "product"), "one row of orders can match many rows of lines"),
        (query("unit_price", product="Tea"), "revenue cannot be combined with product"),
        (query("customers", period="2023"), "customers has no date"),
        (query("revenu"), "no metric named revenu. Try revenue"),
        (query("revenue", "colour"), "no dimension named colour"),
        (query("revenue", "month year"), "just one of"),
        (query("revenue", top=3), "top 3 of"),
        (query("revenue", period="lately"), "not a period"),
        (query("revenue", country="a\0"), "NUL"),
    ],
)
def test_refusals(shop, asked, words):
    with pytest.raises(Refusal, match=words):
        shop.answer(asked)


def test_two_equally_short_ways_are_refused():
    joins = (*DEFINITIONS.joins, Join("orders", "store", "customers", "id"))
    shop = Shop(definitions=replace(DEFINITIONS, joins=joins))
    with pytest.raises(Refusal, match=r"through orders\.customer_id or through orders\.store"):
        shop.answer(query("revenue", "region"))
    assert "region" not in [dimension.name for dimension in shop.layer.dimensions_for("revenue")]


def test_keys_that_came_to_repeat_are_refused_only_where_they_are_joined():
    shop = Shop(SCHEMA + ROWS + "INSERT INTO customers (id, region) VALUES (1, 'AMER')")
    with pytest.raises(Refusal, match=r"customers\.id has repeated values"):
        shop.answer(query("revenue", "region"))
    assert shop.answer(query("revenue"))[0].rows == (("250.00",),)


def test_an_unlisted_value_is_matched_in_any_case_and_never_gives_a_false_zero(shop):
    def orders_in(city):
        chosen = Filter(dimension="city", values=(city,), unlisted=True)
        return shop.answer(MetricQuery(metrics=("orders",), filters=(chosen,)))[0].rows

    assert orders_in("PARIS") == ((1,),)
    with pytest.raises(Refusal, match="No city that you can see is “Pariss”"):
        orders_in("Pariss")


def masked(column):
    return (Rule(masks=((column, "hash"),)),)


def filtered(sql="country = 'France'"):
    return (Rule(RowFilter(sql)),)


@pytest.mark.parametrize(
    ("asked", "rules", "words"),
    [
        (query("revenue"), {"orders": masked("total")}, "orders.total is masked"),
        (query("average_order"), {"orders": masked("TOTAL")}, "orders.total is masked"),
        (query("buyers"), {"orders": masked("customer_id")}, "is masked"),
        (query("units", period="2023"), {"orders": masked("placed")}, "the dates of units"),
        (query("orders", "region"), {"customers": masked("id")}, "joining orders to customers"),
        (query("orders", country="-USA"), {"orders": masked("country")}, "a filter on country"),
        (query("unit_price"), {"orders": filtered()}, "different row filters"),
        (query("unit_price"), {"orders": filtered(), "lines": filtered("quantity > 1")}, "different row filters"),
    ],
)
def test_what_grants_would_falsify_is_refused(shop, asked, rules, words):
    with pytest.raises(Refusal, match=words):
        compile_query(asked, shop.layer_with(**rules), CALENDAR)


@pytest.mark.parametrize(
    ("asked", "rules"),
    [
        (query("orders", "country"), {"orders": masked("country")}),
        (query("revenue"), {"orders": masked("placed")}),
        (query("average_order", "region"), {"orders": filtered(), "customers": filtered("id > 1")}),
        (query("unit_price", "month"), {"orders": filtered("true"), "lines": filtered("true")}),
        (query("revenue units"), {"orders": filtered()}),
    ],
)
def test_other_limits_leave_the_sql_as_it_is(shop, asked, rules):
    limited = compile_query(asked, shop.layer_with(**rules), CALENDAR)
    assert limited.sql == compile_query(asked, shop.layer, CALENDAR).sql
