import asyncio
from pathlib import Path

import pytest

from core.access.policy import WHOLE
from core.errors import Refusal

OUTSIDE = [
    "INSERT INTO t SELECT 1, secret FROM hidden",
    "INSERT INTO t FROM data",
    "UPDATE t SET note = (SELECT max(secret) FROM shop.hidden)",
    "UPDATE t SET note = secret FROM hidden",
    "UPDATE t SET note = current_setting('temp_directory')",
    "UPDATE t SET note = stats(id)",
    "UPDATE t SET note = ?",
    "DELETE FROM t USING hidden",
    "DELETE FROM t WHERE id IN (SELECT 1 FROM duckdb_databases())",
    "DELETE FROM t RETURNING *",
    "DELETE FROM hidden",
    "DELETE FROM memory.main.t",
    "WITH hidden AS (SELECT 1) DELETE FROM hidden",
    "WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO t FROM gone",
    "INSERT INTO t WITH c AS (COPY t TO 'DIR/out.csv') FROM t",
    "INSERT OR REPLACE INTO t FROM t",
    "INSERT INTO t SELECT 1, content FROM read_text('DIR/*')",
    "DELETE FROM t; DELETE FROM t",
    "DELETE FROM t), more AS (DELETE FROM t",
    "CREATE TABLE u AS FROM hidden",
    "CREATE TABLE u AS FROM read_blob('DIR/*')",
    "CREATE TABLE u AS FROM query('FROM hidden')",
    "CREATE TABLE u AS SELECT 1) UNION (SELECT 2",
    "CREATE TABLE u AS WITH gone AS (DELETE FROM t RETURNING *) FROM gone",
    "CREATE TABLE u (id INTEGER)",
    "CREATE TEMP TABLE u AS SELECT 1",
    "CREATE VIEW u AS SELECT 1",
    "CREATE MACRO m() AS 1",
    "DROP VIEW t",
    "DROP TABLE t CASCADE",
    "ALTER TABLE t ADD COLUMN more INTEGER",
    "MERGE INTO t USING t AS s ON true WHEN MATCHED THEN DELETE",
    "COPY hidden TO 'out.csv'",
    "COPY t FROM 'out.csv'",
    "COPY t TO 'out.csv' (PARTITION_BY id)",
    "COPY (FROM read_text('DIR/*')) TO 'out.csv'",
    "ATTACH 'DIR/more.duckdb'",
    "UPDATE",
    "",
]


def stage(shop, sql, policy=None, seconds=60):
    async def staged(engine):
        return await engine.stage(shop.catalog(policy), await engine.read_statement(sql), "UTC", seconds)

    return asyncio.run(staged(shop.engine))


@pytest.fixture
def target(shop):
    return shop.add("t", "FROM (VALUES (1, 'a'), (2, 'b'), (3, 'c')) AS t(id, note)")


def test_a_write_that_reaches_outside_the_policy_is_refused_and_leaves_nothing(shop, target):
    shop.add("hidden", "SELECT 'MARKER' AS secret")
    files = {path: path.read_bytes() for path in shop.tables_dir.iterdir()}
    for sql in OUTSIDE:
        with pytest.raises(Refusal) as refused:
            stage(shop, sql.replace("DIR", str(shop.tables_dir)), {target.id: WHOLE})
        assert "MARKER" not in str(refused.value), sql
    assert {path: path.read_bytes() for path in shop.tables_dir.iterdir()} == files


def test_other_tables_are_the_writers_views_in_rows_and_in_errors(shop, target):
    people = shop.add("people", "FROM (VALUES (1, '7', 'x@example.com'), (2, 'MARKER', 'y')) AS t(id, code, email)")
    policy = {target.id: WHOLE, people.id: (shop.rule(people, "id = 1", (("email", "redact"),)),)}

    staged = stage(shop, "UPDATE t SET note = email FROM people p WHERE p.code::INT > 0 AND t.id = p.id", policy)
    assert staged.difference.new_rows == ((1, "***"),)
    assert {read.table_id: read.columns for read in staged.footprint}[people.id] == {"id", "code", "email"}
    with pytest.raises(Refusal, match=r"convert string '\*\*\*'"):
        stage(shop, "INSERT INTO t SELECT email::INT, code FROM people", policy)


@pytest.mark.parametrize(
    ("sql", "counts", "old", "new"),
    [
        ("update shop.T as x set note = 'b' where x.id < 3", (0, 1, 0), [(1, "a")], [(1, "b")]),
        ('UPDATE "t"SET id = (SELECT max(id) FROM t) WHERE t.id = 2 -- )', (0, 1, 0), [(2, "b")], [(3, "b")]),
        ("WITH t AS (SELECT 2 AS n) DELETE FROM t WHERE id IN (FROM t)", (0, 0, 1), [(2, "b")], []),
        ("DELETE FROM t USING range(2) r WHERE id = r.range", (0, 0, 1), [(1, "a")], []),
        ("TRUNCATE TABLE t", (0, 0, 3), [(1, "a"), (2, "b"), (3, "c")], []),
        ("\n INSERT INTO t BY NAME SELECT 'é;)' AS note;", (1, 0, 0), [], [(None, "é;)")]),
        ("CREATE TABLE u AS(FROM t ORDER BY id DESC LIMIT 2) -- last", (2, 0, 0), [], [(3, "c"), (2, "b")]),
    ],
)
def test_the_difference_is_exact_and_the_original_is_untouched(shop, target, sql, counts, old, new):
    original = (shop.tables_dir / target.file).read_bytes()
    staged = stage(shop, sql)
    found = staged.difference

    assert ((found.added, found.changed, found.removed), [*found.old_rows], [*found.new_rows]) == (counts, old, new)
    assert (shop.tables_dir / target.file).read_bytes() == original
    assert [path.name for path in shop.tables_dir.glob(f"{Path(staged.file).stem}*")] == [staged.file]


@pytest.mark.parametrize(
    ("column", "to"),
    [
        ("[range]", "if(id = 5, [0], v)"),
        ("{'a': range}", "if(id = 5, {'a': 0}, v)"),
        ("'a' COLLATE NOCASE", "if(id = 5, 'A', v)"),
    ],
)
def test_changed_rows_are_counted_in_awkward_columns(shop, column, to):
    shop.add("odd", f"SELECT range AS id, {column} AS v, 7 AS rowid FROM range(10)")
    found = stage(shop, f"UPDATE odd SET v = {to} WHERE id > 2").difference

    assert (found.changed, found.old_rows[0][0], found.new_rows[0][0]) == (1, 5, 5)


def test_a_write_that_overruns_is_stopped_and_leaves_nothing(shop):
    files = set(shop.tables_dir.iterdir())
    with pytest.raises(Refusal, match="time limit"):
        stage(shop, "CREATE TABLE u AS SELECT sum(hash(range)) FROM range(1000000000000)", seconds=0.3)
    assert set(shop.tables_dir.iterdir()) == files
