"""How numbers, dates and names are written, in charts, previews and sentences alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

from rich.cells import cell_len, set_cell_size

from core.semantic import words
from core.semantic.answer_shape import Grain
from core.semantic.definitions import Format

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_UNITS = ((12, "T"), (9, "B"), (6, "M"), (3, "K"))
_MOST_PLACES = 6
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)
# Control characters, and the marks that would reverse the writing direction of the words around a value.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def exact(number: str | int | float) -> Decimal:
    """A cell as a decimal, without the noise that adding up floats leaves in the last digits."""
    if isinstance(number, float):
        return Decimal(f"{number:.2f}" if 1e10 <= abs(number) < 1e15 else f"{number:.12g}")
    return Decimal(number)


def places_for(values: Iterable[Decimal]) -> int:
    """The decimal places for a column: all it has when they are few, or two when its digits run on."""
    needed = max(map(_places, values), default=0)
    return needed if needed <= _MOST_PLACES else 2


@cache
def currency_marks(code: str | None) -> tuple[str, int]:
    """What stands before an amount, and its usual decimal places."""
    if code is None:
        return "", 2
    from babel.numbers import get_currency_precision, get_currency_symbol

    symbol = get_currency_symbol(code, "en")
    return symbol + "\N{NO-BREAK SPACE}" * symbol[-1].isalpha(), get_currency_precision(code)


@dataclass(frozen=True)
class NumberStyle:
    """How the values of one measure are written. A percentage is held as a fraction: 0.25 is 25%."""

    format: Format = "number"
    currency: str | None = None
    places: int = 0

    def full(self, value: Decimal) -> str:
        """For tables: 1,234,567.80. Rounding never turns a value into 0, 1 or 100%."""
        shown = self._scaled(value)
        if shown and not -9 <= shown.adjusted() < 21:
            return self._marked(value, f"{abs(shown):.3g}")
        places = {"number": self.places, "percent": 1, "currency": currency_marks(self.currency)[1]}[self.format]
        if abs(shown) < Decimal("0.1") and _places(shown) > places:
            places = min(_places(shown), 1 - shown.adjusted() + (self.format != "percent"))
        while self.format != "currency" and abs(shown) != abs(_rounded(shown, places)) == self._scaled(Decimal(1)):
            places += 1
        return self._marked(value, f"{_rounded(shown, places).copy_abs():,f}")

    def prose(self, value: Decimal, largest: float) -> str:
        """For a sentence among values that reach `largest`: 1,234,568 or 469.58."""
        if self.format != "percent" and largest >= 10_000 and 100 <= abs(value) < 10**21:
            return self._marked(value, f"{_rounded(abs(value), 0):,f}")
        return self.full(value)

    def short(self, number: float, largest: float) -> str:
        """For a label on a chart whose values reach `largest`: 1.23M, or 1,234 where all are small."""
        value = exact(number)
        shown = abs(self._scaled(value))
        if largest >= 10_000 and shown >= 1000:
            return self._marked(value, _abbreviated(_rounded(shown, 2 - shown.adjusted())))
        if largest >= 1000 and (shown >= 10 or not shown):
            return self._marked(value, f"{_rounded(shown, 0):,f}")
        return self.full(value)

    def tick(self, number: float) -> str:
        """For a round number on an axis, with every digit it has: 1.25M."""
        value = exact(number)
        if self.format == "currency" and _places(value) == 1:
            return self.full(value)
        return self._marked(value, _abbreviated(abs(self._scaled(value))))

    def _scaled(self, value: Decimal) -> Decimal:
        return value * 100 if self.format == "percent" else value

    def _marked(self, value: Decimal, digits: str) -> str:
        symbol = currency_marks(self.currency)[0] if self.format == "currency" else ""
        return f"{'-' * (value < 0)}{symbol}{digits}{'%' * (self.format == 'percent')}"


def percentage(fraction: Decimal) -> str:
    return re.sub(r"\.0+%|(\.\d*?)0+%", r"\1%", NumberStyle("percent").full(fraction))


def _places(value: Decimal) -> int:
    return max(0, -int(value.normalize(_WIDE).as_tuple().exponent))


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _abbreviated(size: Decimal) -> str:
    if size and not -6 <= size.adjusted() < 15:
        return f"{size.normalize():e}"
    for power, unit in _UNITS:
        if size.adjusted() >= power and _places(size.scaleb(-power)) <= 2:
            return f"{size.scaleb(-power).normalize():f}{unit}"
    return f"{size.normalize():,f}"


def period_name(start: datetime, grain: Grain | None, brief: bool = False) -> str:
    """Such as "March 2023", "Q1 2023" or "5 March 2023"; without a grain, the time of day as well."""
    month = MONTHS[start.month - 1][: 3 if brief else None]
    day = f"{start.day} {month} {start.year}"
    match grain:
        case "year":
            return str(start.year)
        case "quarter":
            return f"Q{(start.month + 2) // 3} {start.year}"
        case "month":
            return f"{month} {start.year}"
        case "week":
            return day if brief else f"the week of {day}"
        case "day":
            return day
    return f"{day} {clock_time(start.time())}"


def clock_time(moment: time) -> str:
    return moment.isoformat("seconds" if moment.second else "minutes")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], most: int = 4, joint: str = "and") -> str:
    """Such as "A, B and C", or "A, B, C and 7 others"."""
    if len(items) > most:
        items = [*items[: most - 1], counted(len(items) - most + 1, "other")]
    return words.listed(items, joint) if items else ""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str, width: int = 200) -> str:
    """Text of any kind on one line of at most `width` terminal cells, with an ellipsis where it was cut."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if cell_len(line) <= width else set_cell_size(line, width - 1).rstrip() + "…"


def file_name(title: str, extension: str, remark: str = "") -> str:
    """Letters, digits and hyphens only, so that it is safe in a path, a header and a message."""
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:50].rstrip("-") or "result"
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem):  # Windows keeps these names for devices
        stem += "-result"
    return f"{stem}{'-' * bool(remark)}{remark}.{extension}"
