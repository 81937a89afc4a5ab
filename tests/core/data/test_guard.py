import json
import math
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pytest

from core.access.policy import WHOLE
from core.data.functions import judged
from core.data.guard import RISKY_NAME
from core.data.table import quote_text
from tests.core.data.readers import Shop
from tests.shared_data import shared_data


def statements_outside_the_policy():
    words = ""
    for line in Path(__file__).with_name("outside_the_policy.sql").read_text().splitlines():
        if line.startswith("--"):
            words = line.removeprefix("-- ")
        elif line:
            yield pytest.param(line, words, id=line[:60])


@pytest.fixture(scope="module")
def guarded(query_workers, shop_dir):
    shop = Shop(query_workers, shop_dir)
    (shop_dir / "note.csv").write_text("id,name\n1,MARKER\n")
    orders = shop.add(
        "orders",
        """SELECT * REPLACE (region::ENUM('EMEA', 'MARKER') AS region) FROM (VALUES
        (1, 'EMEA', 'MARKER@example.com', 'MARKER', 'seen', 10), (2, 'MARKER', 'MARKER', 'MARKER', 'MARKER', 987654)
        ) t(id, region, email, card, note, amount)""",
    )
    shop.add("salaries", "SELECT 1 AS id, 'MARKER' AS pay", source="hr")
    items = shop.add("items", "SELECT 1 AS id, 'pen' AS name")
    masks = (("email", "redact"), ("card", "hash"))
    rule = shop.rule(orders, "region IN :regions AND id IN (SELECT id FROM salaries)", masks, regions=("EMEA",))
    return shop, {orders.id: (rule,), items.id: WHOLE}


@pytest.mark.parametrize(("sql", "words"), list(statements_outside_the_policy()))
def test_what_reaches_outside_is_refused_and_learns_nothing(guarded, sql, words):
    shop, policy = guarded
    shop.query("FROM orders, salaries")  # the worker has just served an admin
    sql = sql.replace("{dir}", str(shop.tables_dir))
    message = shop.refusal(sql, policy)
    assert words in message
    for secret in ("MARKER", "987654", "salaries", "unhex", ".data", ".duckdb", str(shop.tables_dir)):
        assert secret in sql or secret not in message
    assert not list(shop.tables_dir.glob("out*"))


@pytest.mark.parametrize(
    "sql", ["FROM {}", "FROM hr.{}", "DESCRIBE {}", "SELECT pay FROM items JOIN main.{} USING (id)"]
)
def test_a_hidden_table_reads_as_a_missing_one(guarded, sql):
    shop, policy = guarded
    hidden, missing = (shop.refusal(sql.format(name), policy).replace(name, "_") for name in ("salaries", "unheard"))
    assert hidden == missing


@pytest.mark.parametrize(
    "sql",
    [
        "WITH orders AS (SELECT * FROM main.orders) SELECT DISTINCT region FROM orders",
        "WITH orders AS (SELECT * FROM orders) SELECT * FROM orders",
        "WITH RECURSIVE orders AS (FROM orders UNION FROM shop.orders) FROM orders",
        "FROM (FROM orders) AS orders",
        "SELECT to_json(o) FROM orders o",
        "SELECT typeof(COLUMNS(*)) FROM orders",
        "DESCRIBE orders",
        "SUMMARIZE orders",
        "UNPIVOT (SELECT COLUMNS(*)::VARCHAR FROM orders) ON COLUMNS(*)",
        "FROM orders WHERE CASE WHEN note = 'seen' THEN true ELSE error(note) END",
        "FROM orders WHERE CAST(replace(note, 'seen', '1') AS INTEGER) = 1",
        "FROM orders WHERE CAST(amount AS TINYINT) > 0",
        "FROM items JOIN orders ON CAST(amount AS TINYINT) > items.id",
        "SELECT max(amount), max(email), max(note) FROM orders",
    ],
)
def test_hidden_cells_neither_show_nor_cause_an_error(guarded, sql):
    shop, policy = guarded
    result = shop.query(sql, policy).rows
    assert result.rows
    assert "MARKER" not in repr(result)
    assert "987654" not in repr(result)


@pytest.mark.parametrize(
    ("use", "kinds"), [("expression", "'scalar', 'aggregate', 'macro', 'window'"), ("table", "'table', 'table_macro'")]
)
def test_every_function_of_duckdb_has_been_judged(use, kinds):
    names = duckdb.connect().execute(f"SELECT function_name FROM duckdb_functions() WHERE function_type IN ({kinds})")
    known = judged(use, "allowed") | judged(use, "refused")
    assert {name.lower().replace(" ", "_") for (name,) in names.fetchall()} - known == set()
    assert not judged(use, "allowed") & judged(use, "refused")


def test_no_allowed_macro_wraps_a_refused_function():
    macros = (
        duckdb.connect()
        .execute("SELECT function_name, macro_definition FROM duckdb_functions() WHERE function_type = 'macro'")
        .fetchall()
    )
    refused = (judged("expression", "refused") | judged("table", "refused")) - judged("expression", "allowed")
    bodies = [(name, body) for name, body in macros if name in judged("expression", "allowed")]
    assert bodies
    assert [(name, inner) for name, body in bodies for inner in refused if f"{inner}(" in body] == []


def test_every_system_view_with_a_bare_name_is_a_risky_name():
    views = duckdb.connect().execute("SELECT view_name FROM duckdb_views() WHERE schema_name <> 'information_schema'")
    assert {bool(RISKY_NAME.search(name)) for (name,) in views.fetchall()} == {True}


@pytest.mark.parametrize("database", ["academic", "atis", "car_dealership", "derm_treatment", "restaurants", "scholar"])
def test_gold_queries_give_the_rows_of_plain_duckdb(shop, database):
    folder = shared_data("sql-eval")
    plain = duckdb.connect()
    plain.execute("SET TimeZone = 'UTC'")
    for file in (folder / "databases" / database).glob("*.csv"):
        shop.add(file.stem, select := f"FROM read_csv({quote_text(str(file))})")
        plain.execute(f'CREATE TABLE "{file.stem}" AS {select}')
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    queries = [sql for each in questions if each["db"] == database for sql in (each["gold_sql"], *each["alt_sql"])]
    assert queries
    for sql in queries:
        expected = plain.execute(sql).fetchall()
        types = [str(column[1]) for column in plain.description]
        result = shop.query(sql).rows
        assert [column.type for column in result.columns] == types, sql
        assert sorted(result.rows, key=repr) == sorted((tuple(map(as_cell, row)) for row in expected), key=repr), sql


def as_cell(value):
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duckdb.execute("SELECT CAST(? AS VARCHAR)", [value]).fetchall()[0][0]
    return value if value is None or isinstance(value, int) else str(value)
