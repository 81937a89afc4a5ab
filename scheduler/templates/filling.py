"""From a template and a person's own words to the recipes of a brief."""

import re
from collections.abc import Iterator
from itertools import islice

from core.actions.recipes import Recipe
from core.analysis.scope import Analysis, Scope
from core.errors import Refusal
from core.semantic.layer import Layer
from core.semantic.periods import read_period
from core.semantic.plain import read_without_values
from core.semantic.words import listed, sentence, spoken
from core.workspace.view import View
from scheduler.templates.library import Part, Template

_MOST_TABLES = 8
_AGAINST = re.compile(
    r",?\s*\b(?:(?:against|versus|vs\.?|compared (?:to|with)) (?:the )?(?:(?:previous|prior|last) )?"
    r"(day|week|month|quarter|year|period)(?: before)?|(week|month|quarter|year)[ -](?:on|over)[ -]\2)$",
    re.IGNORECASE,
)


def recipes_of(template: Template, view: View, details: str) -> tuple[Recipe, ...]:
    scope = _read_details(template, view, details.strip(" .:\n"))
    analyses = (analysis for part in template.parts for analysis in _analyses(part, scope, template, view))
    return tuple(Recipe(_title(analysis), analysis=analysis) for analysis in analyses)


def _read_details(template: Template, view: View, details: str) -> Scope:
    subjects = {part.of for part in template.parts}
    if subjects == {"each table"}:
        return Scope(table=details or None)
    tables = {visible.name.lower() for visible in view.catalog.visible.values()}
    if "the table" in subjects and details.lower() in tables:
        return Scope(table=details, period=template.period)
    period = template.period
    if against := _AGAINST.search(details):
        grain = (against[1] or against[2]).lower()
        details, period = details[: against.start()], period if grain == "period" else f"last {grain}"
    metrics = _default_metrics(template, view.layer)
    if not details or read_period(details, view.calendar):
        return Scope(metrics=metrics, period=details or period)
    query = read_without_values(details, view.layer, view.calendar, None)
    if query:
        metrics = query.metrics
    elif metrics:
        query = read_without_values(f"{spoken(metrics[0])} {details}", view.layer, view.calendar, None)
    if not query or query.dimensions[1:] or query.top or query.grain:
        known = listed(map(spoken, list(view.layer.metrics)[:8]), "or") if view.layer.metrics else "none is defined"
        raise Refusal(
            f"I could not read “{details}”. Name metrics ({known}), and if you like a dimension and a period."
        )
    if against and query.period and period != template.period and period != query.period:
        raise Refusal("A period is compared with the one just before it. Name the period alone.")
    most = max(template.most_metrics, 8 if "the table" in subjects else 1)
    if len(metrics) > most:
        raise Refusal(f"The {template.title.lower()} takes at most {most} of those metrics. Name fewer.")
    return Scope(metrics=metrics, period=query.period or period, by=next(iter(query.dimensions), None))


def _default_metrics(template: Template, layer: Layer) -> tuple[str, ...]:
    """The first metric defined, then a count, then ratios: a spread, rather than four kinds of revenue."""
    if template.metrics:
        return tuple(layer.metric(name).name for name in template.metrics)
    dated = [metric for metric in layer.metrics.values() if all(part.time for part in layer.aggregates(metric))]
    counts = (metric for metric in dated if not metric.ratio and layer.expression(metric).is_count)
    spread = (*dated[:1], *islice(counts, 1), *(metric for metric in dated if metric.ratio), *dated)
    return tuple(dict.fromkeys(metric.name for metric in spread))[: template.most_metrics]


def _analyses(part: Part, scope: Scope, template: Template, view: View) -> Iterator[Analysis]:
    period = part.period or scope.period
    if part.of == "each table":
        names = re.split(r"\s*,\s*(?:and )?|\s+and\s+", scope.table) if scope.table else []
        tables = [view.catalog.find(name) for name in names] or list(view.catalog.visible.values())
        if not 0 < len(tables) <= _MOST_TABLES:
            raise Refusal(f"The {template.title.lower()} needs 1 to {_MOST_TABLES} tables. Name some from `tables`.")
        yield from (Analysis(name=part.analysis, table=visible.name) for visible in tables)
    elif part.of == "nothing":
        yield Analysis(name=part.analysis)
    elif part.of == "the table":
        yield Analysis(name=part.analysis, table=scope.table, metrics=scope.metrics, period=period)
    elif not scope.metrics:
        raise Refusal(f"The {template.title.lower()} needs a metric that has a date. An admin can define one.")
    else:
        each: list[tuple[str, ...]] = [(name,) for name in scope.metrics]
        for metrics in {"all metrics": [scope.metrics], "each metric": each, "first metric": each[:1]}[part.of]:
            yield Analysis(name=part.analysis, metrics=metrics, period=period, by=scope.by or part.by)


def _title(analysis: Analysis) -> str:
    subject = listed(map(spoken, analysis.metrics)) if analysis.metrics else analysis.table
    return sentence(spoken(analysis.name).removeprefix("show ") + (f": {subject}" if subject else ""))
