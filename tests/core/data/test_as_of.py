from datetime import datetime

import duckdb
import pytest

from core.data.as_of import as_of

NOW = datetime.fromisoformat("2027-01-11T00:30+01:00")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("CURRENT_DATE - 1", "2027-01-10"),
        ("date_trunc('week', today() )::DATE", "2027-01-11"),
        ("now()::DATE", "2027-01-11"),
        ("localtimestamp", "2027-01-11 00:30:00"),
        ("'it''s now() and current_date'", "it's now() and current_date"),
        ('(SELECT now + t.today + "current_date" FROM (SELECT 1 AS now, 2 AS today, 3 AS current_date) t)', "6"),
    ],
)
def test_the_clock_in_sql_is_the_given_moment(expression, value):
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Europe/Berlin'")

    assert connection.execute(as_of(f"SELECT ({expression})::VARCHAR", NOW)).fetchall() == [(value,)]
