import contextlib

import pytest
from sqlalchemy.exc import DBAPIError

from core.data.origins.connections import engine_for
from core.data.origins.database import Database
from core.data.origins.secrets import reveal
from core.errors import Refusal
from tests.core.data.origins.copied import copied
from tests.database_servers import mariadb, mariadb_server, postgres  # noqa: F401

pytestmark = pytest.mark.services

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
ZONED = "TIMESTAMP WITH TIME ZONE"
POSTGRES = [
    ("bigint", "9223372036854775807", "BIGINT", "9223372036854775807"),
    ("numeric(12,2)", "-1234.5", "DECIMAL(12,2)", "-1234.50"),
    ("numeric", "12345678901234567890.123456789", "DECIMAL(38,9)", "12345678901234567890.123456789"),
    ("numeric(5,1)", "'NaN'", "DECIMAL(5,1)", None),
    ("money", "1234.56", "DECIMAL(38,2)", "1234.56"),
    ("float8", "0.1::float8 + 0.2", "DOUBLE", "0.30000000000000004"),
    ("real", "'-Infinity'", "DOUBLE", "-inf"),
    ("boolean", "false", "BOOLEAN", "false"),
    ("date", "'infinity'", "DATE", "infinity"),
    ("timestamp", "'2026-03-29 02:30:00.123456'", "TIMESTAMP", "2026-03-29 02:30:00.123456"),
    ("timestamptz", "'2026-01-01 00:30+02'", ZONED, "2025-12-31 22:30:00+00"),
    ("time", "'09:30'", "TIME", "09:30:00"),
    ("interval", "'1 month 2 days 03:00'", "INTERVAL", "1 month 2 days 03:00:00"),
    ("jsonb", """'{"a": 1.10}'""", "JSON", '{"a": 1.10}'),
    ("text[]", "ARRAY['a,b', NULL]", "JSON", '["a,b",null]'),
    ("uuid", f"'{UUID}'", "UUID", UUID),
    ("bytea", r"'\x00ff'", "BLOB", r"\x00\xFF"),
    ("text", "''", "VARCHAR", ""),
    ("varchar(9)", "'007 😀'", "VARCHAR", "007 😀"),
    ("point", "'(1,2)'", "VARCHAR", "(1,2)"),
]
MARIADB = [
    ("bigint unsigned", "18446744073709551615", "UBIGINT", "18446744073709551615"),
    ("int unsigned", "4294967295", "BIGINT", "4294967295"),
    ("int(5) zerofill", "42", "BIGINT", "42"),
    ("tinyint(1)", "2", "BIGINT", "2"),
    ("bit(9)", "b'100000001'", "UBIGINT", "257"),
    ("decimal(20,10)", "0.0000000001", "DECIMAL(20,10)", "0.0000000001"),
    ("decimal(65,30)", "1.5", "DECIMAL(38,1)", "1.5"),
    ("double", "1e300", "DOUBLE", "1e+300"),
    ("date", "'0000-00-00'", "DATE", None),
    ("datetime", "'2026-02-00 00:00:00'", "TIMESTAMP", None),
    ("datetime(6)", "'2026-01-01 10:00:00.5'", "TIMESTAMP", "2026-01-01 10:00:00.5"),
    ("timestamp null", "'2026-01-01 00:30:00'", ZONED, "2025-12-31 22:30:00+00"),
    ("time", "'-838:59:59'", "INTERVAL", "-838:59:59"),
    ("year", "2026", "BIGINT", "2026"),
    ("json", """'{"a": 1.10}'""", "VARCHAR", '{"a": 1.10}'),
    ("enum('a','b')", "'b'", "VARCHAR", "b"),
    ("varbinary(4)", "x'00ff'", "BLOB", r"\x00\xFF"),
    ("text charset utf8mb4", "'007 😀'", "VARCHAR", "007 😀"),
]


@pytest.mark.parametrize(
    ("server", "setup", "cases"),
    [("postgres", "", POSTGRES), ("mariadb", "SET time_zone = '+02:00', sql_mode = ''", MARIADB)],
)
def test_values_and_types_arrive_as_they_are(request, tmp_path, server, setup, cases):
    remote = request.getfixturevalue(server)
    columns = ", ".join(f"c{n} {case[0]}" for n, case in enumerate(cases))
    remote.run(f"{setup}; CREATE TABLE t ({columns}); INSERT INTO t VALUES ({', '.join(case[1] for case in cases)})")
    remote.run(f"INSERT INTO t VALUES ({', '.join(['NULL'] * len(cases))})")
    found, _ = copied(Database(reveal(remote.url, {})), "t", tmp_path)
    assert list(found.values()) == [(kind, value, None) for _, _, kind, value in cases]


def test_tables_and_views_are_listed_across_schemas_and_partitions_are_not(postgres, tmp_path):  # noqa: F811
    postgres.run("""
        CREATE SCHEMA sales; CREATE TABLE sales."Odd "" 5%%" ("a :b %%" int);
        CREATE TABLE events (day int) PARTITION BY RANGE (day);
        CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (9);
        CREATE VIEW one AS SELECT 1 AS n; CREATE MATERIALIZED VIEW two AS SELECT 2 AS n
    """)
    with contextlib.closing(Database(reveal(postgres.url, {}))) as origin:
        assert [table.name for table in origin.tables()] == ["events", "one", "two", 'sales_Odd " 5%']
    assert copied(origin, 'sales_Odd " 5%', tmp_path)[0] == {"a :b %": ("BIGINT",)}
    assert copied(origin, "two", tmp_path)[0] == {"n": ("BIGINT", "2")}


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_all_tables_are_read_as_of_one_moment(request, tmp_path, server):
    remote = request.getfixturevalue(server)
    remote.run("CREATE TABLE a (n int); CREATE TABLE b (n int)")
    with contextlib.closing(Database(reveal(remote.url, {}))) as origin:
        a, b = origin.tables()
        origin.copy(a, tmp_path / "a.duckdb")
        remote.run("INSERT INTO b VALUES (1)")
        assert origin.copy(b, tmp_path / "b.duckdb").row_count == 0


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_a_connection_cannot_write(request, server):
    remote = request.getfixturevalue(server)
    remote.run("CREATE TABLE t (n int)")
    with (
        engine_for(reveal(remote.url, {}), 5).connect() as connection,
        pytest.raises(DBAPIError, match=r"(?i)read.only"),
    ):
        connection.exec_driver_sql("INSERT INTO t VALUES (1)")


def test_a_password_with_any_characters_works_and_a_wrong_one_is_not_shown(mariadb):  # noqa: F811
    mariadb.run("CREATE TABLE t (n int); CREATE USER reader@localhost IDENTIFIED BY 'p@ss/w:rd#'")
    mariadb.run("GRANT SELECT ON t TO reader@localhost")
    url = mariadb.url.replace("root@", "reader:${PASSWORD}@")
    with contextlib.closing(Database(reveal(url, {"PASSWORD": "p@ss/w:rd#"}))) as origin:
        assert [table.name for table in origin.tables()] == ["t"]
    with pytest.raises(Refusal, match="Access denied") as refusal:
        Database(reveal(url, {"PASSWORD": "reader"})).tables()
    assert "reader" not in str(refusal.value)
