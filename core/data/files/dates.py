"""The ways people write dates and times."""

from collections.abc import Callable
from functools import partial

from core.data.files.cells import one_row, quoted
from core.data.files.spelling import Choice, Reading, Spelling, Values

_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_TIME = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_OFFSET = r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AaPp][Mm])?"
_TIME = rf"(?:,? +|T){_CLOCK}"
_CLOCK_FORMATS = ["%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p", "%H:%M:%S.%f", "%I:%M:%S.%f%p"]
_MONTH = (
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# With a short year, dashes (10-11-12) and single digits between dots (1.2.10) are more often codes than dates.
_NUMERIC = r"\d\d?/\d\d?/(?:\d\d)?\d\d|\d\d?-\d\d?-\d{4}|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"


def _cast(kind: str, cell: str) -> str:
    return f"TRY_CAST({cell} AS {kind})"


def _instant(cell: str) -> str:
    with_seconds = rf"regexp_replace({cell}, '^(.{{16}})([^:])', '\1:00\2')"
    return _cast("TIMESTAMPTZ", f"regexp_replace({with_seconds}, ' ([-+Z])', '\\1')")


def _standard(pattern: str, parse: Callable[[str], str]) -> Spelling:
    return Spelling(pattern, lambda values: Reading(parse(values.sql)), parse)


def _day(formats: list[str], cell: str) -> str:
    """Parses the date after bringing it to a form such as 31-jan-2024."""
    day = f"lower(regexp_replace({cell}, '{_TIME}$', ''))"
    if any("%b" in form for form in formats):
        day = rf"regexp_replace({day}, '(\d)(?:st|nd|rd|th)|([a-z]{{3}})[a-z]*', '\1\2', 'g')"
    return f"try_strptime(regexp_replace({day}, '[-/., ]+', '-', 'g'), {formats})::DATE"


def _moment(formats: list[str], cell: str) -> str:
    clock = f"try_strptime(replace(regexp_extract({cell}, '{_CLOCK}$'), ' ', ''), {_CLOCK_FORMATS})::TIME"
    return f"({_day(formats, cell)} + if(contains({cell}, ':'), {clock}, TIME '00:00'))"


def _read_local(formats: list[str], values: Values) -> Reading:
    (has_time,) = one_row(values.db, f"SELECT bool_or(contains({values.sql}, ':')) FROM {values.rows}")
    sql = (_moment if has_time else _day)(formats, values.sql)
    example, value = one_row(
        values.db, f"SELECT {values.sql}, {sql}::VARCHAR FROM {values.rows} WHERE {values.sql} NOTNULL LIMIT 1"
    )
    return Reading(sql, (f"Read {values.name} as dates: {quoted(example)} is {value}.",))


def _local(pattern: str, formats: list[str], choice: Choice | None = None) -> Spelling:
    return Spelling(f"(?:{pattern})(?:{_TIME})?", partial(_read_local, formats), partial(_moment, formats), choice)


ISO_DATES = (
    _standard(_ISO_DATE, partial(_cast, "DATE")),
    _standard(f"{_ISO_DATE}(?:{_ISO_TIME})?", partial(_cast, "TIMESTAMP")),
    _standard(f"{_ISO_DATE}{_ISO_TIME}{_OFFSET}", _instant),
)
# %Y would take 24 for the year 24, so each short form comes first.
DATES = (
    *ISO_DATES,
    _standard(r"\d\d:\d\d:\d\d(?:\.\d+)?", partial(_cast, "TIME")),
    _local(r"(?:1[89]|2[01])\d\d(?:/\d\d?/\d\d?|-\d\d?-\d\d?|\.\d\d\.\d\d)", ["%Y-%m-%d"]),
    _local(
        rf"{_DAY}\.?[- /]{_MONTH}\.?,?[- /](?:\d\d)?\d\d|{_MONTH}\.?[- ]{_DAY},?[- ]\d{{4}}",
        ["%d-%b-%y", "%d-%b-%Y", "%b-%d-%Y"],
    ),
    _local(_NUMERIC, ["%d-%m-%y", "%d-%m-%Y"], Choice("dates", "day-first")),
    _local(_NUMERIC, ["%m-%d-%y", "%m-%d-%Y"], Choice("dates", "month-first")),
)
