import pytest

from core.rendering.wording import findings, headline
from tests.core.rendering.results import YEAR, metric, months, sql

BY_COUNTRY, BY_MONTH = "country, revenue:float", "month:date, revenue:float"
FOUR = [("USA", 50), ("France", 30), ("Chile", 15), ("Peru", 5)]


def monthly(*values, header=BY_MONTH, **known):
    rows = [(month, value) for month, value in zip(months(len(values)), values, strict=True) if value != "absent"]
    return metric(header, rows, grain="month", **known)


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        (metric("revenue:decimal", [("469.58",)], period=YEAR), f"Revenue was $469.58 from {YEAR}."),
        (
            metric("orders:integer", [(3,)], period="5 May 2023", filters=("country: France",)),
            "There were 3 orders on 5 May 2023 (country: France).",
        ),
        (metric("orders:integer", [(3,)], period="5 May 2023 onwards"), "There were 3 orders from 5 May 2023 onwards."),
        (metric("orders:integer", [(3,)], period="up to 5 May 2023"), "There were 3 orders up to 5 May 2023."),
        (metric("revenue:float", [(None,)]), "There is no figure for revenue, which is not the same as zero."),
        (metric(BY_COUNTRY, FOUR), "Revenue was $100.00, led by USA with $50.00 (50%)."),
        (
            metric(BY_COUNTRY, [("A", 5), ("B", 5), ("C", 1)]),
            "Revenue was $11.00, led by A and B with $5.00 (45.5%) each.",
        ),
        (
            metric(BY_COUNTRY, FOUR[::-1], top=4, ascending=True),
            "The bottom 4 countries by revenue were Peru ($5.00), Chile, France and USA.",
        ),
        (metric(BY_COUNTRY, FOUR[:1], top=1), "The top country by revenue was USA, at $50.00."),
        (monthly(9, top=1, partial=("2023-01-01",)), "The top month by revenue was January 2023, at $9.00."),
        (
            metric(
                "month:date, country, revenue:float", zip(months(2), "AA", (5, 9), strict=True), top=1, grain="month"
            ),
            "For A, revenue went from $5.00 in January 2023 to $9.00 in February 2023.",
        ),
        (metric("orders:integer", [(1,)]), "The number of orders was 1."),
        (metric("refunds:decimal", [("1234567.89",)]), "Refunds came to $1,234,568."),
        (metric(BY_COUNTRY, [("A", 9000.4), ("B", 3000.4)]), "Revenue was $12,001, led by A with $9,000 (75%)."),
        (sql("spent:decimal, orders:integer", [("1234567.89", 5)]), "Spent: 1,234,567.89; orders: 5."),
        (metric("product, margin:float", [("iPhone", 0.4), ("Case", 0.2)]), "iPhone had the highest margin, at 40.0%."),
        (
            metric("product, margin:float", [("A", 0.4), ("B", 0.2)], total=0.25),
            "Margin was 25.0%, and highest for A, at 40.0%.",
        ),
        (metric(BY_COUNTRY, FOUR, row_count=900), "Found 900 rows; only the first 4 were kept."),
        (monthly(1, 2, 4), "Revenue was $7.00 from January 2023 to March 2023."),
        (
            monthly(1, 2, 4, partial=("2023-03-01",), header="month:date, average_price:float"),
            "Average price went from $1.00 in January 2023 to $2.00 in February 2023.",
        ),
        (
            metric(
                "month:date, country, revenue:float",
                [(m, c, v) for m, c, v in zip(months(2) * 2, "AABB", (5, 5, 9, 0), strict=True)],
            ),
            "Revenue was $19.00 from January 2023 to February 2023, led by A with $10.00 (52.6%).",
        ),
        (sql("count_star():integer", [(12345,)]), "Count: 12,345."),
        (sql("n:integer", [(5,)], title="Customers in Brazil"), "Customers in Brazil: 5."),
        (sql("CustomerId:integer", [(12345,)]), "Customer id: 12345."),
        (sql("country, spent:decimal", [("USA", "523.10")]), "Spent for USA: 523.10."),
        (sql("country, sales:integer", FOUR), "USA ranks highest by sales among these 4 rows, at 50."),
        (sql("year:integer, sales:integer", [(2023, 9), (2022, 4)]), "Sales went from 4 in 2022 to 9 in 2023."),
        (sql("name", [("a",)] * 12345), "Found 12,345 rows."),
        (sql("name", [("a",)] * 1000, row_count=12345), "Found 12,345 rows; only the first 1,000 were kept."),
        (sql("name, n:integer", []), "No rows matched."),
    ],
)
def test_the_headline(result, sentence):
    assert headline(*result) == sentence


@pytest.mark.parametrize(
    ("period", "words"),
    [
        (YEAR, "in 2023"),
        (f"{YEAR} (so far)", "so far in 2023"),
        ("1 to 31 December 2023", "from 1 to 31 December 2023"),
    ],
)
def test_only_a_whole_year_leaves_its_dates_to_the_chart(period, words):
    assert headline(*monthly(1, 2, period=period), charted=True) == f"Revenue was $3.00 {words}."


@pytest.mark.parametrize(
    "result",
    [
        metric("revenue:float", [(5,)]),
        metric(BY_COUNTRY, FOUR),
        monthly(1, 2),
        sql("country, n:integer", FOUR),
        sql("a", []),
        sql("a", [("x",)], row_count=3),
    ],
)
def test_a_limited_view_is_said_and_never_called_the_total(result):
    told = " ".join((headline(*result, limited=True), *findings(*result))).lower()
    assert "in the data you can see" in told
    assert "total" not in told


@pytest.mark.parametrize(
    ("result", "sentences"),
    [
        (
            metric(BY_COUNTRY, FOUR),
            [
                "Next came France at $30.00 and Chile at $15.00.",
                "The lowest was $5.00, for Peru.",
            ],
        ),
        (
            metric(BY_COUNTRY, FOUR[:3], top=3, total=200),
            ["Together they made up 47.5% of $200.00."],
        ),
        (
            metric(BY_COUNTRY, [("A", 9), ("B", -4), ("C", None)]),
            ["There is no figure for C."],
        ),
        (
            metric(BY_COUNTRY, [("A", 6), (None, 6), ("B", 0.1 + 0.2), ("C", 0.3)]),
            ["The lowest was $0.30, for B and C."],
        ),
        (metric(BY_COUNTRY, [("A", 2), ("B", 2)]), []),
        (metric(BY_COUNTRY, FOUR[:2]), []),
        (metric(BY_COUNTRY, [*FOUR[:3], (None, 0)]), ["Next came France at $30.00 and Chile at $15.00."]),
        (
            monthly(1, 4, 8, period=YEAR),
            [
                "In March 2023, revenue rose 100% to a high of $8.00, from $4.00 in February 2023.",
                "The lowest was $1.00, in January 2023.",
            ],
        ),
        (monthly(1, 4, 8), ["In March 2023, revenue rose 100% to a high of $8.00, from $4.00 in February 2023."]),
        (
            metric("month:date, country, revenue:float", zip(months(2) * 2, "AABB", (5, 5, 5, 0), strict=True)),
            ["In February 2023, revenue fell 50% to $5.00, from $10.00 in January 2023."],
        ),
        (metric(BY_COUNTRY, FOUR, row_count=9), []),
        (sql("country, n:integer", FOUR), ["Next come France at 30 and Chile at 15."]),
        (monthly(0, 5), ["In February 2023, revenue rose to $5.00, from $0.00 in January 2023."]),
        (monthly(-4, 5), ["In February 2023, revenue rose to $5.00, from -$4.00 in January 2023."]),
        (
            monthly(0.2, 0.1, header="month:date, margin:float"),
            ["In February 2023, margin fell to 10.0%, from 20.0% in January 2023."],
        ),
        (
            monthly(4, 9, "absent", 6, period=YEAR),
            ["The highest recorded was $9.00, in February 2023.", "The lowest recorded was $4.00, in January 2023."],
        ),
        (
            monthly(4, 8, 6, 99, partial=("2023-04-01",)),
            [
                "In March 2023, revenue fell 25% to $6.00, from a high of $8.00 in February 2023.",
                "April 2023 is only partly covered, so it is not compared.",
            ],
        ),
    ],
)
def test_findings(result, sentences):
    assert list(findings(*result)) == sentences
