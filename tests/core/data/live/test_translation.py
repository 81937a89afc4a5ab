"""Sayso's own SQL gives the same rows on a warehouse as on a copy."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from core.semantic.checks import dimension_probe, join_probe, metric_probe
from core.semantic.compiler import compile_query, values_sql
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.layer import Layer
from core.semantic.periods import Calendar
from core.semantic.query import MetricQuery
from tests.core.data.readers import Shop

pytestmark = pytest.mark.services

ZONE = "America/New_York"
START = datetime(2024, 1, 1, 2, tzinfo=UTC)
MOMENTS = [START + timedelta(hours=31 * n) for n in range(120)]
TABLES = {
    "Sales": (
        {"Id": "BIGINT", "Shop": "INTEGER", "Total": "DECIMAL(10,2)", "Weight": "DOUBLE", "At": "TIMESTAMPTZ"},
        [(n, n % 5 or None, Decimal(n * n % 97) / 4, n / 8, at) for n, at in enumerate(MOMENTS)],
    ),
    "Refunds": (
        {"Shop": "INTEGER", "Units": "BIGINT", "Day": "DATE"},
        [(n % 3 + 1, n, at.date()) for n, at in enumerate(MOMENTS[::4])],
    ),
    "Visits": ({"Shop": "INTEGER", "Seen": "TIMESTAMP"}, [(4, at.replace(tzinfo=None)) for at in MOMENTS[::9]]),
    "Shops": ({"Id": "INTEGER", "Town": "VARCHAR"}, [(1, "Aix"), (2, "Bonn"), (3, "Côte d'Or"), (4, None)]),
}
QUERIES = [
    {"metrics": ["revenue", "orders", "average", "heavy", "weight", "shops"]},
    *({"metrics": ["revenue"], "by": [grain]} for grain in ("day", "week", "month", "quarter", "year")),
    {"metrics": ["returned"], "by": ["week"], "period": "last month"},
    {"metrics": ["basket"], "by": ["town"], "period": "Q1 2024"},
    {"metrics": ["average", "shops"], "by": ["size"]},
    {"metrics": ["return_rate"], "by": ["month", "town"]},
    {"metrics": ["revenue", "visits", "returned"], "by": ["town"]},
    {"metrics": ["revenue", "visits", "returned"], "period": "last month"},
    {"metrics": ["revenue"], "by": ["town"], "top": 2},
    {"metrics": ["revenue"], "by": ["town", "month"], "top": 2},
    {"metrics": ["basket"], "by": ["month"], "top": 2, "ascending": True, "period": "this year"},
    {"metrics": ["orders"], "filters": [{"dimension": "town", "values": ["côte d'or"], "unlisted": True}]},
    {"metrics": ["orders"], "by": ["town"], "filters": [{"dimension": "town", "values": ["Aix"], "exclude": True}]},
]


def layer_of(shop):
    sales, refunds, visits, shops = (shop.catalog().find(name).table for name in TABLES)
    metrics = (
        Metric("revenue", sales.id, "sum(Total)", "At"),
        Metric("orders", sales.id, "count(*)", "At"),
        Metric("average", sales.id, "avg(Total)", "At"),
        Metric("heavy", sales.id, "count_if(Weight > 3) / count(*) FILTER (WHERE Id > 5)", "At"),
        Metric("weight", sales.id, "round(sum(Weight) / 7, 2)", "At"),
        Metric("shops", sales.id, "count(DISTINCT Shop)", "At"),
        Metric("returned", refunds.id, "sum(Units)", "Day"),
        Metric("visits", visits.id, "count(*)", "Seen"),
        Metric("basket", ratio=("revenue", "orders")),
        Metric("return_rate", ratio=("returned", "orders")),
    )
    dimensions = (
        Dimension("town", shops.id, "Town"),
        Dimension("size", sales.id, "CASE WHEN Total / 2 > 5 THEN 'large' ELSE 'small' END"),
    )
    joins = tuple(Join(table.id, "Shop", shops.id, "Id") for table in (sales, refunds, visits))
    return Layer(Definitions(metrics, dimensions, joins), shop.catalog(), None)


@pytest.fixture(scope="session")
def both(warehouse, query_workers, shop_dir):
    copy = Shop(query_workers, shop_dir)
    for name, (types, rows) in TABLES.items():
        copy.add(name, warehouse.create(name, types, rows))
    warehouse.list()
    return warehouse, copy


def assert_alike(both, sql_of):
    live, copied = (shop.query(sql_of(layer_of(shop)), timezone=ZONE).rows for shop in both)
    assert [column.kind for column in live.columns] == [column.kind for column in copied.columns]
    assert list(live.rows) == [pytest.approx(row) for row in copied.rows]
    return live, copied


@pytest.mark.parametrize("asked", QUERIES, ids=str)
def test_a_metric_gives_the_same_rows(both, asked):
    calendar = Calendar(datetime(2024, 6, 3, 12, tzinfo=ZoneInfo(ZONE)), 6)
    live, copied = assert_alike(both, lambda layer: compile_query(MetricQuery(**asked), layer, calendar).sql)
    width = len(asked["metrics"]) + len(asked.get("by", ()))
    assert [column.name for column in live.columns[:width]] == [column.name for column in copied.columns[:width]]
    assert live.rows


def test_probes_and_values_give_the_same_rows(both):
    assert_alike(both, lambda layer: values_sql(layer.dimensions["town"], layer))
    assert_alike(both, lambda layer: join_probe(layer.joins[0], layer))
    assert_alike(both, lambda layer: dimension_probe(layer.dimensions["size"], layer))
    assert_alike(both, lambda layer: metric_probe(layer.metrics["revenue"], layer))
    assert_alike(both, lambda layer: metric_probe(layer.metrics["basket"], layer))


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT Id, Total, Weight, "At", Id > 1, NULL::DATE FROM Sales ORDER BY Id LIMIT 70',
        "SELECT Seen, Seen + INTERVAL 1 DAY, year(Seen), dayofweek(Seen) FROM Visits ORDER BY 1",
        "SELECT Day - 3, Day - DATE '2024-01-01', Units // 4, -Units % 4 FROM Refunds WHERE Day > '2024-03-01'"
        " ORDER BY 1",
        "SELECT date_diff('month', DATE '2023-12-31', Day), strftime(Day, '%Y-%m') FROM Refunds ORDER BY Day",
        """SELECT count(*) FROM Sales WHERE "At" < '2024-01-02T05:00:00'"""
        """ OR "At" > (TIMESTAMPTZ '2024-05-01 00:00:00-04:00')""",
        "SELECT Town::VARCHAR FROM Shops GROUP BY Town::VARCHAR ORDER BY contains(lower(Town::VARCHAR), 'bo') DESC, 1",
    ],
)
def test_other_sql_gives_the_same_cells(both, sql):
    assert_alike(both, lambda _: sql)


def test_a_filter_on_a_time_follows_the_time_zone(both):
    def ids(shop):
        table = shop.catalog().find("Sales").table
        rule = shop.rule(table, '"At" >= :since', (("At", "partial"), ("Total", "redact")), since=("2024-05-30T22:00",))
        return shop.rows('SELECT Id, "At", Total FROM Sales ORDER BY 1', {table.id: (rule,)}, timezone=ZONE)

    assert ids(both[0]) == ids(both[1]) != []
