"""What a row filter and a mask cost: the guarded query against the same one filtered and masked by hand."""

import asyncio
import statistics
import time
from pathlib import Path

import duckdb

from benchmarks.stage import ORDERS, Stage
from bots.cli.home import opened
from bots.cli.local import call_as
from core.settings import Settings

ROWS, ROUNDS = 10_000_000, 21
WORKSPACE = """
sources: {shop: {path: data}}
people: {manager@example.com: {groups: [regional], attributes: {regions: [north]}}}
grants:
  - {to: regional, tables: [orders], rows: "region IN :regions", masks: {email: redact}}
  - {to: regional, tables: [customers]}
"""
TABLES = {
    "orders": f"SELECT *, 'buyer' || customer_id || '@example.com' AS email FROM ({ORDERS.replace('?', str(ROWS))})",
    "customers": "SELECT range::INT AS customer_id, 'tier ' || range % 7 AS tier FROM range(50000)",
}
BY_HAND = "(SELECT * REPLACE ('***' AS email) FROM orders WHERE region = 'north')"
QUERIES = {
    "One row by its key": "SELECT * FROM {orders} o WHERE order_id = {n} * 4000",
    "A range of dates": "SELECT sum(revenue) FROM {orders} o WHERE order_date > current_date - 30 - {n}",
    "Group by month": "SELECT date_trunc('month', order_date), sum(revenue) + {n} FROM {orders} o GROUP BY 1",
    "Join and group": "SELECT tier, sum(revenue) + {n} FROM {orders} o JOIN customers USING (customer_id) GROUP BY 1",
    "Count distinct": "SELECT count(DISTINCT customer_id) + {n} FROM {orders} o",
    "Filter on the masked column": "SELECT count(*) FROM {orders} o WHERE email LIKE 'buyer{n}%'",
    "ORDER BY with LIMIT": "SELECT * FROM {orders} o ORDER BY revenue DESC, order_id LIMIT 10 + {n}",
}


async def measure(scratch: Path) -> None:
    stage = Stage(scratch / "policies")
    (stage.folder / "data").mkdir(parents=True)
    with duckdb.connect(stage.folder / "plain.duckdb") as plain:
        for name, rows in TABLES.items():
            plain.execute(f"CREATE TABLE {name} AS {rows}").table(name).write_parquet(
                f"{stage.folder}/data/{name}.parquet"
            )
    (stage.folder / "sayso.yaml").write_text(WORKSPACE)
    stage.output("apply", str(stage.folder / "sayso.yaml"))

    with (
        duckdb.connect(stage.folder / "plain.duckdb", True) as plain,
        opened(Settings.read(stage.environment)) as sayso,
    ):
        view = call_as(sayso, "manager@example.com").view
        print(f"{'Under a row filter and a mask, ms':<34}{'Sayso':>8}{'By hand':>9}{'More':>7}{'Times':>7}")
        for name, query in QUERIES.items():
            ours, theirs = [], []
            for number in range(ROUNDS + 2):
                await asyncio.sleep(0.01)
                started = time.perf_counter()
                guarded = await sayso.reader.query(view, query.format(orders="orders", n=number))
                ours.append(time.perf_counter() - started)
                await asyncio.sleep(0.01)
                started = time.perf_counter()
                rows = plain.execute(query.format(orders=BY_HAND, n=number)).fetchall()
                theirs.append(time.perf_counter() - started)
                assert guarded.rows.row_count == len(rows)
            mine, hand = (statistics.median(times[2:]) * 1000 for times in (ours, theirs))
            print(f"{name:<34}{mine:8.1f}{hand:9.1f}{mine - hand:7.1f}{mine / hand:7.2f}")
    print()
