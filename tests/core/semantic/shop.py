"""A small shop in plain DuckDB, with its definitions."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import duckdb

from core.access.policy import WHOLE
from core.data.catalog import Catalog
from core.data.encoding import cell_sql, column_of
from core.data.rows import Rows
from core.data.table import Table
from core.semantic.compiler import compile_query, values_sql
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.layer import Layer
from core.semantic.periods import Calendar
from core.semantic.query import Filter, MetricQuery

CALENDAR = Calendar(datetime(2024, 2, 14, 9, tzinfo=ZoneInfo("Europe/Berlin")), week_starts=0)

SCHEMA = """
CREATE TABLE customers (id INT, name TEXT, region TEXT, rep TEXT, plan TEXT);
CREATE TABLE orders (id INT, customer_id INT, placed DATE, total DECIMAL(10, 2), country TEXT, city TEXT, store INT);
CREATE TABLE lines (order_id INT, product TEXT, quantity INT);
"""
ROWS = """
INSERT INTO customers VALUES
  (1, 'Acme Inc.', 'EMEA', 'May', 'Growth'), (2, 'O''Neil & Sons', 'AMER', 'Jordan', 'Average'),
  (3, 'C++', 'APAC', 'Peña', 'US'), (4, 'C', 'emea', 'Pena', 'Enterprise');
INSERT INTO orders VALUES
  (1, 1, '2023-01-15', 50, 'Germany', 'Berlin', 1), (2, 1, '2023-03-31', 30, 'France', 'Paris', 2),
  (3, 2, '2023-04-01', 100, 'USA', 'New York', 12), (4, 9, '2023-12-31', 20, NULL, NULL, 1),
  (5, NULL, '2024-01-01', 10, 'Brazil', 'São Paulo', 1), (6, 3, '2024-02-13', 40, 'Jordan', 'Amman', 2),
  (7, 2, NULL, 0, 'Trinidad and Tobago', 'Arima', 2);
INSERT INTO lines VALUES (1, 'Tea', 1), (1, 'Tea', 2), (1, 'Coffee', 3), (3, 'Coffee', 4), (99, 'Tea', 5);
"""
DEFINITIONS = Definitions(
    metrics=(
        Metric("revenue", "orders", "sum(total)", "placed", synonyms=("sales",), format="currency"),
        Metric("orders", "orders", "count(*)", "placed"),
        Metric("units", "lines", "sum(quantity)", "placed", time_table_id="orders"),
        Metric("average_order", ratio=("revenue", "orders"), format="currency"),
        Metric("unit_price", ratio=("revenue", "units")),
        Metric("buyers", "orders", "count(DISTINCT customer_id)", "placed"),
        Metric("mean_quantity", "lines", "avg(quantity)", "placed", time_table_id="orders"),
        Metric("customers", "customers", "count(*)"),
        Metric("revenue_per_customer", ratio=("revenue", "buyers")),
    ),
    dimensions=(
        Dimension("country", "orders", "country", synonyms=("market",)),
        Dimension("region", "customers", "region"),
        Dimension("product", "lines", "product"),
        Dimension("city", "orders", "city"),
        Dimension("store", "orders", "store"),
        Dimension("customer", "customers", "name"),
        Dimension("sales_rep", "customers", "rep"),
        Dimension("plan", "customers", "plan"),
    ),
    joins=(Join("orders", "customer_id", "customers", "id"), Join("lines", "order_id", "orders", "id")),
)


class Shop:
    def __init__(self, setup=SCHEMA + ROWS, definitions=DEFINITIONS):
        self.db = duckdb.connect(config={"threads": 1})
        self.db.execute(setup)
        self.definitions = definitions
        self.tables = {name: self._table(name) for (name,) in self.db.execute("SHOW TABLES").fetchall()}
        self.layer = self.layer_with()
        self.looked_up = []

    def _table(self, name):
        return Table(name, "shop", name, "", self._columns(f'FROM "{name}"'), 0, datetime(2024, 1, 1, tzinfo=UTC))

    def _columns(self, sql):
        relation = self.db.sql(sql)
        return tuple(column_of(name, str(type_)) for name, type_ in zip(relation.columns, relation.types, strict=True))

    def layer_with(self, **rules):
        """For a reader with these rules by table, None hiding it."""
        policy = {name: rules.get(name, WHOLE) for name in self.tables if rules.get(name, WHOLE)}
        return Layer(self.definitions, Catalog(self.tables, policy), "EUR")

    def run(self, sql):
        columns = self._columns(sql)
        cells = ", ".join(cell_sql(column, f"#{position}") for position, column in enumerate(columns, 1))
        rows = self.db.execute(f"SELECT {cells} FROM ({sql})").fetchall()
        return Rows(columns, tuple(rows), len(rows))

    def answer(self, query, layer=None, calendar=CALENDAR):
        compiled = compile_query(query, layer or self.layer, calendar)
        return compiled.finish(self.run(compiled.sql))

    async def values(self, dimension):
        self.looked_up.append(dimension.name)
        return [value for (value,) in self.db.execute(values_sql(dimension, self.layer)).fetchall()]


def query(metrics, by="", period=None, *, top=None, ascending=False, chart=None, as_table=False, **filters):
    """A filter's values are parted by |, and a leading - excludes them."""
    chosen = [
        Filter(dimension=name, values=text.lstrip("-").split("|"), exclude=text.startswith("-"))
        for name, text in filters.items()
    ]
    return MetricQuery(
        metrics=metrics.split(),
        by=by.split(),
        period=period,
        top=top,
        ascending=ascending,
        chart=chart,
        as_table=as_table,
        filters=chosen,
    )
