"""The answer in words. Code states every figure, so each sentence here has to be exactly true."""

import re

from core.data.rows import Rows
from core.rendering import column_names
from core.rendering.comparisons import Comparison
from core.rendering.fields import Field
from core.rendering.formats import capitalised, counted, listed, one_line
from core.rendering.outline import Outline
from core.semantic.answer_shape import AnswerShape

_MOST_VALUES = 4
_MOST_FINDINGS = 3


def headline(rows: Rows, shape: AnswerShape, limited: bool = False) -> str:
    """The answer in one sentence. `limited` says that the asker sees only some of the rows."""
    outline, scope = Outline(rows, shape), _scope(shape, limited)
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
    comparison = Comparison(outline.rolled_up())
    caveats = [caveat for caveat in (comparison.partial_periods(), comparison.missing_values()) if caveat]
    if comparison.is_over_time:
        found = [comparison.extreme(highest=True), comparison.latest_change(), comparison.extreme(highest=False)]
    else:
        found = [comparison.share(), comparison.runners_up(), comparison.far_end()]
    told = [finding for finding in found if finding][: _MOST_FINDINGS - len(caveats)]
    return tuple(f"{sentence}." for sentence in (*told, *caveats))


def _scope(shape: AnswerShape, limited: bool) -> str:
    period = shape.period
    if period[:1].islower() and not period.startswith("the "):  # "since 1 March 2023"
        period = f" {period}"
    elif period:
        is_day = re.fullmatch(r"\d{1,2} \w+ \d{4}", period)
        period = f" {'from' if re.search(' to | onwards', period) else 'on' if is_day else 'in'} {period}"
    filters = f" ({one_line('; '.join(shape.filters))})" if shape.filters else ""
    return f"{period}{filters}{' in the data you can see' * limited}"


def _statement(field: Field, value: str | None, past: bool) -> str:
    verbs = ("was", "were") if past else ("is", "are")
    return f"{field.label} {verbs[column_names.is_plural(field.label)]} {value or 'not available'}"


def _overall(outline: Outline) -> str:
    totals = [(field, outline.total(field)) for field in outline.measures[:_MOST_VALUES]]
    parts = [_statement(field, field.style.full(total), past=True) for field, total in totals if total is not None]
    return capitalised(listed(parts))


def _one_row(outline: Outline, scope: str) -> str:
    def value(field: Field) -> str | None:
        return None if field.cells[0] is None else field.written(field.cells[0])

    if len(outline.fields) == 1 and not outline.is_metric:
        (field,) = outline.fields
        if outline.shape.title:
            return f"{one_line(outline.shape.title).rstrip('.:?')}{scope}: {value(field) or 'no value'}"
        if len(field.label) < 3 or "(" in field.label:
            return f"The result is {value(field) or 'not available'}{scope}"
    if len(outline.fields) > _MOST_VALUES and not outline.is_metric:
        return f"Found 1 row{scope}"
    stated = outline.measures or outline.fields
    sentence = listed([_statement(field, value(field), outline.is_metric) for field in stated], most=len(stated))
    subject = f" {Comparison(outline).where([0])}" if outline.measures and outline.labels else ""
    return f"{capitalised(sentence) if outline.is_metric else f'The {sentence}'}{subject}{scope}"


def _summary(outline: Outline, scope: str) -> str:
    comparison = Comparison(outline.rolled_up())
    overall = _overall(outline) if outline.shape.top is None else ""
    if comparison.is_over_time:
        if overall:
            return f"{overall}{'' if outline.shape.period else f' {comparison.span()}'}{scope}"
        told = comparison.first_to_last()
    elif overall:
        leaders = comparison.leaders(named=len(outline.measures) > 1)
        return f"{overall}{scope}{f'; {leaders}' if leaders else ''}"
    else:
        told = comparison.leaders(named=True)
    if not told:
        return f"Found {counted(outline.size, 'row')}{scope}"
    return f"{capitalised(scope.strip())}, {told}" if scope else comparison.as_opening(told)
