"""A headline for a reader of another language: names, figures and dates in its formats, with no sentence round them."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from core.data.rows import Cell, Rows
from core.rendering.fields import Field
from core.rendering.formats import one_line
from core.rendering.outline import Outline
from core.semantic.answer_shape import AnswerShape
from core.semantic.periods import Calendar, read_period

_MOST_FIGURES = 4
_MOST_ROWS = 3
_SKELETONS = {"year": "y", "quarter": "yQQQ", "month": "yMMMM"}
_ANY_DAY = Calendar(datetime(2000, 1, 1, tzinfo=UTC), 0)
"""A result's period is given in dates, which read the same on any day."""
_RUNNING = " (so far)"


def local_headline(rows: Rows, shape: AnswerShape, locale: str, limited: bool) -> str | None:
    """None where it takes a sentence to be truthful: no figure, a cut result, or a list of records."""
    outline = Outline(rows, shape)
    if rows.truncated or not (lead := outline.lead) or not (outline.size == 1 or outline.is_summary):
        return None
    about = (_period(shape.period, locale), *map(one_line, shape.filters), "in the data you can see" * limited)
    scope = f" ({'; '.join(filter(None, about))})" if any(about) else ""
    if outline.size == 1 and not outline.labels:
        return _figures([(field, field.amount(0)) for field in outline.measures], scope, locale)
    totals = [(field, None if shape.top else outline.total(field)) for field in outline.measures]
    overall = _figures(totals, scope, locale)
    return f"{overall or lead.heading + scope}{' · ' if overall else ': '}{_first_rows(outline, lead, locale)}"


def _figures(amounts: list[tuple[Field, Decimal | None]], scope: str, locale: str) -> str:
    known = [(field, amount) for field, amount in amounts if amount is not None][:_MOST_FIGURES]
    if len(known) == 1:
        return f"{known[0][0].heading}{scope}: {_number(*known[0], locale)}"
    return "; ".join(f"{field.heading}: {_number(field, amount, locale)}" for field, amount in known) + scope * any(
        known
    )


def _first_rows(outline: Outline, lead: Field, locale: str) -> str:
    """Of a series over time, the last ones."""
    amounts = [(row, amount) for row in range(outline.size) if (amount := lead.amount(row)) is not None]
    is_series = bool(outline.time and outline.time.direction == "rising" and len(outline.keys) == 1)
    told = [
        f"{' / '.join(_name(key, key.cells[row], locale) for key in outline.keys)}: {_number(lead, amount, locale)}"
        for row, amount in (amounts[-_MOST_ROWS:] if is_series else amounts[:_MOST_ROWS])
    ]
    more = ["…"] * (len(amounts) > _MOST_ROWS)
    return "; ".join([*more, *told] if is_series else [*told, *more])


def _number(field: Field, amount: Decimal, locale: str) -> str:
    from babel.numbers import format_currency, format_decimal, format_percent

    style = field.style
    if amount and not -9 <= amount.adjusted() < 21:
        return style.full(amount)
    # Rounded by the same rules as in English, which never turn a value into 0, 1 or 100%.
    digits = Decimal("".join(c for c in style.full(abs(amount)) if c.isdigit() or c == ".").strip(".")).copy_sign(
        amount
    )
    if style.format == "percent":
        return format_percent(digits / 100, locale=locale, decimal_quantization=False)
    if style.format == "currency" and style.currency:
        return format_currency(digits, style.currency, locale=locale, decimal_quantization=False)
    return format_decimal(digits, f"#,##0.{'0' * -int(digits.as_tuple().exponent)}".rstrip("."), locale=locale)


def _name(key: Field, cell: Cell, locale: str) -> str:
    from babel.dates import format_date, format_datetime, format_skeleton

    if cell is None:
        return "–"
    if key.role != "time":
        return one_line(key.written(cell), 60)
    moment = key.moments[cell]
    if key.grain in _SKELETONS:
        return format_skeleton(_SKELETONS[key.grain], moment, locale=locale)
    return format_date(moment, locale=locale) if key.grain else format_datetime(moment, "short", locale=locale)


def _period(label: str, locale: str) -> str:
    from babel.dates import format_date, format_interval

    if not (period := read_period(label.removesuffix(_RUNNING), _ANY_DAY)):
        return label
    first, last = period.start, period.end and period.end - timedelta(1)
    if first and last:
        dates = format_interval(first, last, "yMMMd", locale=locale)
        return dates + ", so far" * label.endswith(_RUNNING)
    if first:
        return f"≥ {format_date(first, locale=locale)}"
    return f"≤ {format_date(last, locale=locale)}" if last else ""
