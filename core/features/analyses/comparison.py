"""Each metric against the period before."""

import asyncio
from dataclasses import replace

from core.analysis.change import movement, pair_of, tile_change
from core.errors import Refusal
from core.features.analyses.study import Found, Study, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.words import listed, sentence, spoken


async def compare_metrics(study: Study) -> Found:
    names = study.scope.metrics
    if not names:
        raise Refusal("Name the metrics to compare. `metrics` lists them.")
    pair = pair_of(study.scope.period or "last week", study.view.calendar)
    now, before = await asyncio.gather(study.split(names, pair.now.label), study.split(names, pair.before.label))
    measures: dict[str, Measure] = {}
    told = []
    for name, new, old in zip(names, now.totals, before.totals, strict=True):
        metric = study.view.layer.metrics[name]
        style, measure = study.style(metric), study.measure(metric)
        measures |= {name: replace(measure, change=tile_change(new, old, style)), f"{name} before": measure}
        told.append(f"{spoken(name)} {movement(new, old, style)}")
    row = [value for both in zip(now.totals, before.totals, strict=True) for value in both]
    return Found(
        table_of(dict.fromkeys(measures, "DOUBLE"), [row]),
        AnswerShape(sentence(listed(map(spoken, names))), pair.label, measures=measures),
        Chart(type="kpi", y=names),
        Words(f"{sentence(listed(told))} ({pair.label}).", study.caveats(pair)),
    )
