from datetime import UTC, datetime
from decimal import Decimal

import pytest

from core.analysis.change import movement, pair_of, tile_change
from core.errors import Refusal
from core.rendering.formats import NumberStyle
from core.semantic.periods import Calendar


def on(day):
    return Calendar(datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC), 0)


@pytest.mark.parametrize(
    ("today", "period", "label"),
    [
        ("2027-01-11", "last week", "4 to 10 January 2027, against 28 December 2026 to 3 January 2027"),
        ("2027-03-10", "last month", "1 to 28 February 2027, against 1 to 31 January 2027"),
        ("2027-03-10", "this month", "1 to 9 March 2027, against 1 to 9 February 2027"),
        ("2027-03-31", "mtd", "1 to 30 March 2027, against 1 to 28 February 2027"),
        ("2027-01-10", "year to date", "1 to 9 January 2027, against 1 to 9 January 2026"),
        ("2027-01-13", "this week", "11 to 12 January 2027, against 4 to 5 January 2027"),
        ("2027-03-01", "last 4 weeks", "1 to 28 February 2027, against 4 to 31 January 2027"),
        ("2027-01-11", "today", "11 January 2027, against 10 January 2027"),
    ],
)
def test_the_period_before(today, period, label):
    assert pair_of(period, on(today)).label == label


@pytest.mark.parametrize("period", ["all time", "soon", "2031", "1900", "last 90 years"])
def test_a_period_with_nothing_before_it_is_refused(period):
    with pytest.raises(Refusal):
        pair_of(period, on("2027-01-11"))


@pytest.mark.parametrize(
    ("format_", "now", "before", "words", "tile"),
    [
        ("currency", "900", "800", "rose 12.5% to $900", "▲ 12.5% from $800"),
        ("currency", "900", "0", "rose from zero to $900", "▲ from $0"),
        ("currency", "50", "-100", "rose $150 to $50", "▲ $150 from -$100"),
        ("percent", "0.02", "0.05", "fell 3.0 points to 2.0%", "▼ 3.0 points from 5.0%"),
        ("number", "7", "7", "held at 7", "No change"),
    ],
)
def test_a_change_in_words(format_, now, before, words, tile):
    given = Decimal(now), Decimal(before), NumberStyle(format_, "USD")
    assert (movement(*given), tile_change(*given)) == (words, tile)
