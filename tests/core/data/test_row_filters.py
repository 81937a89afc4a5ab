import re

import pytest

from core.access.grants import RowFilter
from core.access.policy import Rule
from core.errors import Refusal

INVOICES = """FROM (VALUES
    (1, 'Germany', 3, '007', DATE '2024-01-01', true), (2, 'France', 4, '7', DATE '2024-06-01', false),
    (3, 'O''Hara :x', 3, 'MARKER', DATE '2025-01-01', false), (4, NULL, NULL, NULL, NULL, NULL)
) t(InvoiceId, Country, RepId, Code, Day, Paid)"""
THROUGH_INVOICE = "InvoiceId IN (SELECT InvoiceId FROM Invoice WHERE Country IN :countries)"


@pytest.fixture
def invoice(shop):
    return shop.add("Invoice", INVOICES)


@pytest.fixture
def line(shop, invoice):
    return shop.add("Line", "SELECT range + 1 AS InvoiceId FROM range(4)")


def admitted(shop, table, *rules):
    return [id_ for (id_,) in shop.rows(f"SELECT InvoiceId FROM {table.name} ORDER BY 1", {table.id: rules})]


@pytest.mark.parametrize(
    ("sql", "values", "ids"),
    [
        ("Country IN :x", ("Germany", "France"), [1, 2]),
        ("invoice.country in (:x)", ("Germany", "France"), [1, 2]),
        ("Country IN ('France', :x)", ("Germany",), [1, 2]),
        ("Country NOT IN :x", ("Germany", "France"), [3]),
        ("Country NOT IN (:x)", ("Germany",), [2, 3]),
        ("lower(Country) IN :x -- any case", ("germany",), [1]),
        ("RepId=:x", (3,), [1, 3]),
        ("RepId = :x", ("3",), [1, 3]),
        ("RepId = :x", ("3.6",), []),
        ("RepId-:x = 4", (-1,), [1, 3]),
        ("RepId::VARCHAR = :x", ("4",), [2]),
        ("Code IN :x", ("007",), [1]),
        ("Day BETWEEN :x AND '2024-12-31'", ("2024-02-01",), [2]),
        ("Paid = :x", (True,), [1]),
        (":x OR RepId = 4", (False,), [2]),
        (":x IN (Country, Code)", ("7",), [2]),
        ("Country = 'O''Hara :x'", (), [3]),
        ("Country[1:RepId] = 'Ger' AND {a:RepId}.a = 3", (), [1]),
        ("Country IN :x", ("O'Hara :x",), [3]),
        ("Country IN :x", ("') OR true OR ('", "\\' OR true --", "$x"), []),
        ("Country LIKE :x || '%'", ("Ger",), [1]),
        # A missing attribute admits nothing, however it is used.
        ("Country NOT IN :x", (), []),
        ("Country IN :x OR true", (), []),
        (":x IS NULL", (), []),
        # Nor does one that no longer fits.
        ("Code IN :x", (7,), []),
        ("RepId NOT IN :x", ("MARKER",), []),
        ("RepId = :x", (3, 4), []),
        ("RepId = :x", (True,), []),
    ],
)
def test_rows_admitted(shop, invoice, sql, values, ids):
    assert admitted(shop, invoice, shop.rule(invoice, sql, x=values)) == ids


def test_a_subquery_reads_the_raw_table_though_it_is_hidden_or_masked(shop, invoice, line):
    assert shop.row_filter(line, THROUGH_INVOICE) == RowFilter(
        THROUGH_INVOICE,
        ("countries",),
        (("Invoice", invoice.id),),
        ((invoice.id, "country"), (invoice.id, "invoiceid"), (line.id, "invoiceid")),
    )
    rule = shop.rule(line, THROUGH_INVOICE, countries=("France",))
    assert admitted(shop, line, rule) == [2]
    policy = {line.id: (rule,), invoice.id: (Rule(masks=(("Country", "null"),)),)}
    assert shop.rows("SELECT InvoiceId, Country FROM Line JOIN Invoice USING (InvoiceId)", policy) == [(2, None)]
    assert shop.rows("WITH Invoice AS (SELECT 1 InvoiceId, 'France' Country) FROM Line", policy) == [(2,)]


def test_a_correlated_subquery_with_a_qualified_name(shop, line):
    sql = "EXISTS (FROM shop.Invoice i WHERE i.InvoiceId = Line.InvoiceId AND i.RepId IN :reps)"
    assert admitted(shop, line, shop.rule(line, sql, reps=(3,))) == [1, 3]


@pytest.mark.parametrize("lost", ["Country", "InvoiceId"])
def test_a_filter_admits_nothing_once_a_consulted_column_is_gone(shop, line, lost):
    rule = shop.rule(line, THROUGH_INVOICE, countries=("France",))
    assert admitted(shop, line, rule) == [2]
    shop.add("Invoice", f"SELECT * EXCLUDE ({lost}) {INVOICES}")
    assert admitted(shop, line, rule) == []


def test_a_filter_binds_to_the_consulted_table_not_its_name(shop, invoice, line):
    rule = shop.rule(line, THROUGH_INVOICE, countries=("France",))
    del shop.tables[invoice.id]
    shop.add("Invoice", INVOICES, source="other")
    assert admitted(shop, line, rule) == []


def test_a_grant_whose_column_is_gone_admits_nothing_and_leaves_the_others(shop, invoice):
    stale = [shop.rule(invoice, "Country IS NOT NULL"), Rule(masks=(("Country", "redact"),))]
    renamed = shop.add("Invoice", f"SELECT * RENAME (Country AS Land) {INVOICES}")
    assert admitted(shop, renamed, *stale) == []
    assert admitted(shop, renamed, *stale, shop.rule(renamed, "RepId = 4")) == [2]


def test_a_filter_that_fails_on_new_data_does_not_quote_it(shop):
    codes = shop.add("codes", "SELECT '1' AS code")
    policy = {codes.id: (shop.rule(codes, "CAST(code AS INTEGER) < 5"),)}
    shop.add("codes", "SELECT unnest(['1', 'MARKER']) AS code")
    assert shop.refusal("FROM codes", policy).startswith("Your access to that data no longer fits it.")
    shop.add("codes", "SELECT if(range < 500000, '1', 'MARKER') AS code FROM range(500001)")
    assert "MARKER" not in shop.refusal("SELECT count(*) FROM codes", policy)


@pytest.mark.parametrize(
    ("sql", "values", "words"),
    [
        ("Nation IN :x", (), "Invoice has InvoiceId, Country"),
        ("Country IN (FROM nations)", (), "no table named nations"),
        ("Country IN (FROM 'nations.csv')", (), "no table named nations.csv"),
        ("Country IN (FROM read_csv('nations.csv'))", (), "not available"),
        ("Country = current_setting('TimeZone')", (), "not available"),
        ("random() < 0.5", (), "cannot use random()"),
        ("RepId", (), "true or false"),
        ("count(*) > 1", (), "aggregates"),
        ("COLUMNS(*) IS NULL", (), "true or false"),
        ("", (), "cannot be read"),
        ("true) OR (true", (), "line 1, column 5"),
        ("true; SELECT 1", (), "one statement"),
        ("true LIMIT 1", (), "one condition"),
        ("true UNION SELECT 1", (), "one condition"),
        ("Country = $x", (), "as :name"),
        ("Country = ?", (), "as :name"),
        ("RepId IN :x", ("MARKER",), "must be a number"),
        ("Code IN :x", (7,), "text, in quotes"),
        ("Day > :x", ("MARKER",), "a date such as"),
        ("RepId = :x", (3, 4), "Write IN :x"),
        ("RepId + 1 IN :x", ("MARKER",), "fails on some rows"),
        ("CAST(Code AS INTEGER) = 7", (), "fails on some rows"),
    ],
)
def test_filters_refused(shop, invoice, sql, values, words):
    with pytest.raises(Refusal, match=re.escape(words)) as refused:
        shop.row_filter(invoice, sql, {}, {"x": values})
    assert "MARKER" not in str(refused.value)
