"""The ways people write numbers."""

from functools import partial

from core.data.files.cells import one_row, quoted
from core.data.files.spelling import Choice, Reading, Spelling, Values
from core.data.table import quote_text

_WHOLE = r"(?:0|[1-9]\d*)"  # a leading zero makes it a code
_EXPONENT = r"(?:\.\d+[eE][-+]?|[eE][-+])\d{1,3}"  # 12E34 is a code too
_CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪]|zł|Kč|kr\.?|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN)"
_UNIT = f"{_CURRENCY}|%"
_NEGATIVE = "[-−–(]"

_MOST_EXACT_DECIMALS = 10  # longer fractions are floats written out, and as decimals their products overflow
_FLOAT_DIGITS = 17


def _dressed(mark: str, thousands: str) -> str:
    """A number with any of thousands marks, a currency, a percent sign and an accountant's minus."""
    grouped = [rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+" for between in (f"[{thousands}]", " ", "['’]")]
    lakhs = [r"[1-9]\d?(?:,\d\d)+,\d{3}"] if thousands == "," else []
    digits = rf"(?:(?:{'|'.join([_WHOLE, *grouped, *lakhs])})(?:[{mark}]\d+)?|[{mark}]\d+)"
    before, after, sign = f"(?:{_CURRENCY} *)?", f"(?: *(?:{_UNIT}))?", "[-−–+]"
    forms = (
        f"{sign}?{before}{digits}{after}",
        f"{before}{sign}{digits}{after}",
        f"{before}{digits}-{after}",
        rf"{before}\({before}{digits}{after}\){after}",
    )
    return "|".join(forms)


def _read_plain(values: Values, number: str | None = None) -> Reading:
    """The narrowest exact type in which ordinary arithmetic is safe. `number` is SQL for text such as -1234.5."""
    number = number or values.sql
    point = "strpos(n, '.')"
    digits, scale, has_fraction = one_row(
        values.db,
        f"""SELECT max(if({point} = 0, strlen(n), {point} - 1) - prefix(n, '-')::INTEGER),
                   max(if({point} = 0, 0, strlen(n) - {point})), bool_or({point} > 0 AND NOT suffix(n, '.0'))
            FROM (SELECT {number} AS n FROM {values.rows})""",
    )

    def holds_for_all(condition: str) -> bool:
        return bool(one_row(values.db, f"SELECT bool_and({condition}) FROM {values.rows} WHERE {number} NOTNULL")[0])

    if not has_fraction:
        if digits > 18 and not holds_for_all(f"TRY_CAST({number} AS BIGINT) NOTNULL"):
            return Reading(values.sql)
        kind = "BIGINT"
    elif digits + scale > 38 or (
        scale > _MOST_EXACT_DECIMALS
        and holds_for_all(f"strlen(trim(replace({number}, '.', ''), '-0')) <= {_FLOAT_DIGITS}")
    ):
        kind = "DOUBLE"
    else:
        # DuckDB keeps a product of 18-digit decimals in 18 digits, so only small amounts get the faster type.
        kind = f"DECIMAL({18 if scale <= 2 and digits + scale <= 8 else 38}, {scale})"
    return Reading(f"CAST({number} AS {kind})", is_number=True)


def _read_dressed(mark: str, values: Values) -> Reading:
    cell = values.sql
    bare = f"regexp_replace({cell}, {quote_text(f'kr[.]|[^0-9{mark}]')}, '', 'g')"
    units, example, any_without_unit, any_plus, any_negative, any_fraction = one_row(
        values.db,
        f"""SELECT list(DISTINCT unit ORDER BY unit) FILTER (unit <> ''), arg_max(cell, (strlen(cell), cell)),
                   bool_or(unit = '' AND cell <> '0'), bool_or(prefix(cell, '+')),
                   bool_or(regexp_matches(cell, '{_NEGATIVE}')), bool_or(contains(cell, '{mark}'))
            FROM (SELECT {cell} AS cell, regexp_extract({cell}, '{_UNIT}') AS unit FROM {values.rows})""",
    )
    units = units or []
    if len(units) > 1 or (units == ["%"] and any_without_unit):
        mixed = " and ".join(units if len(units) > 1 else ["percentages", "plain numbers"])
        return Reading(cell, (f"Kept {values.name} as text, because it mixes {mixed}.",))
    if any_plus and not (units or any_negative or any_fraction):
        return Reading(cell)  # telephone numbers

    number = f"(if(regexp_matches({cell}, '{_NEGATIVE}'), '-', '') || replace({bare}, ',', '.'))"
    if units == ["%"]:
        number = _hundredth(number)
    reading = _read_plain(values, number)
    if not reading.is_number:
        return reading
    shown = f"SELECT {reading.sql}::VARCHAR FROM {values.rows} WHERE {cell} = {quote_text(example)} LIMIT 1"
    note = f"Read {values.name} as numbers: {quoted(example)} is {one_row(values.db, shown)[0]}."
    return Reading(reading.sql, (note,), is_number=True)


def _hundredth(number: str) -> str:
    """Moves the point in the text, which is exact at any length."""
    padded = rf"regexp_replace({number}, '^(-?)', '\100')"
    return rf"regexp_replace({padded}, '^(-?)0*(\d*)(\d\d)(?:\.|$)', '\10\2.\3')"


def _read_float(values: Values) -> Reading:
    return Reading(f"CAST(replace({values.sql}, ',', '.') AS DOUBLE)", is_number=True)


_POINT, _COMMA = Choice("decimal", "point"), Choice("decimal", "comma")
_PLAIN = rf"-?{_WHOLE}(?:\.\d+)?"

INTEGER = Spelling(rf"-?{_WHOLE}(?:\.0)?", _read_plain)
JSON_FLOAT = Spelling(rf"{_PLAIN}(?:[eE][-+]?\d{{1,3}})?", _read_float)
NUMBERS = (
    INTEGER,
    Spelling(_PLAIN, _read_plain, choice=_POINT),
    Spelling(_dressed(".", ","), partial(_read_dressed, "."), choice=_POINT),
    Spelling(_dressed(",", "."), partial(_read_dressed, ","), choice=_COMMA),
    Spelling(f"{_PLAIN}|-?{_WHOLE}{_EXPONENT}", _read_float, choice=_POINT),
    Spelling(f"{_PLAIN}|-?{_WHOLE}{_EXPONENT}".replace(r"\.", ","), _read_float, choice=_COMMA),
)
