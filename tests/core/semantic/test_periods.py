from datetime import date, datetime, timedelta
from itertools import groupby, islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.semantic.periods import Calendar, Period, read_period
from tests.core.semantic.shop import CALENDAR

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)
TODAYS = st.dates(date(2019, 1, 1), date(2029, 1, 1))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("today", "14 February 2024"),
        ("15 March 2023 to March", "15 to 31 March 2023"),
        ("November 2023 to Q4", "1 November to 31 December 2023"),
        ("December 2023 to 29 February", "1 December 2023 to 29 February 2024"),
        ("Yesterday", "13 February 2024"),
        ("this week", "12 to 18 February 2024"),
        ("last week", "5 to 11 February 2024"),
        ("this month", "1 to 29 February 2024"),
        ("last month", "1 to 31 January 2024"),
        ("previous quarter", "1 October to 31 December 2023"),
        ("last year", "1 January to 31 December 2023"),
        ("over the last 30 days", "15 January to 13 February 2024"),
        ("past three months", "1 November 2023 to 31 January 2024"),
        ("ytd", "1 January to 14 February 2024"),
        ("month-to-date", "1 to 14 February 2024"),
        ("2023", "1 January to 31 December 2023"),
        ("Q1 2023", "1 January to 31 March 2023"),
        ("2023-Q2", "1 April to 30 June 2023"),
        ("Q2", "1 April to 30 June 2023"),
        ("H2 2022", "1 July to 31 December 2022"),
        ("December", "1 to 31 December 2023"),
        ("feb", "1 to 29 February 2024"),
        ("last February", "1 to 28 February 2023"),
        ("this December", "1 to 31 December 2024"),
        ("January last year", "1 to 31 January 2023"),
        ("2023-03", "1 to 31 March 2023"),
        ("March 3rd, 2023", "3 March 2023"),
        ("15 February", "15 February 2023"),
        ("2023-01-01 to 2023-03-15", "1 January to 15 March 2023"),
        ("between 2021 and 2022", "1 January 2021 to 31 December 2022"),
        ("2021-2022", "1 January 2021 to 31 December 2022"),
        ("from November to February 2022", "1 November 2021 to 28 February 2022"),
        ("March 2022 to May", "1 March to 31 May 2022"),
        ("January to December", "1 January to 31 December 2023"),
        ("March 2023 to yesterday", "1 March 2023 to 13 February 2024"),
        ("since March", "1 March 2023 to 14 February 2024"),
        ("before 2023", "up to 31 December 2022"),
        ("after 2022", "from 1 January 2023 onwards"),
        ("all time", "all time"),
    ],
)
def test_reads(text, label):
    assert read_period(text, CALENDAR).label == label


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "soon",
            "03/04/2023",
            "31 February 2023",
            "2023-13",
            "Q5",
            "past month",
            "the last month",
            "last 0 days",
            "12",
        ),
        *("2023 to 2022", "2022 and 2023", "since 2030", "last 9999 years", "not 2023", "15 to 3 March 2023"),
        "30 to 2 January",
    ],
)
def test_does_not_read(text):
    assert read_period(text, CALENDAR) is None


@pytest.mark.parametrize(("week_starts", "first"), [(0, date(2027, 1, 4)), (6, date(2027, 1, 10))])
def test_a_week_follows_the_local_day_and_the_first_weekday(week_starts, first):
    sunday_evening = datetime(2027, 1, 10, 22, tzinfo=ZoneInfo("America/New_York"))
    assert read_period("this week", Calendar(sunday_evening, week_starts)) == Period(first, first + timedelta(7))


@SEEDED
@given(st.dates(date(1950, 1, 1), date(2100, 1, 1)), st.integers(1, 800), st.sampled_from(["both", "start", "end"]))
def test_a_label_reads_back(start, days, sides):
    period = Period(None if sides == "end" else start, None if sides == "start" else start + timedelta(days))
    assert read_period(period.label, CALENDAR) == period


PIECES = "last this since to between and - , of 29 31 0 9999 2023 1900 2024-02-29 2023-00 feb may q4 h1 days year ytd ²"


@SEEDED
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=6))
def test_any_text_gives_days_or_nothing(pieces):
    period = read_period(" ".join(pieces), CALENDAR)
    assert period is None or (period.start or date.min) < (period.end or date.max)


def key_of(day, grain, week_starts):
    """What all the days of one period share."""
    return {
        "day": day,
        "week": (day.toordinal() - 1 - week_starts) // 7,
        "month": (day.year, day.month),
        "quarter": (day.year, (day.month - 1) // 3),
        "year": day.year,
    }[grain]


@SEEDED
@given(TODAYS, st.sampled_from(["day", "week", "month", "quarter", "year"]), st.integers(1, 3), st.integers(0, 6))
def test_relative_periods_agree_with_counting_days(today, grain, count, week_starts):
    calendar = Calendar(datetime(today.year, today.month, today.day, tzinfo=ZoneInfo("UTC")), week_starts)
    backwards = (today - timedelta(n) for n in range(1500))
    runs = groupby(backwards, lambda day: key_of(day, grain, week_starts))
    so_far, *before = (list(days) for _, days in islice(runs, count + 1))

    assert read_period(f"{grain} to date", calendar) == Period(so_far[-1], today + timedelta(1))
    assert read_period(f"last {count} {grain}s", calendar) == Period(before[-1][-1], so_far[-1])


@SEEDED
@given(TODAYS, st.integers(1, 12))
def test_a_range_ends_with_the_first_such_month_from_its_start(start, month):
    days = (start + timedelta(n) for n in range(400))
    *_, last = next(list(run) for number, run in groupby(days, lambda day: day.month) if number == month)

    assert read_period(f"{start:%d %B %Y} to {last:%B}", CALENDAR) == Period(start, last + timedelta(1))
