from datetime import date, timedelta

import duckdb
import pytest

from bots.playground.company import write_company
from core.data.files import ReadOptions, list_files, read_file
from core.workspace.file import WorkspaceFile

TODAY = date(2026, 3, 12)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return write_company(tmp_path_factory.mktemp("company"), TODAY)


@pytest.fixture(scope="module")
def ask(workspace, tmp_path_factory):
    versions = tmp_path_factory.mktemp("versions")
    with duckdb.connect() as db:
        for name, file in list_files(workspace.parent / "data").items():
            assert read_file(file, versions / name, ReadOptions()).notes == ()
            db.execute(f"ATTACH '{versions / name}' AS _{name}; CREATE VIEW {name} AS FROM _{name}.data")
        yield lambda sql: db.execute(sql).fetchall()


def test_the_same_day_gives_the_same_files(workspace, tmp_path):
    write_company(tmp_path, TODAY)
    first, again = (sorted(folder.rglob("*.*")) for folder in (workspace.parent, tmp_path))
    assert len(first) == 6
    assert [file.read_bytes() for file in first] == [file.read_bytes() for file in again]


def test_orders_reach_up_to_today(ask):
    ((count, first, last),) = ask("SELECT count(*), min(ordered_on), max(ordered_on) FROM orders")
    assert 30_000 < count < 40_000
    assert (first, last) == (TODAY - timedelta(912), TODAY)


def test_items_add_up_to_their_orders(ask):
    items = ask("SELECT order_id, sum(quantity * unit_price), sum(refund) FROM order_items GROUP BY 1 ORDER BY 1")
    assert items == ask("SELECT order_id, gross, refund FROM orders ORDER BY 1")


def test_orders_go_to_their_customers_region(ask):
    joined = "orders o LEFT JOIN customers c USING (customer_id)"
    assert ask(f"SELECT count(*) FROM {joined} WHERE o.region IS DISTINCT FROM c.region") == [(0,)]
    assert ask("SELECT bool_or(postal_code LIKE '0%') FROM customers") == [(True,)]


def test_there_are_seasons_and_growth(ask):
    months = dict(ask("SELECT strftime(ordered_on, '%Y-%m'), count(*) FROM orders GROUP BY 1"))
    assert months["2025-06"] > 1.4 * months["2025-01"]
    assert months["2025-06"] > 1.15 * months["2024-06"]
    days = dict(ask("SELECT dayname(ordered_on), count(*) FROM orders GROUP BY 1"))
    assert days["Sunday"] > 1.2 * days["Friday"]


def test_the_anomaly_stands_out_and_has_one_cause(ask):
    weeks = ask(
        "SELECT date_trunc('week', ordered_on)::DATE, sum(refund) / sum(gross) FROM orders GROUP BY 1 ORDER BY 2"
    )
    (_, usual), (week, worst) = weeks[len(weeks) // 2], weeks[-1]
    assert worst > 3 * usual
    assert 14 <= (TODAY - week).days <= 35
    assert ask(
        f"""SELECT region, name, refund_reason FROM order_items i JOIN orders USING (order_id)
            JOIN products USING (product_id) WHERE date_trunc('week', ordered_on) = '{week}'
            GROUP BY ALL ORDER BY sum(i.refund) DESC LIMIT 1"""
    ) == [("EMEA", "Stormline Tent", "Leaking seams")]


def test_no_value_belongs_to_two_dimensions(workspace, ask):
    dimensions = WorkspaceFile.read(workspace).document.dimensions.values()
    values = [v for d in dimensions for (v,) in ask(f"SELECT DISTINCT lower({d.sql}) FROM {d.table}") if v]
    assert len(values) == len(set(values)) > 50
