from dataclasses import replace

import duckdb
import pytest

from core.errors import Refusal
from core.semantic.checks import dimension_probe, join_probe, metric_probe
from core.semantic.definitions import Dimension, Join, Metric
from core.semantic.layer import Layer
from tests.core.semantic.shop import DEFINITIONS


def probe(shop, definition, *others):
    kind, check = ("metrics", metric_probe) if isinstance(definition, Metric) else ("dimensions", dimension_probe)
    definitions = replace(DEFINITIONS, **{kind: (*getattr(DEFINITIONS, kind), definition, *others)})
    return shop.run(check(definition, Layer(definitions, shop.layer.catalog, None)))


def metric(sql, **more):
    return Metric("m", "orders", sql, **more)


def test_the_shops_own_definitions_pass(shop):
    assert all(probe(shop, each).row_count <= 1 for each in (*DEFINITIONS.metrics, *DEFINITIONS.dimensions))


@pytest.mark.parametrize(
    ("sql", "additive"),
    [
        ("sum(Orders.TOTAL)", True),
        ("count(*) FILTER (WHERE country = 'a;b')", True),
        ("count_if(total > 10)", True),
        ("coalesce(sum(total), 0) / 100 - 2 * count(id)", True),
        ("round(sum(total), 2)", True),
        ("sum(CASE WHEN store = 1 THEN total END)", True),
        ("sum(total) + 1", False),
        ("sum(DISTINCT total)", False),
        ("sum(total) / count(*)", False),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY total)", False),
        ("geomean(store)", False),
    ],
)
def test_aggregates_and_whether_they_add_up(shop, sql, additive):
    assert probe(shop, metric(sql)).row_count == 1
    assert shop.layer.expression(metric(sql)).additive is additive


@pytest.mark.parametrize(
    "sql",
    [
        "CASE WHEN total > 20 THEN 'big' ELSE 'small' END",
        "total > 20",
        "country || ', ' || city",
        "dayname(placed)",
        "placed::TIMESTAMPTZ AT TIME ZONE 'UTC'",
        "city[1:2]",
        "store IN (1, 2)",
        "NOT store BETWEEN 1 AND 2",
        "store % 2",
        "{'a': store}.a",
    ],
)
def test_a_dimension_keeps_its_meaning(shop, sql):
    dimension = Dimension("d", "orders", sql)
    probe(shop, dimension)
    expression = shop.layer.expression(dimension)
    written, plain, qualified = (
        shop.run(f"SELECT {each} FROM orders").rows for each in (sql, expression.sql, expression.qualified_sql)
    )
    assert written == plain == qualified


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        (metric("total"), "does not aggregate"),
        (metric("sum(totl)"), "totl, which is not a column of orders"),
        (metric("sum(lines.quantity)"), "lines.quantity, which is not a column"),
        (metric("sum(total) / (SELECT 1)"), "a subquery"),
        (metric("sum(total) OVER ()"), "a window function"),
        (metric("sum(total) AS x"), "an alias"),
        (metric("sum(?)"), "a parameter"),
        (metric("sum(COLUMNS('t.*'))"), "columns that it does not name"),
        (metric("sum(total.abs())"), "with a dot"),
        *(
            (metric(sql), "not one SQL expression")
            for sql in ("", "sum(", "sum(total), 1", "sum(total); count(*)", "'")
        ),
        (metric("sum(total)", time="country"), "must be a date or a timestamp"),
        (metric("sum(total)", time="when"), "no column named when"),
        (Metric("m", "customers", "count(*)", "placed", "orders"), "can match many rows"),
        (Metric("m", ratio=("revenue", "cost")), "no metric of that name"),
        (Metric("m", ratio=("revenue", "m")), "defined by itself"),
        (Metric("Country", "orders", "count(*)"), "same name as the dimension country"),
        (Dimension("month", "orders", "placed"), "built in"),
        (Dimension("d", "orders", "max(total)"), "Make it a metric"),
        (Dimension("d", "orders", "*"), "not one SQL expression"),
    ],
)
def test_refused_in_words(shop, definition, words):
    with pytest.raises(Refusal, match=words):
        probe(shop, definition)


def test_a_longer_cycle_is_spelled_out(shop):
    with pytest.raises(Refusal, match="a -> b -> a"):
        probe(shop, Metric("a", ratio=("b", "orders")), Metric("b", ratio=("revenue", "a")))


@pytest.mark.parametrize(
    "definition",
    [
        metric("sum(country)"),
        metric("sum(total) + store"),
        metric("sum(max(total))"),
        metric("nonesuch(total)"),
        metric("even(total)"),
        Dimension("d", "orders", "geomean(total)"),
        Dimension("d", "orders", "unnest([1, 2])"),
    ],
)
def test_the_database_refuses_the_rest(shop, definition):
    with pytest.raises(duckdb.Error):
        probe(shop, definition)


def test_a_join_probe_counts_repeated_keys_but_not_nulls(shop):
    assert shop.run(join_probe(DEFINITIONS.joins[0], shop.layer)).rows == ((0,),)
    assert shop.run(join_probe(Join("customers", "id", "orders", "customer_id"), shop.layer)).rows == ((2,),)


def test_text_is_not_joined_to_numbers(shop):
    with pytest.raises(Refusal, match="same type"):
        join_probe(Join("orders", "customer_id", "customers", "name"), shop.layer)
