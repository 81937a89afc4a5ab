"""A warehouse against the oracle of the engine's own property test."""

from collections import Counter

import duckdb
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

from core.access.policy import Rule
from tests.core.data import test_views as oracle

pytestmark = pytest.mark.services

TYPES = dict(zip(oracle.COLUMNS, ["INTEGER", "VARCHAR"] * 2, strict=True))


@pytest.fixture(scope="session")
def people(warehouse):
    warehouse.create("teams", {"rep": "INTEGER", "base": "VARCHAR"}, oracle.TEAMS)
    warehouse.create("people", TYPES, oracle.ROWS)
    table = warehouse.list()["people"]
    row_filters = {sql: warehouse.row_filter(table, sql) for sql in oracle.FILTERS} | {None: None}

    def policy_of(granted, held):
        rules = (
            Rule(rows, tuple((name, held[name]) for name in (rows.attributes if rows else ())), tuple(masked.items()))
            for rows, masked in ((row_filters[sql], masked) for sql, masked in granted)
        )
        return {table.id: tuple(rules)}

    return policy_of


@settings(oracle.quick, max_examples=120)
@given(oracle.grants, oracle.attributes, oracle.queries, st.booleans())
def test_a_query_gives_what_it_gives_on_a_filtered_and_masked_copy(warehouse, people, granted, held, sql, native):
    granted = [(rows, {c: mask.replace("hash", "null") for c, mask in masked.items()}) for rows, masked in granted]
    policy = people(granted, held)
    shown = oracle.masks_by_row(granted, held)
    copy = [list(map(oracle.apply_mask, row, masked.values())) for row, masked in shown.items()]
    types = {column.name: column.type for column in warehouse.catalog(policy).find("people").columns}
    with duckdb.connect() as plain:
        plain.execute(f"CREATE TABLE people AS {oracle.values_sql(copy, types)}")
        expected = plain.execute(sql).fetchall()
    if native:
        sql = sqlglot.transpile(sql.replace("GROUP BY ALL", "GROUP BY 1"), "duckdb", warehouse.grammar)[0]
    assert Counter(warehouse.rows(sql, policy, native=native)) == Counter(expected)


@pytest.mark.parametrize("rows", ["country IN :countries", "rep IN (SELECT rep FROM teams WHERE base IN :countries)"])
def test_a_condition_never_meets_a_hidden_row(warehouse, people, rows):
    policy = people([(rows, {})], {"countries": ("Germany",)})
    failing_on_row_1 = "SELECT count(*) FROM people WHERE 100 / (id - 1) <> 12345"
    assert warehouse.rows(failing_on_row_1, policy, native=True) == warehouse.rows(
        "SELECT count(*) FROM people", policy
    )
    assert "division by zero" in warehouse.refusal(failing_on_row_1, native=True)


def test_an_error_quotes_no_value(warehouse, people):
    table = warehouse.list()["people"]
    policy = {table.id: (warehouse.rule(table, "CAST(email AS INTEGER) > 0"),)}
    said = warehouse.refusal("SELECT id FROM people", policy)
    assert "failed on the live source" in said
    assert not any(email in said for email in oracle.EMAILS[:3])


def test_a_mistake_of_types_is_told(warehouse, people):
    assert "integer = " in warehouse.refusal("SELECT 1 FROM people WHERE id = email", native=True)


@pytest.mark.parametrize("text", ["\\", "\\' OR true --", "%s ? :a $1 %(b)s", "/* é\n*/", '"'])
def test_text_stays_text(warehouse, people, text):
    quoted = "'" + text.replace("'", "''") + "'"
    assert warehouse.rows(f"SELECT {quoted} FROM people LIMIT 1", native=True) == [(text,)]
    assert (
        warehouse.rows("SELECT id FROM people", people([("country IN :countries", {})], {"countries": (text,)})) == []
    )


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (
            "WITH RECURSIVE n(i) AS (SELECT min(rep) FROM people UNION ALL SELECT i + 1 FROM n WHERE i < 2)"
            " SELECT i FROM n ORDER BY i",
            [(1,), (2,)],
        ),
        (
            "SELECT base, count(*) FROM people JOIN teams USING (rep) GROUP BY base HAVING count(*) > 10",
            [("Germany", 20)],
        ),
        (
            "SELECT id FROM people p WHERE EXISTS (SELECT 1 FROM teams t WHERE t.rep = p.id) ORDER BY id DESC LIMIT 1",
            [(3,)],
        ),
        ("SELECT rep FROM teams UNION SELECT 9 ORDER BY rep DESC LIMIT 2", [(9,), (3,)]),
        ("SELECT v.x FROM teams, (VALUES (2)) AS v(x) WHERE rep = x", [(2,)]),
        ("SELECT x FROM teams t, LATERAL (SELECT t.rep + 1 AS x) l ORDER BY 1 FETCH FIRST 1 ROWS ONLY", [(2,)]),
        ("SELECT 7 / rep, length(base) FROM wh.teams WHERE rep = 2;", [(3, 6)]),
        (
            "SELECT sum(rep) OVER w FROM teams WINDOW w AS (ORDER BY rep ROWS 1 PRECEDING) ORDER BY 1",
            [(1,), (3,), (5,)],
        ),
        (
            "SELECT CAST(date_trunc('month', DATE '2024-01-31' + INTERVAL '1' DAY) AS DATE) FROM teams LIMIT 1",
            [("2024-02-01",)],
        ),
    ],
)
def test_ordinary_sql_runs(warehouse, people, sql, rows):
    assert warehouse.rows(sql, native=True) == rows
