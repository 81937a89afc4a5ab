"""Analyses that follow each customer through a table: whether they come back, and how far they get."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from core.analysis.change import Span, read_span, share
from core.data.catalog import VisibleTable
from core.data.table import quote_name
from core.errors import Refusal
from core.features.analyses.study import Found, Study, group_name, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.rendering.formats import MONTHS
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.grains import step
from core.semantic.words import spoken

_WHO = re.compile(r"(customer|user|account|member|client|visitor|subscriber|lead|session)[ _]?(id|key)?", re.I)
_STEP = re.compile(r"(event|step|stage)([ _]?(name|type))?", re.I)
_MOST_STEPS = 12


@dataclass(frozen=True)
class _Events:
    table: VisibleTable
    who: str
    when: str
    step: str


def _events(study: Study, *, with_steps: bool) -> _Events | None:
    """The table asked for, or else the largest that says who and when. A masked column says neither."""
    catalog, dated = study.view.catalog, {metric.time for metric in study.view.layer.metrics.values()}
    tables = [catalog.find(study.scope.table)] if study.scope.table else catalog.visible.values()
    keys = {(join.to_table_id, join.to_column) for join in study.view.layer.joins}
    for visible in sorted(tables, key=lambda each: -each.table.row_count):
        columns = [column for column in visible.columns if column.name not in visible.masks]
        who = [c.name for c in columns if _WHO.fullmatch(c.name) and (visible.table.id, c.name) not in keys]
        when = sorted((c.name for c in columns if c.is_time), key=lambda name: name not in dated)
        steps = [c.name for c in columns if _STEP.fullmatch(c.name)] if with_steps else [""]
        if who and when and steps:
            return _Events(visible, who[0], when[0], steps[0])
    return None


async def cohort_retention(study: Study) -> Found:
    if study.scope.metrics or not (events := _events(study, with_steps=False)):
        raise Refusal("Cohort retention needs a table with a date and a column such as customer_id or user_id.")
    span = read_span(study.scope.period or "last 7 months", study.view.calendar)
    who, when = quote_name(events.who), quote_name(events.when)
    found = await study.rows(
        "SELECT cohort, date_diff('month', cohort, month), count(*), min(min(cohort)) OVER ()\n"
        "FROM (SELECT month, min(month) OVER (PARTITION BY who) AS cohort FROM (\n"
        f"  SELECT DISTINCT {who} AS who, date_trunc('month', {when}::DATE)::DATE AS month FROM {events.table.sql_name}"
        f"\n  WHERE {who} IS NOT NULL AND {when} IS NOT NULL))\nGROUP BY 1, 2 ORDER BY 1, 2"
    )
    end = min(span.end, study.finished_before).replace(day=1)
    active: dict[date, dict[int, int]] = defaultdict(dict)
    for cohort, later, count, earliest in found.rows:
        # Everyone looks new in the table's first month.
        if cohort != earliest and span.start <= (month := date.fromisoformat(str(cohort))) < end:
            active[month][int(str(later))] = int(str(count))
    rows = [
        (f"{MONTHS[month.month - 1][:3]} {month.year}", later, counts.get(later, 0) / counts[0], counts[0])
        for month, counts in active.items()
        for later in range(1, (end.year - month.year) * 12 + end.month - month.month)
    ]
    if not rows:
        raise Refusal(f"Cohort retention needs newcomers and a finished month after theirs, within {span.label}.")

    def pooled(later: int) -> str:
        return share(sum(r[2] * r[3] for r in rows if r[1] == later) / sum(r[3] for r in rows if r[1] == later))

    firsts, furthest = sorted((row[2], row[0]) for row in rows if row[1] == 1), max(row[1] for row in rows)
    findings = [f"In month {furthest}, {pooled(furthest)} were active."] * (furthest > 1)
    if len(firsts) > 1:
        best, worst = (f"{name} ({share(rate)})" for rate, name in (firsts[-1], firsts[0]))
        findings.append(f"The best cohort in its first month after was {best}, and the worst {worst}.")
    findings.append(f"A cohort is the month in which a {events.who} first appears in {events.table.name}.")
    covered = Span(min(active), step(end, "month", -1)).label
    measures = {"retention": Measure("percent"), "cohort size": Measure()}
    return Found(
        table_of({"cohort": "VARCHAR", "months later": "BIGINT", "retention": "DOUBLE", "cohort size": "BIGINT"}, rows),
        AnswerShape("Retention by cohort, in months after the first", f"First seen {covered}", measures=measures),
        Chart(type="line" if furthest > 1 else "bar", x="months later", y=("retention",), series="cohort"),
        Words(f"Of those first seen from {covered}, {pooled(1)} came back the next month.", tuple(findings)),
    )


async def show_funnel(study: Study) -> Found:
    span = read_span(study.scope.period or "last 30 days", study.view.calendar)
    steps, basis = await (_metric_steps if study.scope.metrics else _event_steps)(study, span)
    if len(steps) < 2 or not steps[0][1]:
        raise Refusal(f"A funnel needs two or more steps with data from {span.label}. Try another period.")
    (first, entered), (last, finished) = steps[0], steps[-1]
    kept, before, after = min((b / a, name, later) for (name, a), (later, b) in pairwise(steps) if a)
    rows = [(f"{at}. {name}", count, count / entered) for at, (name, count) in enumerate(steps, 1)]
    measures = {"reached": Measure(), "share of first step": Measure("percent")}
    return Found(
        table_of({"step": "VARCHAR", "reached": "BIGINT", "share of first step": "DOUBLE"}, rows),
        AnswerShape("How many reached each step", span.label, measures=measures),
        Chart(type="horizontal_bar", x="step", y=("reached",)),
        Words(
            f"From {span.label}, {share(finished / entered)} got from {first} to {last}: {finished:,} of {entered:,}.",
            (f"The largest loss is between {before} and {after}, where {share(1 - kept)} drop out.", basis),
        ),
    )


async def _metric_steps(study: Study, span: Span) -> tuple[list[tuple[str, int]], str]:
    names, layer = study.scope.metrics, study.view.layer
    if any(layer.metrics[name].ratio or not layer.expression(layer.metrics[name]).answers_how_many for name in names):
        raise Refusal("Each step of a funnel must be a metric that counts something. Name such metrics, in order.")
    counts = [int(total or 0) for total in (await study.split(names, span.label)).totals]
    if counts != sorted(counts, reverse=True):
        raise Refusal("Those are not a funnel, as a later step is larger than an earlier one. Name them in order.")
    return list(zip(map(spoken, names), counts, strict=True)), "Each step is its metric's total for the period."


async def _event_steps(study: Study, span: Span) -> tuple[list[tuple[str, int]], str]:
    if not (events := _events(study, with_steps=True)):
        raise Refusal(
            "A funnel needs a table of events, with a date, a column such as user_id and one named event, step or "
            "stage. Or name two or more metrics that count its steps, in order."
        )
    who, when, what = map(quote_name, (events.who, events.when, events.step))
    found = await study.rows(
        f"WITH did AS (SELECT DISTINCT {who} AS who, {what}::VARCHAR AS step FROM {events.table.sql_name}\n"
        f"  WHERE {when} >= DATE '{span.start}' AND {when} < DATE '{span.end}'"
        f" AND {who} IS NOT NULL AND {what} IS NOT NULL),\n"
        "ranked AS (SELECT step, row_number() OVER (ORDER BY count(*) DESC, step) AS place FROM did GROUP BY step)\n"
        "SELECT step, count(*) FILTER (WHERE done = place) FROM (\n"
        "  SELECT step, place, row_number() OVER (PARTITION BY who ORDER BY place) AS done\n"
        f"  FROM did JOIN ranked USING (step))\nGROUP BY step, place ORDER BY place LIMIT {_MOST_STEPS}"
    )
    basis = f"Steps are in order of reach, and a {events.who} counts at one only if it has all those before."
    return [(group_name(name), int(str(count))) for name, count in found.rows], basis
