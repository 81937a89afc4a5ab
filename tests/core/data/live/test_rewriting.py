from dataclasses import replace
from datetime import UTC, datetime

import pytest
import sqlglot
from sqlglot import exp

from core.access.grants import RowFilter
from core.access.policy import WHOLE, Rule
from core.data.catalog import Catalog
from core.data.encoding import column_of
from core.data.live.dialects import dialect_named
from core.data.live.rewriting import rewrite, trial_of
from core.data.table import Live, Table
from core.errors import Refusal

COLUMNS = (column_of("Id", "INTEGER"), column_of("country", "VARCHAR"), column_of("email", "VARCHAR"))
RULE = Rule(RowFilter("country IN :countries", ("countries",)), (("countries", ("Peru",)),), (("email", "hash"),))


def catalog_of(dialect="postgresql", rule=RULE):
    def table(source, name):
        live = None if source == "files" else Live("${URL}", dialect, "public", name)
        return Table(name, source, name, "", COLUMNS, 0, datetime(2025, 1, 1, tzinfo=UTC), live=live)

    tables = [table("wh", "people"), table("wh", "secrets"), table("files", "copied"), table("other", "elsewhere")]
    return Catalog({t.id: t for t in tables}, {"people": (rule,), "copied": WHOLE, "elsewhere": WHOLE})


def sent(sql, dialect="postgresql", rule=RULE):
    return rewrite(catalog_of(dialect, rule).narrowed_to(sql), sql, "UTC", True)


def refusal(sql, dialect="postgresql"):
    with pytest.raises(Refusal) as refused:
        sent(sql, dialect)
    return str(refused.value)


@pytest.mark.parametrize("dialect", ["postgresql", "trino"])
@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM people",
        "UPDATE people SET id = 1",
        "INSERT INTO people SELECT * FROM people",
        "CREATE TABLE mine AS SELECT * FROM people",
        "DROP TABLE people",
        "SELECT * INTO mine FROM people",
        "SELECT * FROM people FOR UPDATE",
        "SELECT 1 FROM people; SELECT 2",
        "WITH gone AS (DELETE FROM people RETURNING *) SELECT * FROM gone",
        "SELECT * FROM people, secrets",
        "SELECT * FROM people, public.people AS raw",
        "SELECT * FROM people, pg_catalog.pg_stats",
        "SELECT * FROM people, system.runtime.queries",
        "SELECT * FROM people JOIN copied USING (id)",
        "SELECT * FROM people JOIN elsewhere USING (id)",
        "SELECT * FROM people, generate_series(1, 2)",
        "SELECT * FROM people, LATERAL pg_sleep(1)",
        "SELECT * FROM people, TABLE(system.query(query => 'SELECT 1'))",
        "SELECT * FROM people TABLESAMPLE SYSTEM (1)",
        "SELECT * FROM people AS p(a, b, c)",
        "SELECT id FROM people WHERE id IN (TABLE secrets)",
        "WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets, people",
        "WITH a AS (SELECT * FROM secrets), secrets AS (SELECT 1) SELECT * FROM a, people",
        "SELECT * FROM (WITH secrets AS (SELECT 1) SELECT * FROM secrets) AS a, secrets, people",
        "SELECT query_to_xml('SELECT * FROM secrets', true, true, '') FROM people",
        "SELECT set_config('role', 'admin', true) FROM people",
        "SELECT public.lower(country) FROM people",
        'SELECT "age"(id) FROM people',
        "SELECT current_user FROM people",
        "SELECT user FROM people",
        "SELECT ctid FROM people",
        "SELECT p FROM people p",
        "SELECT p.row_to_json FROM people p",
        "SELECT (SELECT p.row_to_json), 1 AS row_to_json FROM people p",
        "SELECT (country).pg_read_file FROM people",
        "SELECT sayso_rule_0 FROM people",
        "SELECT CAST(country AS regclass) FROM people",
        "SELECT CAST(NULL AS secrets) FROM people",
        "SELECT id OPERATOR(public.+) 1 FROM people",
        "SELECT date_trunc('day'', now()) --', id) FROM people",
        "SELECT INTERVAL '1'' day, (SELECT 1) --' FROM people",
        "SELECT $1 FROM people",
        "SELECT '\0' FROM people",
        "SELECT " + "(" * 2000 + "1" + ")" * 2000 + " FROM people",
    ],
    ids=lambda sql: repr(sql[:70]),
)
def test_what_is_not_understood_is_refused(sql, dialect):
    assert refusal(sql, dialect)


@pytest.mark.parametrize("dialect", ["postgresql", "trino", "databricks"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM people /* */ -- secrets",
        "WITH people AS (SELECT * FROM people) SELECT * FROM people",
        "WITH secrets AS (SELECT * FROM wh.people) SELECT secrets.id FROM secrets",
        "SELECT secrets.id FROM People AS secrets",
        "WITH sayso_table_0 AS (SELECT 1 AS id) SELECT p.id FROM people p, sayso_table_0",
        "SELECT (SELECT max(email) FROM people)",
        "(SELECT count(*) FROM main.people)",
    ],
)
def test_a_table_is_read_only_through_its_grants(sql, dialect):
    text = sent(sql, dialect).sql
    tables = list(sqlglot.parse_one(text, dialect_named(dialect).grammar).find_all(exp.Table))
    [stored] = [table for table in tables if not table.name.startswith("sayso_with_")]
    assert (stored.db, stored.name) == ("public", "people")
    assert "IN ('Peru')" in stored.parent_select.parent_select.args["where"].sql()
    assert "/*" not in text
    assert "--" not in text


def test_a_hash_gives_null():
    cell = sqlglot.parse_one(sent("SELECT email FROM people").sql, "postgres").find(exp.Case)
    assert [branch.this for branch in cell.args["ifs"]] == [exp.false()]
    assert not cell.args.get("default")


def test_a_hidden_table_reads_as_a_missing_one():
    assert refusal("SELECT 1 FROM people, secrets") == refusal("SELECT 1 FROM people, nope").replace("nope", "secrets")


def test_a_mix_of_sources_is_refused_in_words():
    assert "cannot be in one query with copied" in refusal("SELECT 1 FROM people, copied")


def test_a_query_of_copies_is_left_to_duckdb():
    assert sent("WITH people AS (SELECT 1) SELECT * FROM people, copied") is None


def test_duckdb_never_runs_over_a_live_table(shop):
    shop.tables = dict(catalog_of().all_tables)
    assert "live" in shop.refusal("SUMMARIZE people")


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("SELECT count(*) FROM people", set()),
        ("SELECT ID FROM people WHERE email > ''", {"Id", "email"}),
        ("SELECT p.* FROM people p", {"Id", "country", "email"}),
        ("SELECT 1 FROM people a JOIN people b USING (email)", {"email"}),
    ],
)
def test_the_footprint_holds_each_column_read(sql, columns):
    assert {(read.columns, read.rules) for read in sent(sql).footprint} == {(frozenset(columns), (RULE,))}


@pytest.mark.parametrize("dialect", ["postgresql", "trino", "databricks", "mysql"])
def test_an_attribute_is_a_value(dialect):
    value = "') OR true --"
    text = sent("SELECT id FROM people", dialect, replace(RULE, values=(("countries", (value,)),))).sql
    assert value in [
        each.name for each in sqlglot.parse_one(text, dialect_named(dialect).grammar).find_all(exp.Literal)
    ]


@pytest.mark.parametrize("values", [(), (7,), ("a\0",)])
def test_an_attribute_that_does_not_fit_admits_nothing(values):
    assert "WHERE FALSE" in sent("SELECT id FROM people", rule=replace(RULE, values=(("countries", values),))).sql


@pytest.mark.parametrize("sql", ["id IN (SELECT id FROM copied)", "nope = 1", "random() > 0.5", "true ORDER BY 1"])
def test_a_row_filter_that_cannot_work_is_refused(sql):
    catalog = catalog_of()
    with pytest.raises(Refusal):
        trial_of(catalog.all_tables["people"], sql, catalog, [])
