"""How the groups of a dimension compare, and how much rests on the largest."""

import asyncio
from decimal import Decimal
from itertools import accumulate

from core.analysis.change import figure, movement, pair_of, read_span, share
from core.errors import Refusal
from core.features.analyses.study import Found, Split, Study, group_name, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.words import plural, sentence, spoken

_MOST_DIMENSIONS = 10
_BULK = Decimal("0.8")


async def compare_segments(study: Study) -> Found:
    metric, style = study.metric, study.style(study.metric)
    name, pair = spoken(metric.name), pair_of(study.scope.period or "last month", study.view.calendar)
    for by in study.dimensions()[:_MOST_DIMENSIONS]:
        now = await study.split([metric.name], pair.now.label, by)
        if len(ranked := _ranked(now)) > 1:
            break
    else:
        raise Refusal(f"This needs {name} in two or more groups from {pair.now.label}. Try another period.")
    before = await study.split([metric.name], pair.before.label, by)
    earlier, blank = dict(_ranked(before)), Decimal(0) if study.starts_at_zero(metric) else None
    rows = [(group, value, earlier.get(group, blank)) for group, value in ranked]
    rows += [(group, blank, old) for group, old in earlier.items() if group not in dict(ranked) and blank is not None]
    (top, most), (bottom, least), (total,) = ranked[0], ranked[-1], now.totals
    whole = f" ({share(most / total)} of the total)" if study.adds_up(metric) and total and least >= 0 else ""
    moves = sorted((new - old, group, new, old) for group, new, old in rows if new is not None and old is not None)
    findings = [
        f"The largest {word} was in {group}, which {movement(new, old, style)}."
        for word, sign, ends in (("rise", 1, moves[-1:]), ("fall", -1, moves[:1]))
        for change, group, new, old in ends
        if change * sign > 0
    ]
    measures = dict.fromkeys((metric.name, "period before"), study.measure(metric))
    headline = (
        f"By {spoken(by)}, {top} had the highest {name} from {pair.now.label}, at {figure(most, style)}{whole}, "
        f"and {bottom} the lowest, at {figure(least, style)}."
    )
    return Found(
        table_of({by: "VARCHAR"} | dict.fromkeys(measures, "DOUBLE"), rows),
        AnswerShape(f"{sentence(name)} by {spoken(by)}", pair.label, measures=measures),
        Chart(type="bar", x=by, y=tuple(measures)),
        Words(headline, (*findings, *study.caveats(pair))),
    )


async def show_concentration(study: Study) -> Found:
    metric = study.metric
    name, span = spoken(metric.name), read_span(study.scope.period or "last 12 months", study.view.calendar)
    if not study.adds_up(metric):
        raise Refusal(f"Concentration needs a metric that adds up, such as a sum, and {name} does not. Name another.")
    names = study.dimensions()[:_MOST_DIMENSIONS]
    splits = await asyncio.gather(*(study.split([metric.name], span.label, by) for by in names))
    by, ranked = max(zip(names, map(_ranked, splits), strict=True), key=lambda each: len(each[1]))
    total = sum(value for _, value in ranked)
    if len(ranked) < 2 or ranked[-1][1] < 0 or not total:
        raise Refusal(f"Concentration needs {name} in two or more groups, none below zero, from {span.label}.")
    running = [value / total for value in accumulate(value for _, value in ranked)]
    few = next(count for count, reached in enumerate(running, 1) if reached >= _BULK)
    groups, even = plural(spoken(by)), 1 / sum((value / total) ** 2 for _, value in ranked)
    measures = {metric.name: study.measure(metric), "running share": Measure("percent")}
    findings = (
        f"The largest, {ranked[0][0]}, made {share(running[0])} alone.",
        f"That is as concentrated as {even:.1f} {groups} of equal size would be.",
    )
    return Found(
        table_of(
            {by: "VARCHAR"} | dict.fromkeys(measures, "DOUBLE"),
            [(*each, reached) for each, reached in zip(ranked, running, strict=True)],
        ),
        AnswerShape(f"{sentence(name)} by {spoken(by)}", span.label, measures=measures),
        Chart(type="horizontal_bar", x=by, y=(metric.name,)),
        Words(
            f"{few:,} of {len(ranked):,} {groups} made {share(running[few - 1])} of {name} from {span.label}.", findings
        ),
    )


def _ranked(split: Split) -> list[tuple[str, Decimal]]:
    known = [(group_name(group), value) for group, (value,) in split.groups.items() if value is not None]
    return sorted(known, key=lambda each: (-each[1], each[0]))
