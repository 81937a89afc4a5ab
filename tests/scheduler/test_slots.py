from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from scheduler.phrases import read_timing
from scheduler.slots import Timing


@pytest.mark.parametrize(
    ("cron", "after", "slots"),
    [
        ("0 9 * * 1", "2027-01-05T10:00+01:00", ["Mon 01-11 09:00 CET", "Mon 01-18 09:00 CET"]),
        ("0 9 * * 7", "2027-01-05T10:00+01:00", ["Sun 01-10 09:00 CET"]),
        ("0 9 * * 1-5", "2027-01-08T09:00+01:00", ["Mon 01-11 09:00 CET"]),
        ("0 9 1 * wed", "2027-01-26T10:00+01:00", ["Wed 01-27 09:00 CET", "Mon 02-01 09:00 CET"]),
        ("0 9 * * 1", "2027-03-20T10:00+01:00", ["Mon 03-22 09:00 CET", "Mon 03-29 09:00 CEST"]),
        ("30 2 * * *", "2027-03-27T10:00+01:00", ["Sun 03-28 03:00 CEST", "Mon 03-29 02:30 CEST"]),
        ("30 2 * * *", "2027-10-30T10:00+02:00", ["Sun 10-31 02:30 CEST", "Mon 11-01 02:30 CET"]),
        ("30 2 * * *", "2027-10-31T02:10+01:00", ["Mon 11-01 02:30 CET"]),
    ],
)
def test_cron_has_its_standard_meaning_through_clock_changes(cron, after, slots):
    timing = Timing(cron, "Europe/Berlin")
    found = timing.next(datetime.fromisoformat(after), len(slots))

    assert [f"{slot.astimezone(timing.tzinfo):%a %m-%d %H:%M %Z}" for slot in found] == slots


@pytest.mark.parametrize(
    ("cron", "zone", "said"),
    [
        ("0 9 * *", "UTC", "five fields"),
        ("0 25 * * *", "UTC", "bad hour"),
        ("0 9 30 2 *", "UTC", "not cron|never"),
        ("* * * * *", "UTC", "five minutes"),
        ("0 9 * * *", "Mars/Olympus", "not a time zone"),
    ],
)
def test_a_bad_timetable_is_refused_in_words(cron, zone, said):
    with pytest.raises(Refusal, match=said):
        Timing(cron, zone).check(datetime.fromisoformat("2027-01-01T00:00Z"))


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("every Monday at 9", "0 9 * * 1 UTC"),
        ("each Tue and Thursday at 6:30 pm", "30 18 * * 2,4 UTC"),
        ("every weekday at 12am", "0 0 * * 1-5 UTC"),
        ("daily at noon Europe/Berlin", "0 12 * * * Europe/Berlin"),
        ("every Friday at 5pm New York time", "0 17 * * 5 America/New_York"),
        ("every Monday at 9 in Asia/Tokyo", "0 9 * * 1 Asia/Tokyo"),
        ("weekly", "0 9 * * 0 UTC"),
        ("on the 1st of every month at 8", "0 8 1 * * UTC"),
        ("every month on the last day", "0 9 L * * UTC"),
        ("every 15 minutes", "*/15 * * * * UTC"),
        ("cron 0 9 * * 1 Europe/Berlin", "0 9 * * 1 Europe/Berlin"),
        ("every other Monday", None),
        ("every 7 hours", None),
        pytest.param(f"every {'5' * 5000} minutes", None, id="endless"),
        ("every day at 9 pacific time", "0 9 * * * US/Pacific"),
        ("every day at 9 west time", None),
        ("every Monday at 25", None),
        ("every Monday at 9 Narnia time", None),
        ("every Monday except holidays", None),
    ],
)
def test_words_are_read_in_one_way_or_not_at_all(words, read):
    timing = read_timing(words, "UTC", week_starts=6)

    assert (timing and f"{timing.cron} {timing.zone}") == read


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    st.datetimes(datetime(2027, 1, 1), datetime(2027, 1, 31)),
    st.sampled_from(["every %A at %H:%M", "each %a at %I.%M %p", "on %As, at %I:%M%p", "weekly on %A at %H:%M"]),
)
def test_a_moment_put_into_words_is_the_next_slot_of_its_week(moment, words):
    moment = moment.replace(second=0, microsecond=0, tzinfo=UTC)
    timing = read_timing(moment.strftime(words), "UTC", week_starts=0)

    assert timing.next(moment - timedelta(days=7), 2) == [moment, moment + timedelta(days=7)]
