import pytest

from core.access.policy import Rule
from core.semantic.plain import read_question
from core.semantic.suggestions import follow_ups, sample_questions
from tests.core.semantic.shop import CALENDAR, query


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (query("revenue", "country", "2023"), ("Break it down by month", "By region", "What about 2022")),
        (query("revenue", "month"), ("By year", "Split it by country", "Add orders")),
        (query("units", period="last month"), ("Break it down by week", "By country", "What about December 2023")),
        (
            query("orders", period="last week"),
            ("Break it down by day", "By country", "What about 29 January to 4 February 2024"),
        ),
        (query("orders", "day", "Q1 2023"), ("By week", "Split it by country", "What about Q4 2022")),
        (query("customers", "region"), ("By customer", "Top 5", "Add revenue")),
    ],
)
async def test_follow_ups_are_understood_and_answered(shop, asked, expected):
    assert follow_ups(asked, shop.layer, CALENDAR) == expected
    for text in expected:
        found = await read_question(text, shop.layer, CALENDAR, shop.values, asked)
        assert shop.answer(found) != shop.answer(asked)


@pytest.mark.parametrize(
    ("asked", "row_count", "expected"),
    [
        (query("customers", "region"), 3, ("By customer", "Add revenue")),
        (query("customers", "region"), 30, ("By customer", "Top 5", "Add revenue")),
        (query("revenue", "city", "1990", country="France"), 0, ("All time", "All countries")),
        (query("revenue", "city"), 0, ()),
    ],
)
def test_follow_ups_suit_the_number_of_rows(shop, asked, row_count, expected):
    assert follow_ups(asked, shop.layer, CALENDAR, row_count) == expected


@pytest.mark.parametrize(
    "rules", [{}, {"orders": None}, {"orders": (Rule(masks=(("total", "null"), ("country", "hash"))),)}]
)
async def test_four_samples_have_answers_for_this_reader(shop, rules):
    layer = shop.layer_with(**rules)
    samples = sample_questions(layer, CALENDAR)
    assert len(set(samples)) == 4
    for text in samples:
        found = await read_question(text, layer, CALENDAR, shop.values, None)
        assert shop.answer(found, layer)[0].rows
        assert found.period is None
        assert not (rules and "country" in found.by)


def test_nothing_is_suggested_without_metrics(shop):
    layer = shop.layer_with(orders=None, customers=None)
    assert sample_questions(layer, CALENDAR) == follow_ups(query("revenue"), layer, CALENDAR) == ()
