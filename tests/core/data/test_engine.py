import asyncio
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from core.access.policy import WHOLE
from core.data.engine import LONGEST_SQL, QueryLimits
from core.data.sandbox import OPEN_FILES
from core.errors import Exhausted
from tests.core.data.readers import Shop, one_worker

ENDLESS = "SELECT count(*) FROM range(1000000000000000) t(i) WHERE hash(i) = 1"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def test_the_parent_process_stays_light():
    program = "import sys, core.data.engine; print({'duckdb', 'sqlglot', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("sql", "kind", "cell"),
    [
        ("170141183460469231731687303715884105727::HUGEINT", "integer", 2**127 - 1),
        ("12345678901234567890.10::DECIMAL(38,2)", "decimal", "12345678901234567890.10"),
        ("0.00000001::DECIMAL(9,8)", "decimal", "0.00000001"),
        ("0.1::FLOAT", "float", 0.1),
        ("1/0", "float", None),
        ("0/0", "float", None),
        ("true", "boolean", True),
        ("DATE '2024-02-29'", "date", "2024-02-29"),
        ("DATE 'infinity'", "date", None),
        ("TIMESTAMP '2024-02-29 13:00:00'", "timestamp", "2024-02-29T13:00:00"),
        ("TIMESTAMP_NS '2024-02-29 13:00:00.123456789'", "timestamp", "2024-02-29T13:00:00.123456789"),
        ("TIMESTAMPTZ '2024-02-29 13:00:00+01'", "timestamp", "2024-02-29T12:00:00+00:00"),
        ("TIME '13:05'", "text", "13:05:00"),
        ("INTERVAL 1 MONTH", "text", "1 month"),
        ("'00000000-0000-0000-0000-000000000001'::UUID", "text", "00000000-0000-0000-0000-000000000001"),
        ("[1.50, 2.00]", "text", "[1.50, 2.00]"),
        ("{'a': 1}", "text", "{'a': 1}"),
        (r"'\xFF'::BLOB", "text", r"\xFF"),
        ("NULL", "text", None),
    ],
)
def test_values_become_cells(shop, sql, kind, cell):
    result = shop.query(f"SELECT {sql}").rows
    assert (result.columns[0].kind, result.rows) == (kind, ((cell,),))


def test_each_query_has_its_own_time_zone(shop):
    sql = "SELECT CAST(t AS DATE), t FROM (SELECT TIMESTAMPTZ '2024-01-01 02:00:00+00' AS t)"
    assert shop.rows(sql, timezone="America/New_York") == [("2023-12-31", "2023-12-31T21:00:00-05:00")]
    assert "not a time zone" in shop.refusal(sql, timezone="Mars'; --")
    assert shop.rows(sql) == [("2024-01-01", "2024-01-01T02:00:00+00:00")]


@pytest.mark.parametrize(
    "sql",
    ["SELECT 'é;b';", " SELECT 'é;b' ; ; -- done", "/* ; */ SELECT 'é;b' -- ; done", "(SELECT 'é;b');\n"],
)
def test_semicolons_and_comments_are_parsed_not_matched(shop, sql):
    assert shop.rows(sql) == [("é;b",)]


def test_repeated_column_names_are_numbered(shop):
    result = shop.query("SELECT 1 AS id, 2 AS id, 3 AS ID").rows
    assert ([column.name for column in result.columns], result.rows) == (["id", "id_1", "ID_2"], ((1, 2, 3),))


@pytest.mark.parametrize(("count", "kept"), [(0, 0), (3, 3), (4, 3), (2_000_000, 3)])
def test_rows_beyond_the_limit_are_counted(shop, count, kept):
    result = shop.query(f"FROM range({count}) ORDER BY 1 DESC", limits=QueryLimits(rows=3)).rows
    assert (result.rows, result.row_count) == (tuple((count - 1 - index,) for index in range(kept)), count)


def test_bytes_are_limited_too(shop):
    limits = QueryLimits(megabytes=1)
    result = shop.query("SELECT repeat('x', 300000) FROM range(10)", limits=limits).rows
    assert (len(result.rows), result.row_count) == (3, 10)
    assert "single row" in shop.refusal("SELECT repeat('x', 2000000)", limits=limits)


@linux_only
async def test_time_memory_and_cancelling_stop_a_query_but_not_the_next(tmp_path):
    with closing(one_worker(512)) as workers:
        shop = Shop(workers, tmp_path)
        query, nothing = shop.engine.query, shop.catalog()
        with pytest.raises(Exhausted, match="time limit"):
            await query(nothing, ENDLESS, limits=QueryLimits(seconds=0.05))
        with pytest.raises(Exhausted, match="memory"):
            await query(nothing, "SELECT len(range(100000000))")
        pid = await workers.call(60, os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(query(nothing, ENDLESS), 0.05)
        assert not Path(f"/proc/{pid}").exists()
        assert (await query(nothing, "SELECT 1")).rows.rows == ((1,),)


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT totl FROM orders", "orders has id, total."),
        ("SELECT o.totl FROM orders o", "orders has id, total."),
        ("SELECT 'é',\n  1 FROM WHERE", '"WHERE" (line 2, column 10)'),
        ("SELECT lenght('a')", "Did you mean length"),
        ("PIVOT orders ON id USING sum(total)", "PIVOT needs its values listed"),
        ("SELECT id, sum(total) FROM orders", "GROUP BY"),
        ("FROM orders WHERE id = 'x'", "Could not convert string 'x'"),
        ("SELECT regexp_matches('a', '(')", "missing )"),
        ("SELECT 2147483647 + id FROM orders", "Overflow"),
        ("SELECT (SELECT unnest([1, 2]))", "More than one row"),
        ("SELECT ?", "parameters"),
        (" -- nothing", "no SQL"),
        ("SELECT '\0'", "not text"),
        ("SELECT '\ud800'", "not text"),
        pytest.param("SELECT " + "1 + " * 900 + "1", "too deeply", id="deep"),
        pytest.param("SELECT 1" + " " * LONGEST_SQL, "longer than", id="long"),
    ],
)
def test_mistakes_get_words_that_help(shop, sql, words):
    shop.add("orders", "SELECT 1 AS id, 2.5 AS total")
    assert words in shop.refusal(sql)


@pytest.mark.parametrize("name", ["orders", "ORDERS", "main.orders", "Shop.Orders", '"shop.orders"', "'orders'"])
def test_a_table_goes_by_several_names(shop, name):
    shop.add("Orders", "SELECT 1")
    assert shop.rows(f"FROM {name}") == [(1,)]


ODD_NAMES = ["my table", 'say "hi"', "it's", "a.b", "x.csv", "2026", "select", "Übersicht", "data", "sqlite_master"]
ODD_SOURCES = ["main", "temp", "Memory", "system", "information_schema", "pg_catalog", "a.b", 'my "shop"', "2026"]


@pytest.mark.parametrize(("source", "name"), [("shop", n) for n in ODD_NAMES] + [(s, "tables") for s in ODD_SOURCES])
def test_odd_names_work_alone_and_beside_a_namesake(shop, source, name):
    table = shop.add(name, 'SELECT 1 AS "a ""b"".c", 2 AS x', source)
    namesake = shop.add(name, "SELECT 3", "other")
    restricted = (shop.rule(table, "x = 2", masks=(('a "b".c', "null"),)),)
    for policy, row in [({table.id: WHOLE}, (1, 2)), ({table.id: restricted, namesake.id: WHOLE}, (None, 2))]:
        assert shop.rows(f"FROM {shop.catalog(policy).visible[table.id].sql_name}", policy) == [row]


def test_namesakes_need_their_source(shop):
    shop.add("orders", "SELECT 1 AS id")
    shop.add("orders", "SELECT 2 AS id", "temp")
    assert shop.refusal("FROM orders") == "orders could be shop.orders or temp.orders. Say which."
    assert 'Call that table "temp.orders"' in shop.refusal("FROM temp.orders")
    assert shop.rows('SELECT shop.orders.id, t.id FROM shop.orders, "temp.orders" t') == [(1, 2)]


def test_a_new_version_is_read_at_once_and_a_lost_file_is_not_named(shop):
    for version in (1, 2):
        table = shop.add("orders", f"SELECT {version}")
        assert shop.rows("FROM orders") == [(version,)]
    shop.tables[table.id] = replace(table, file="lost.duckdb")
    assert shop.refusal("FROM orders") == "The stored data for that could not be opened. Ask an admin to refresh it."


def test_only_the_named_tables_go_to_the_worker(shop):
    orders, _, regions = (shop.add(name, "SELECT 1 AS id") for name in ("orders", "items", "regions"))
    catalog = shop.catalog({orders.id: (shop.rule(orders, "id IN (FROM regions)"),), "shop.items": WHOLE})
    narrowed = catalog.narrowed_to("FROM Orders, regions")
    assert (set(narrowed.visible), set(narrowed.all_tables)) == ({orders.id}, {orders.id, regions.id})


@linux_only
def test_open_files_are_bounded(shop, query_workers):
    first = shop.add("t", "SELECT 1 AS n")
    for index in range(OPEN_FILES + 5):
        copy = replace(first, id=f"t{index}", name=f"t{index}", file=f"{index}-{first.file}")
        (shop.tables_dir / copy.file).write_bytes((shop.tables_dir / first.file).read_bytes())
        shop.tables[copy.id] = copy
    everything = " UNION ALL ".join(f"FROM {table.name}" for table in shop.tables.values())
    assert shop.rows(f"SELECT count(*) FROM ({everything})") == [(OPEN_FILES + 6,)]
    assert shop.rows("FROM t0") == [(1,)]
    pid = asyncio.run(query_workers.call(60, os.getpid))
    assert sum(link.readlink().suffix == ".duckdb" for link in Path(f"/proc/{pid}/fd").iterdir()) == OPEN_FILES
