"""The engine against an oracle: grants worked out cell by cell in plain Python."""

import hmac
from collections import Counter

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.access.clearance import is_cleared
from core.access.policy import Read, Rule
from tests.core.data.readers import MASK_KEY, Shop

COLUMNS = ("id", "country", "rep", "email")
COUNTRIES = ("Germany", "France", "Côte d'Ivoire", "') OR true --")
EMAILS = ("ann@example.com", "bo@example.org", "no address", "x", None)
ROWS = [(n, (*COUNTRIES, None)[n % 5], (1, 2, 3, None)[n % 4], EMAILS[n % 7 % 5]) for n in range(40)]
TEAMS = [(1, "Germany"), (2, "France"), (3, "Germany")]
ORDER = (None, "partial", "hash", "redact", "null")

FILTERS = {
    "country IN :countries": lambda country, rep, a: country in a["countries"],
    "country IN (:visited)": lambda country, rep, a: country in a["visited"],
    "country NOT IN :countries": lambda country, rep, a: country is not None and country not in a["countries"],
    "rep = :rep": lambda country, rep, a: (rep,) == a["rep"],
    "rep > 1": lambda country, rep, a: rep in (2, 3),
    "country IN :countries OR rep = :rep": lambda country, rep, a: country in a["countries"] or (rep,) == a["rep"],
    "rep IN (SELECT rep FROM teams WHERE base IN :countries)": lambda country, rep, a: any(
        (rep, base) in TEAMS for base in a["countries"]
    ),
}
SHAPES = [
    "SELECT * FROM {table} WHERE {where}",
    "SELECT {a}, count(*), count(DISTINCT {b}) FROM {table} WHERE {where} GROUP BY ALL",
    "SELECT min({a}), max({b}), count({a}) FROM {table}",
    "SELECT x.{a}, y.{b} FROM {table} x LEFT JOIN {table} y ON x.{b} = y.{b}",
    "SELECT {a} FROM {table} WHERE {where} ORDER BY 1 DESC LIMIT 3",
    "SELECT {a}, rank() OVER (PARTITION BY {b} ORDER BY {a}) FROM {table}",
    "WITH people AS (FROM {table} WHERE {where}) SELECT DISTINCT {a} FROM people",
    "SELECT {a} FROM {table} WHERE {b} IN (SELECT {b} FROM {table} WHERE {where})",
    "SELECT {a} FROM {table} EXCEPT SELECT {a} FROM {table} WHERE {where}",
]
WHERES = ["true", "email LIKE 'a%'", "email = '***'", "country = 'France'", "rep IS NULL", "rep::VARCHAR = '2'"]

countries = st.lists(st.sampled_from(COUNTRIES), unique=True, max_size=3).map(tuple)
attributes = st.fixed_dictionaries(
    {"countries": countries, "visited": countries, "rep": st.sampled_from([(), (1,), (2,), (1, 2)])}
)
masks = st.dictionaries(st.sampled_from(COLUMNS[1:]), st.sampled_from(ORDER[1:]), max_size=2)
grants = st.lists(st.tuples(st.sampled_from([*FILTERS, None]), masks), min_size=1, max_size=3)
queries = st.builds(
    str.format,
    st.sampled_from(SHAPES),
    table=st.sampled_from(["people", "main.People"]),
    where=st.sampled_from(WHERES),
    a=st.sampled_from(COLUMNS),
    b=st.sampled_from(COLUMNS),
)
quick = settings(derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def people(query_workers, shop_dir):
    shop = Shop(query_workers, shop_dir)
    shop.add("teams", values_sql(TEAMS, {"rep": "INTEGER", "base": "VARCHAR"}))
    table = shop.add("people", values_sql(ROWS, dict(zip(COLUMNS, ["INTEGER", "VARCHAR"] * 2, strict=True))))
    row_filters = {sql: shop.row_filter(table, sql) for sql in FILTERS} | {None: None}

    def rules_of(granted, held):
        return tuple(
            Rule(rows, tuple((name, held[name]) for name in (rows.attributes if rows else ())), tuple(masked.items()))
            for rows, masked in ((row_filters[sql], masked) for sql, masked in granted)
        )

    return shop, table, rules_of


def values_sql(rows, types):
    def literal(value, type_):
        return f"NULL::{type_}" if value is None else f"$${value}$$::{type_}"

    typed = [", ".join(map(literal, row, types.values())) for row in [[None] * len(types), *rows]]
    return f"FROM (VALUES ({'), ('.join(typed)})) t({', '.join(types)}) OFFSET 1"


def working(granted, held):
    """The grants whose attributes the reader has, with a single value where one is needed."""
    unusable = [name for name, values in held.items() if not values or (name == "rep" and len(values) > 1)]
    return [(sql, masked) for sql, masked in granted if not any(f":{name}" in (sql or "") for name in unusable)]


def masks_by_row(granted, held):
    """For each row that shows, the most revealing mask of each column."""
    shown = {}
    for row in ROWS:
        admitting = [masked for sql, masked in working(granted, held) if not sql or FILTERS[sql](*row[1:3], held)]
        if admitting:
            shown[row] = {name: min((masked.get(name) for masked in admitting), key=ORDER.index) for name in COLUMNS}
    return shown


def apply_mask(value, mask):
    text = str(value)
    if value is None or mask is None:
        return value
    if mask == "partial":
        return f"{text[0]}***@{text.split('@')[1]}" if "@" in text else "***" + (text[-4:] if len(text) >= 8 else "")
    if mask == "hash":
        return hmac.new(MASK_KEY, text.encode(), "sha256").hexdigest()[:16]
    return "***" if mask == "redact" and isinstance(value, str) else None


@pytest.fixture(scope="module")
def plain():
    with duckdb.connect() as connection:
        yield connection


@settings(quick, max_examples=120)
@given(grants, attributes, queries)
def test_a_query_gives_what_it_gives_on_a_filtered_and_masked_copy(people, plain, granted, held, sql):
    shop, table, rules_of = people
    policy = {table.id: rules_of(granted, held)}
    copy = [list(map(apply_mask, row, masked.values())) for row, masked in masks_by_row(granted, held).items()]
    types = {name: type_ for name, type_, *_ in shop.rows("DESCRIBE people", policy)}
    plain.execute(f"CREATE OR REPLACE TABLE people AS {values_sql(copy, types)}")
    assert Counter(shop.rows(sql, policy)) == Counter(plain.execute(sql).fetchall())


@settings(quick, max_examples=300)
@given(grants, attributes, st.data())
def test_a_cleared_reader_sees_every_cell_the_asker_saw(people, asker_grants, asker_held, data):
    _, table, rules_of = people
    # Readers much like the asker are the ones who may be cleared wrongly.
    alike = st.lists(st.tuples(st.sampled_from([sql for sql, _ in asker_grants]), masks), min_size=1, max_size=3)
    reader_grants = data.draw(st.just(asker_grants) | alike | grants)
    reader_held = data.draw(attributes.map(lambda other: asker_held | {"countries": other["countries"]}) | attributes)
    columns = data.draw(st.frozensets(st.sampled_from(COLUMNS)))
    footprint = frozenset({Read(table.id, columns, rules_of(asker_grants, asker_held))})
    assert is_cleared({table.id: rules_of(asker_grants, asker_held)}, footprint)
    if is_cleared({table.id: rules_of(reader_grants, reader_held)}, footprint):
        reader_sees = masks_by_row(reader_grants, reader_held)
        for row, masked in masks_by_row(asker_grants, asker_held).items():
            assert row in reader_sees
            assert all(ORDER.index(reader_sees[row][name]) <= ORDER.index(masked[name]) for name in columns)


@pytest.mark.parametrize(
    ("value", "partial"),
    [
        ("'ann@example.com'", "a***@example.com"),
        ("'short'", "***"),
        ("4111111111111234", "***1234"),
        ("12.50", "***"),
        ("'nan'::DOUBLE", "***"),
        ("true", "***"),
        ("DATE '1990-05-17'", "1990-**-**"),
        ("TIMESTAMPTZ '1990-05-17 10:00:00+00'", "1990-**-**"),
        ("INTERVAL 3 DAY", "***"),
        (r"'\xFF'::BLOB", "***"),
        ("[1, 2]", "***"),
        ("[1, 2]::INTEGER[2]", "***"),
        ("{'a': 1}", "***: 1}"),
        ("MAP {1: 2}", "***"),
        ("'[1]'::JSON", "***"),
        ("'a'::ENUM('a', 'b')", "***"),
        ("['a@b.c', 'dan@example.com']", "***com]"),
    ],
)
def test_every_mask_fits_every_type(shop, value, partial):
    table = shop.add(
        "t", f'SELECT v, v AS partial, v AS hash, v AS redact, v AS "null" FROM (VALUES ({value}), (NULL)) t(v)'
    )
    policy = {table.id: (Rule(masks=tuple((mask, mask) for mask in ORDER[1:])),)}
    result = shop.query("SELECT * REPLACE (v::VARCHAR AS v) FROM t", policy).rows
    (text, *masked), nulls = result.rows
    assert masked == [partial, apply_mask(text, "hash"), "***" if table.columns[0].type == "VARCHAR" else None, None]
    assert set(nulls) == {None}
    assert result.columns[1:] == shop.catalog(policy).visible[table.id].columns[1:]


def test_a_number_stays_a_number_where_some_rows_are_redacted(shop):
    pay = shop.add("pay", "FROM (VALUES (1, 100), (2, 900)) t(team, salary)")
    rules = (shop.rule(pay, "team = 1"), Rule(masks=(("salary", "redact"),)))
    assert shop.rows("SELECT count(*), sum(salary) FROM pay", {pay.id: rules}) == [(2, 100)]
