"""The answer in words. Code states every figure, so each sentence here has to be exactly true."""

import re
from decimal import Decimal

from core.data.rows import Rows
from core.rendering import column_names
from core.rendering.comparisons import Comparison
from core.rendering.fields import Field
from core.rendering.formats import capitalised, counted, listed, one_line
from core.rendering.outline import Outline
from core.semantic.answer_shape import AnswerShape

_MOST_VALUES = 4
_MOST_FINDINGS = 3


def headline(rows: Rows, shape: AnswerShape, limited: bool = False, *, charted: bool = False) -> str:
    """The answer in one sentence.

    `limited` says that the asker sees only some of the rows, and `charted` that a subtitle gives the exact dates.
    """
    outline, scope = Outline(rows, shape), _scope(shape, limited, charted)
    if not rows.row_count:
        return f"No rows matched{scope}."
    if outline.measures and outline.lead is None and (outline.is_metric or not outline.labels):
        missing = listed([field.label for field in outline.measures], joint="or")
        return f"There is no figure for {missing}{scope}, which is not the same as zero."
    if rows.truncated:
        overall = _overall(outline)
        found = f"{overall}{scope}, over" if overall else "Found"
        kept = "only the first was kept" if outline.size == 1 else f"only the first {outline.size:,} were kept"
        return f"{found} {counted(rows.row_count, 'row')}{'' if overall else scope}; {kept}."
    if outline.size == 1 and shape.top is None:
        return f"{_one_row(outline, scope)}."
    if outline.is_summary:
        return f"{_summary(outline, scope)}."
    return f"Found {counted(outline.size, 'row')}{scope}."


def findings(rows: Rows, shape: AnswerShape) -> tuple[str, ...]:
    """What stands out, beyond the headline."""
    outline = Outline(rows, shape)
    if rows.truncated or not outline.is_summary:
        return ()
    comparison, timeline = Comparison(outline.rolled_up()), Comparison(outline.rolled_up(over_time=True))
    warnings = _caveats(comparison, timeline)
    if timeline.is_over_time:
        ends_told = comparison.is_over_time and (shape.top is not None or not _overall(outline))
        found = [timeline.latest_change(), timeline.extreme(True, ends_told), timeline.extreme(False, ends_told)]
    elif shape.top is not None:
        found = [comparison.share_of_top()]
    else:
        found = [comparison.runners_up(), comparison.far_end()]
    told = [finding for finding in found if finding][: _MOST_FINDINGS - len(warnings)]
    return (*(f"{sentence}." for sentence in told), *warnings)


def caveats(rows: Rows, shape: AnswerShape) -> tuple[str, ...]:
    """The findings that even the shortest answer needs, since without them a figure would mislead."""
    outline = Outline(rows, shape)
    if rows.truncated or not outline.is_summary:
        return ()
    return _caveats(Comparison(outline.rolled_up()), Comparison(outline.rolled_up(over_time=True)))


def _caveats(comparison: Comparison, timeline: Comparison) -> tuple[str, ...]:
    return tuple(f"{caveat}." for caveat in (timeline.partial_periods(), comparison.missing_values()) if caveat)


def _scope(shape: AnswerShape, limited: bool, charted: bool) -> str:
    period = shape.period
    if charted and (year := re.fullmatch(r"1 January to 31 December (\d{4})( \(so far\))?", period)):
        period = f"{' so far' * bool(year[2])} in {year[1]}"
    elif period[:1].islower() and not period.startswith("the "):  # "since 1 March 2023"
        period = f" {period}"
    elif period:
        is_day = re.fullmatch(r"\d{1,2} \w+ \d{4}", period)
        period = f" {'from' if re.search(' to | onwards', period) else 'on' if is_day else 'in'} {period}"
    filters = f" ({one_line('; '.join(shape.filters))})" if shape.filters else ""
    return f"{period}{filters}{' in the data you can see' * limited}"


def _statement(outline: Outline, field: Field, value: Decimal | None) -> str:
    figure = "not available" if value is None else outline.figure(field, value)
    if not column_names.is_plural(field.label):
        return f"{field.label} was {figure}"
    if field.counts and value is not None:
        return f"the number of {field.label} was 1" if value == 1 else f"there were {figure} {field.label}"
    return f"{field.label} {'came to' if field.additive and value is not None else 'were'} {figure}"


def _overall(outline: Outline) -> str:
    totals = [(field, outline.total(field)) for field in outline.measures[:_MOST_VALUES]]
    return capitalised(listed([_statement(outline, field, total) for field, total in totals if total is not None]))


def _one_row(outline: Outline, scope: str) -> str:
    about = (f" {Comparison(outline).where([0])}" if outline.measures and outline.labels else "") + scope
    if outline.is_metric and outline.measures:
        parts = [_statement(outline, field, field.amount(0)) for field in outline.measures]
        return capitalised(listed(parts, most=len(parts))) + about
    if len(outline.fields) > _MOST_VALUES:
        return f"Found 1 row{scope}"
    # A column of free SQL may be named by any part of speech, so it labels its value and is no sentence's subject.
    first, *others = stated = outline.measures or outline.fields
    values = ["no value" if field.cells[0] is None else field.written(field.cells[0]) for field in stated]
    if others:
        pairs = "; ".join(f"{field.label}: {value}" for field, value in zip(stated, values, strict=True))
        return capitalised(f"{about.strip()}, {pairs}" if about else pairs)
    name = "Result" if len(first.label) < 3 or "(" in first.label else first.heading
    title = one_line(outline.shape.title).rstrip(".:?") if len(outline.fields) == 1 else ""
    return f"{title or name}{about}: {values[0]}"


def _summary(outline: Outline, scope: str) -> str:
    comparison = Comparison(outline.rolled_up())
    is_a_top = outline.shape.top is not None
    overall = "" if is_a_top else _overall(outline)
    if is_a_top and comparison.is_over_time and (leader := outline.ranked):
        scope = f" for {leader.written(leader.cells[0])}{scope}"
    elif outline.time and not outline.shape.period and (overall or (is_a_top and outline.ranked is not outline.time)):
        scope = f" {Comparison(outline).span()}{scope}"
    if overall:
        return overall + scope + ("" if comparison.is_over_time else comparison.led_by())
    if comparison.is_over_time:
        told = comparison.first_to_last()
    else:
        told = (comparison.top() if is_a_top else "") or comparison.leaders()
    if not told:
        return f"Found {counted(outline.size, 'row')}{scope}"
    return f"{capitalised(scope.strip())}, {told}" if scope else comparison.as_opening(told)
