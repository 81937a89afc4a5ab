import subprocess
import sys

import pytest

from core.errors import Refusal
from core.rendering.chart import Chart, alternatives, choose_chart
from tests.core.rendering.results import COUNTRIES, metric, months, sql

THREE = [("USA", 9), ("France", 4), ("Chile", 7)]
RANKED = [(country, 100 - at) for at, country in enumerate(COUNTRIES)]
MONTHLY = [(month, at % 5) for at, month in enumerate(months(12))]
CROSSED = [(month, country, 5) for month in months(6) for country in COUNTRIES[:4]]
BY_COUNTRY = metric("country, revenue:float", THREE)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (BY_COUNTRY, ("bar", "country", ("revenue",), None)),
        (metric("country, revenue:float", RANKED), ("horizontal_bar", "country", ("revenue",), None)),
        (
            sql("name, n:integer", [("A name that is far too long", 1), ("B", 2)]),
            ("horizontal_bar", "name", ("n",), None),
        ),
        (sql("month:date, n:integer", MONTHLY), ("line", "month", ("n",), None)),
        (sql("m, n:integer", [(month[:7], n) for month, n in MONTHLY]), ("line", "m", ("n",), None)),
        (sql("year:integer, n:integer", [(2022, 5), (2023, 6)]), ("bar", "year", ("n",), None)),
        (sql("rating:integer, n:integer", [(1, 5), (2, 9), (3, 7)]), ("bar", "rating", ("n",), None)),
        (metric("month:date, revenue:float", MONTHLY[:5], top=5), ("bar", "month", ("revenue",), None)),
        (metric("month:date, country, revenue:float", CROSSED), ("line", "month", ("revenue",), "country")),
        (
            metric("plan, country, revenue:float", [(f"p{m}", c, n) for m, c, n in CROSSED]),
            ("stacked_bar", "plan", ("revenue",), "country"),
        ),
        (
            metric("plan, country, margin:float", [(f"p{m}", c, n) for m, c, n in CROSSED]),
            ("grouped_bar", "plan", ("margin",), "country"),
        ),
        (
            sql("id:integer, name, spent:float", [(7, "A", 9), (3, "B", 5), (5, "C", 1)]),
            ("bar", "name", ("spent",), None),
        ),
        (
            sql("first_name, last_name, n:integer", [("A", "X", 9), ("A", "Y", 5), ("B", "Y", 1)]),
            ("bar", "first_name + last_name", ("n",), None),
        ),
        (sql("size:float, price:float", [(at % 5, at) for at in range(20)]), ("scatter", "size", ("price",), None)),
        (metric("revenue:float, orders:integer", [(5, 2)]), ("kpi", None, ("revenue", "orders"), None)),
    ],
)
def test_a_chart_is_chosen_to_suit_the_result(result, expected):
    chart = choose_chart(*result)
    assert (chart.type, chart.x, chart.y, chart.series) == expected
    assert choose_chart(*result, chart) == chart


@pytest.mark.parametrize(
    "result",
    [
        sql("n:integer", [(5,)]),
        sql("country, n:integer", []),
        sql("country, n:integer", THREE, row_count=900),
        sql("name, CustomerId:integer", THREE),
        sql("name, paperid:integer", THREE),
        sql("title, release_year:integer", [("A", 1999), ("B", 2004)]),
        sql("InvoiceId:integer, day:date, Total:float", [(at, *row) for at, row in enumerate(MONTHLY)]),
        sql("country, n:integer", THREE * 2),
        sql("name, " + ", ".join(f"c{at}:integer" for at in range(7)), [("a", *range(7)), ("b", *range(7))]),
        metric("country, revenue:float", [("USA", None), ("Chile", None)]),
    ],
)
def test_a_table_is_left_as_a_table(result):
    assert choose_chart(*result) is None


def test_a_name_that_only_mentions_a_year_or_an_id_is_still_a_measure():
    for name in ("orders_last_year", "count(CustomerId)", "amount_paid"):
        assert choose_chart(*sql(f"country, {name}:integer", [("USA", 2020), ("Chile", 1999)])).y == (name,)


def test_a_request_is_completed():
    crossed = metric("month:date, country, revenue:float", CROSSED)
    assert choose_chart(*crossed, Chart(type="bar")) == Chart(
        type="grouped_bar", x="month", y=("revenue",), series="country"
    )
    assert choose_chart(*BY_COUNTRY, Chart(type="pie", x="COUNTRY")) == Chart(type="pie", x="country", y=("revenue",))
    sideways = Chart(type="horizontal_bar", x="revenue", y=("country",))
    assert choose_chart(*BY_COUNTRY, sideways) == Chart(type="horizontal_bar", x="country", y=("revenue",))


@pytest.mark.parametrize(
    ("result", "wanted", "words"),
    [
        (BY_COUNTRY, Chart(x="city"), "no column “city”. It has country and revenue"),
        (BY_COUNTRY, Chart(y=("country",)), "does not hold numbers"),
        (BY_COUNTRY, Chart(type="scatter"), "two columns of numbers"),
        (metric("country, margin:float", THREE), Chart(type="pie"), "do not add up"),
        (sql("country, avg(Total):float", THREE), Chart(type="pie"), "do not add up"),
        (metric("month:date, country, margin:float", CROSSED), Chart(type="stacked_bar"), "do not add up"),
        (metric("month:date, country, margin:float", CROSSED), Chart(type="area"), "do not add up"),
        (metric("country, profit:float", [("A", 4), ("B", -1)]), Chart(type="pie"), "negative"),
        (metric("country, profit:float", [("A", 0), ("B", 0)]), Chart(type="pie"), "zero"),
        (metric("country, revenue:float", THREE, row_count=9), Chart(type="pie"), "Only some of the rows"),
        (
            metric("team, revenue:float, orders:integer", [("A", 4, 2), ("B", 3, 1)]),
            Chart(type="stacked_bar"),
            "different units",
        ),
        (sql("country, n:integer", THREE * 2), Chart(type="bar"), "Several rows have the same country"),
        (sql("country, city", [("A", "B"), ("C", "D")]), Chart(type="bar"), "no amounts"),
        (sql("country, n:integer", []), Chart(type="bar"), "no rows"),
        (sql("n:integer", [(5,)]), Chart(type="line"), "needs a breakdown"),
        (metric("country, revenue:float", RANKED), Chart(type="kpi"), "up to 8"),
    ],
)
def test_what_would_mislead_is_refused(result, wanted, words):
    with pytest.raises(Refusal, match=words):
        choose_chart(*result, wanted)


@pytest.mark.parametrize(
    ("result", "labels"),
    [
        (BY_COUNTRY, ["Horizontal bars", "Pie chart", "Number tiles"]),
        (metric("country, margin:float", RANKED), []),
        (metric("month:date, revenue:float", MONTHLY), ["Area chart", "Bar chart", "Horizontal bars"]),
        (
            metric("month:date, country, revenue:float", CROSSED),
            ["Area chart", "Grouped bars", "Horizontal bars", "Stacked bars", "By country, split by month"],
        ),
        (
            metric("country, revenue:float, orders:integer", [(*row, 1) for row in RANKED]),
            ["Horizontal bars", "Orders against revenue", "Show revenue", "Show orders"],
        ),
        (sql("InvoiceId:integer, day:date, note", [(at, row[0], "") for at, row in enumerate(MONTHLY)]), []),
    ],
)
def test_the_menu_offers_what_suits(result, labels):
    assert [label for label, _ in alternatives(*result, choose_chart(*result))] == labels


def test_heavy_libraries_load_only_when_they_are_used():
    modules = ", ".join(f"core.rendering.{name}" for name in ("chart", "drawing", "wording", "tables", "files"))
    code = f"import sys, {modules}; print({{'matplotlib', 'numpy', 'xlsxwriter', 'babel'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
