from decimal import Decimal

import pytest

from core.rendering.column_names import label
from core.rendering.formats import NumberStyle, exact, file_name, one_line, percentage, places_for

PLAIN, DOLLARS, PERCENT = NumberStyle(places=2), NumberStyle("currency", "USD"), NumberStyle("percent")


@pytest.mark.parametrize(
    ("style", "cell", "text"),
    [
        (DOLLARS, 469.58000000000004, "$469.58"),
        (DOLLARS, "-1234.5", "-$1,234.50"),
        (DOLLARS, "0.0042", "$0.0042"),
        (DOLLARS, 123456789012.34, "$123,456,789,012.34"),
        (DOLLARS, -0.0, "$0.00"),
        (NumberStyle("currency", "JPY"), 1200, "¥1,200"),
        (NumberStyle("currency", "CHF"), 5, "CHF\N{NO-BREAK SPACE}5.00"),
        (NumberStyle("currency"), 5, "5.00"),
        (PERCENT, 0.314, "31.4%"),
        (PERCENT, 0.99999, "99.999%"),
        (PERCENT, 0.00004, "0.004%"),
        (PLAIN, 0.9999, "0.9999"),
        (PLAIN, 0.000032, "0.000032"),
        (PLAIN, 3.2e21, "3.2e+21"),
        (NumberStyle(), 12345678901234567890, "12,345,678,901,234,567,890"),
    ],
)
def test_a_full_figure_is_never_rounded_into_something_else(style, cell, text):
    assert style.full(exact(cell)) == text


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (1_200_000, "$1.2M"),
        (999_960, "$1M"),
        (-45_678, "-$45.7K"),
        (5_200.4, "$5,200"),
        (43.6, "$43.60"),
        (2.5e12, "$2.5T"),
    ],
)
def test_labels_on_charts_are_short(number, text):
    assert DOLLARS.short(number, abs(number)) == text


def test_ticks_keep_the_digits_that_tell_them_apart():
    ticks = (0, 0.5, 1_250_000, 1_000_001)
    assert [DOLLARS.tick(tick) for tick in ticks] == ["$0", "$0.50", "$1.25M", "$1,000,001"]


def test_a_column_keeps_its_places_unless_its_digits_run_on():
    assert places_for(map(exact, [48.8566, 2.35])) == 4
    assert places_for(map(exact, [1 / 3, 2.5])) == 2


def test_a_share_has_no_idle_zeros():
    assert [percentage(Decimal(text)) for text in ("1", "0.2", "0.205", "0.0009")] == ["100%", "20%", "20.5%", "0.09%"]


def test_text_is_put_on_one_line_and_cut_by_its_width():
    assert one_line("a\n\tb\x1b\u202ec") == "a b c"
    assert one_line("東京都千代田区", 7) == "東京都…"


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Revenue by country", "revenue-by-country"),
        ('../a/"b"\r\n<!c>', "a-b-c"),
        ("???", "result"),
        ("NUL", "nul-result"),
    ],
)
def test_file_names_are_safe(title, name):
    assert file_name(title, "csv") == f"{name}.csv"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("BillingCountry", "billing country"),
        ("avg_MRR", "average MRR"),
        ("num_orders", "number of orders"),
        ("count_star()", "count"),
        ("round(sum(i.Total), 2)", "total"),
        ("avg(UnitPrice)", "average unit price"),
        ('"month"(InvoiceDate)', "month"),
        ("date_trunc('quarter', InvoiceDate)", "quarter"),
        ("(a + b)", "(a + b)"),
    ],
)
def test_column_names_are_read_as_words(name, words):
    assert label(name) == words
