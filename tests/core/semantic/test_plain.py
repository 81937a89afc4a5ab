import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from core.semantic.plain import match_filters, read_question, unknown_value
from core.semantic.query import MetricQuery
from tests.core.semantic.shop import CALENDAR
from tests.core.semantic.shop import query as q


async def read(shop, text, previous=None):
    shop.looked_up.clear()
    return await read_question(text, shop.layer, CALENDAR, shop.values, previous)


QUESTIONS = {
    "revenue": q("revenue"),
    "revenue by country in 2023 as a bar chart": q("revenue", "country", "2023", chart="bar"),
    "top 5 countries by sales last year": q("revenue", "country", "last year", top=5),
    "What were our bottom three cities by total revenue?": q("revenue", "city", top=3, ascending=True),
    "top 3 countries by revenue by month": q("revenue", "country month", top=3),
    "top 3 months by orders": q("orders", "month", top=3),
    "top 5 customers by revenue": q("revenue", "customer", top=5),
    "revenue by country, top 2": q("revenue", "country", top=2),
    "revenue by month for Germany": q("revenue", "month", country="Germany"),
    "how many orders last week?": q("orders", period="last week"),
    "How many units did we have in Q1 2023": q("units", period="Q1 2023"),
    "total number of orders per day": q("orders", "day"),
    "what was revenue in December": q("revenue", period="December"),
    "December revenue": q("revenue", period="December"),
    "monthly revenue": q("revenue", "month"),
    "can you show me the total monthly revenues, please": q("revenue", "month"),
    "revenue and orders by region": q("revenue orders", "region"),
    "revenue, orders, and units by markets and year": q("revenue orders units", "country year"),
    "average order by sales rep": q("average_order", "sales_rep"),
    "AVERAGE_ORDER by sales_rep": q("average_order", "sales_rep"),
    "revenue per customer": q("revenue_per_customer"),
    "pie chart of revenue by region": q("revenue", "region", chart="pie"),
    "revenue by month and region as a stacked bar chart": q("revenue", "month region", chart="stacked_bar"),
    "revenue from 2023-01-01 to 2023-03-15": q("revenue", period="from 2023-01-01 to 2023-03-15"),
    "revenue since March": q("revenue", period="since March"),
    "revenue in May 2023": q("revenue", period="May 2023"),
    "revenue in new york": q("revenue", city="New York"),
    "revenue in sao paulo": q("revenue", city="São Paulo"),
    "revenue in Trinidad and Tobago": q("revenue", country="Trinidad and Tobago"),
    "revenue in France, Germany or the USA": q("revenue", country="France|Germany|USA"),
    "revenue for France and Jordan": q("revenue", country="France|Jordan"),
    "revenue by country excluding USA in 2023": q("revenue", "country", "2023", country="-USA"),
    "revenue in the USA": q("revenue", country="USA"),
    "units for Tea in France": q("units", product="Tea", country="France"),
    "how many tea units": q("units", product="Tea"),
    "EMEA revenue": q("revenue", region="EMEA|emea"),
    "revenue for Acme Inc.": q("revenue", customer="Acme Inc."),
    "revenue for acme inc. in 2023": q("revenue", period="2023", customer="Acme Inc."),
    "revenue for O’Neil & Sons": q("revenue", customer="O'Neil & Sons"),
    "revenue for C++": q("revenue", customer="C++"),
    "revenue for peña": q("revenue", sales_rep="Peña"),
    "revenue for sales rep May": q("revenue", sales_rep="May"),
    "revenue where country is Jordan": q("revenue", country="Jordan"),
    "revenue for the Growth plan": q("revenue", plan="Growth"),
    "revenue for store 12": q("revenue", store="12"),
    "revenue for US": q("revenue", plan="US"),
    "revenue by product": q("revenue", "product"),
    "revenue by country as a table": q("revenue", "country", as_table=True),
    "table of revenue by month": q("revenue", "month", as_table=True),
    "revenue over time": q("revenue", "month"),
    "revenue by region over time last month": q("revenue", "region week", "last month"),
    "revenue this month over time": q("revenue", "day", "this month"),
    "weekly revenue over time": q("revenue", "week"),
    "top country by revenue": q("revenue", "country", top=1),
    "worst month by orders in 2023": q("orders", "month", "2023", top=1, ascending=True),
    "which country had the most orders last year?": q("orders", "country", "last year", top=1),
    "which city had the lowest revenue in France": q("revenue", "city", top=1, ascending=True, country="France"),
}


@pytest.mark.parametrize("text", QUESTIONS)
async def test_reads(shop, text):
    assert await read(shop, text) == QUESTIONS[text]


@pytest.mark.parametrize(
    "text",
    [
        *("", "hello", "by country", "top 3", "only France", "add orders", "revenue by", "revenue by colour"),
        *("revenue for Atlantis", "revenue for Tea", "revenue for 12", "revenue for us", "my revenue"),
        *("not revenue", "no orders", "revenue not France", "revenue for France or not", "customers without orders"),
        *("revenue excluding December", "revenue not in 2023", "revenue except for 2023", "revenue excluding May"),
        *("revenue 2022 vs 2023", "revenue France vs Germany", "why did revenue fall", "revenue growth"),
        *("revenue in 2022 and 2023", "revenue in 2022 and orders in 2023", "revenue for France and orders"),
        *("revenue for May", "revenue in May", "revenue from May", "revenue for Jordan", "revenue enterprise"),
        *("revenue for Germany and Paris", "revenue in France in Germany", "units excluding Tea in France"),
        *("average revenue", "average monthly revenue", "total average order", "how many sales", "how much orders"),
        *("revenue by month by year", "revenue by orders", "revenue over 2000", "orders after 2000 orders"),
        *("top countries by revenue", "top 5 sales by country", "top 5 by revenue", "top 0 countries by revenue"),
        *(
            "top 3 cities by revenue by country",
            "top 3 countries by revenue per month",
            "top 3 months by sales by city",
        ),
        *("revenue yesterday over time", "best month by unit price", "which country had the most sales", "best month"),
        *("which countries had the most orders", "top product revenue", "revenue by country as a table as a pie"),
        *("revenue by country as a pie as a bar chart", "revenue for all countries", "revenue for March or April"),
    ],
)
async def test_never_guesses(shop, text):
    assert await read(shop, text) is None


BY_COUNTRY = q("revenue", "country", "2023", chart="bar")
TOP = q("revenue", "country", top=5)
FRANCE = q("revenue", "month", country="France")


@pytest.mark.parametrize(
    ("previous", "text", "expected"),
    [
        (BY_COUNTRY, "make it a pie", q("revenue", "country", "2023", chart="pie")),
        (BY_COUNTRY, "as a line chart instead", q("revenue", "country", "2023", chart="line")),
        (BY_COUNTRY, "only France", q("revenue", "country", "2023", chart="bar", country="France")),
        (BY_COUNTRY, "break it down by quarter", q("revenue", "country quarter", "2023")),
        (BY_COUNTRY, "only France, break it down by quarter", q("revenue", "quarter", "2023", country="France")),
        (BY_COUNTRY, "only emea, by week", q("revenue", "week", "2023", region="EMEA|emea")),
        (BY_COUNTRY, "what about 2022", q("revenue", "country", "2022", chart="bar")),
        (BY_COUNTRY, "all time", q("revenue", "country", "all time", chart="bar")),
        (BY_COUNTRY, "top 3", q("revenue", "country", "2023", top=3, chart="bar")),
        (BY_COUNTRY, "top 3 cities", q("revenue", "city", "2023", top=3)),
        (BY_COUNTRY, "now split that by region", q("revenue", "country region", "2023")),
        (BY_COUNTRY, "by region", q("revenue", "region", "2023")),
        (BY_COUNTRY, "by region too", q("revenue", "country region", "2023")),
        (BY_COUNTRY, "what about orders?", q("orders", "country", "2023", chart="bar")),
        (BY_COUNTRY, "add orders", q("revenue orders", "country", "2023")),
        (BY_COUNTRY, "orders by city", q("orders", "city")),
        (q("units", "region"), "now split that by product", q("units", "region product")),
        (q("revenue", "month region"), "by quarter", q("revenue", "region quarter")),
        (TOP, "by month", q("revenue", "country month", top=5)),
        (TOP, "by orders", q("orders", "country", top=5)),
        (TOP, "by city", q("revenue", "city")),
        (TOP, "all countries", q("revenue", "country")),
        (TOP, "only France", q("revenue", "country", country="France")),
        (TOP, "without USA", q("revenue", "country", top=5, country="-USA")),
        (FRANCE, "what about Germany", q("revenue", "month", country="Germany")),
        (FRANCE, "add Germany", q("revenue", "month", country="France|Germany")),
        (FRANCE, "only APAC", q("revenue", "month", country="France", region="APAC")),
        (FRANCE, "all countries", q("revenue", "month")),
        (q("revenue", country="France|USA"), "excluding USA", q("revenue", country="France")),
        (q("revenue", country="-France"), "excluding USA", q("revenue", country="-France|USA")),
        (q("revenue", country="-France"), "include France", q("revenue")),
        (FRANCE, "excluding France", None),
        (BY_COUNTRY, "add France", None),
        (BY_COUNTRY, "also 2022", None),
        (BY_COUNTRY, "now orders by city", None),
        (BY_COUNTRY, "by orders", None),
        (BY_COUNTRY, "what about May", None),
        (BY_COUNTRY, "not France", None),
        (BY_COUNTRY, "growth?", None),
        (BY_COUNTRY, "ok thanks", None),
        (BY_COUNTRY, "which week was best?", q("revenue", "week", "2023", top=1)),
        (BY_COUNTRY, "top country", q("revenue", "country", "2023", top=1, chart="bar")),
        (BY_COUNTRY, "over time", q("revenue", "country month", "2023")),
        (BY_COUNTRY, "as a table", q("revenue", "country", "2023", as_table=True)),
        (q("revenue", "city", as_table=True), "top 3", q("revenue", "city", top=3, as_table=True)),
        (q("revenue", "city", as_table=True), "as a pie", q("revenue", "city", chart="pie")),
        (BY_COUNTRY, "which country had the highest", None),
        (q("revenue orders", "month"), "best month", None),
        (q("revenue", "month region"), "best month", None),
        (q("revenue"), "top 3", None),
        (q("revenue", "country region"), "top 3", None),
        (q("revenue", "month", top=3), "split it by country", None),
        (q("profit", "country"), "make it a pie", None),
    ],
)
async def test_follow_ups(shop, previous, text, expected):
    assert await read(shop, text, previous) == expected


@pytest.mark.parametrize(
    "text",
    ["revenue by country in 2023", "make it a pie", "why is revenue down in France", "revenue " + "and so on " * 20],
)
async def test_values_are_not_looked_up_needlessly(shop, text):
    await read(shop, text, BY_COUNTRY)
    assert shop.looked_up == []


PIECES = (
    "revenue|orders|units|customers|unit price|by|per|country|region|month|top|3|for|in|only|excluding|and|or|,|France|"
    "Jordan|May|emea|2023|last week|as a pie|what about|add|now|how many|total|all|split it by|instead|not"
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    pieces=st.lists(st.sampled_from(PIECES.split("|")), max_size=5) | st.lists(st.text(max_size=6), max_size=5),
    opening=st.sampled_from(["", "revenue", "top 3 countries by"]),
    previous=st.sampled_from([None, BY_COUNTRY, TOP, FRANCE]),
)
async def test_whatever_is_read_is_answered_or_refused_in_words(shop, pieces, opening, previous):
    if found := await read(shop, " ".join([opening, *pieces]), previous):
        assert MetricQuery.model_validate_json(found.model_dump_json()) == found
        try:
            rows, _ = shop.answer(found)
        except Refusal as refusal:
            assert "cannot be" in str(refusal)
        else:
            assert {column.name for column in rows.columns} == {*found.by, *found.metrics}


async def test_a_text_with_very_many_readings_is_given_up(shop):
    assert await read(shop, "revenue for " + ", ".join(["Jordan"] * 3) + " for Jordan only" * 10) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("revenue for Narnia", "There is no “Narnia” to filter by in the data you can see."),
        ("revenue by month in New Zealand in 2023", "There is no “New Zealand” to filter by in the data you can see."),
        ("revenue for Côte d’Ivoire", "There is no “Côte d'Ivoire” to filter by in the data you can see."),
        ("revenue for store 99", "There is no store “99” in the data you can see."),
        (
            "revenue in France and Germny",
            "There is no country “Germny” in the data you can see; did you mean “Germany”?",
        ),
        ("what about frnace", "There is no “frnace” to filter by in the data you can see; did you mean “France”?"),
        *((text, None) for text in ("revenue for France", "revenue for Jordan", "revenue by colour", "hello")),
        *((text, None) for text in ("adjusted revenue", "revenue for new customers", "revenue in 2022 and 2023")),
        *((text, None) for text in ("why is revenue down in Narnia", "revenue for next year", "Thanks Sayso")),
    ],
)
async def test_an_unknown_value_is_named_only_where_a_filter_would_stand(shop, text, expected):
    assert await unknown_value(text, shop.layer, CALENDAR, shop.values, BY_COUNTRY) == expected


async def test_a_value_is_not_called_unknown_if_it_may_be_among_too_many_to_list(shop):
    async def values(dimension):
        return None if dimension.name == "city" else await shop.values(dimension)

    assert await unknown_value("revenue in Paris", shop.layer, CALENDAR, values, None) is None
    assert await unknown_value("revenue for country Narnia", shop.layer, CALENDAR, values, None)


async def test_filters_are_spelled_as_stored(shop):
    matched = await match_filters(q("sales", market="-france|usa", city="sao paulo"), shop.layer, shop.values)
    assert matched == q("revenue", country="-France|USA", city="São Paulo")


async def test_a_value_that_matches_nothing_is_refused_with_near_ones(shop):
    with pytest.raises(Refusal, match=r"No country that you can see is “Germny”\. The nearest are “Germany”"):
        await match_filters(q("revenue", country="Germny"), shop.layer, shop.values)


async def test_values_too_many_to_list_are_left_for_the_query_to_check(shop):
    async def too_many(dimension):
        return None

    matched = await match_filters(q("revenue", city="paris"), shop.layer, too_many)
    assert shop.answer(matched)[0].rows == (("30.00",),)
    assert await read_question("revenue in Paris", shop.layer, CALENDAR, too_many, None) is None


PARTS = {
    "by": {"by country": "country", "by markets": "country", "by month": "month", "per city": "city"},
    "period": {"in 2023": "2023", "last month": "last month", "since March": "since March", "for Q1 2023": "Q1 2023"},
    "chart": {"as a pie": "pie", "in a bar chart": "bar"},
    "country": {"for France": "France", "excluding USA and Brazil": "-USA|Brazil", "where country is usa": "USA"},
}


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(st.data())
async def test_parts_are_read_in_any_order_and_no_word_is_ever_passed_over(shop, data):
    kinds = data.draw(st.lists(st.sampled_from(list(PARTS)), unique=True))
    said = {kind: data.draw(st.sampled_from(list(PARTS[kind]))) for kind in kinds}
    words = " ".join(["revenue", *said.values()]).split()
    meant = q("revenue", **{kind: PARTS[kind][part] for kind, part in said.items()})
    assert await read(shop, " ".join(words)) == meant

    words.insert(data.draw(st.integers(0, len(words))), data.draw(st.sampled_from(["never", "net", "if", "+", "7.5"])))
    assert await read(shop, " ".join(words)) is None
