"""Makes "now" in SQL mean a given moment, so that a run that comes late still covers its own period."""

import re
from datetime import datetime

# Strings, quoted names and comments match too, only so that what is inside them is passed over.
_CLOCK = re.compile(
    r"""(?P<passed>\bE'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$|\bAS\s+\w+)"""
    r"|(?<![\w.])(?:(?P<date>current_date|today(?=\s*\())|(?P<local>localtimestamp|current_localtimestamp(?=\s*\())"
    r"|current_timestamp|(?:now|get_current_timestamp|transaction_timestamp)(?=\s*\())\b(?:\s*\(\s*\))?",
    re.IGNORECASE | re.DOTALL,
)


def as_of(sql: str, now: datetime) -> str:
    """`now` is aware, in the zone that the query runs in."""

    def literal(found: re.Match[str]) -> str:
        if found["passed"]:
            return found[0]
        if found["date"]:
            return f"(DATE '{now.date()}')"
        return f"(TIMESTAMP '{now.replace(tzinfo=None)}')" if found["local"] else f"(TIMESTAMPTZ '{now}')"

    return _CLOCK.sub(literal, sql)
