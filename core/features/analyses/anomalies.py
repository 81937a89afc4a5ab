"""Days that were out of the ordinary, and what lay behind the most marked of them."""

import asyncio
import contextlib
from datetime import timedelta
from math import ceil
from statistics import fmean

from core.analysis.change import Pair, Span, figure, read_span
from core.errors import Refusal
from core.features.analyses.drivers import explanations, leads
from core.features.analyses.study import Found, Study, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.semantic.answer_shape import AnswerShape
from core.semantic.words import listed, sentence, spoken

_HISTORY = timedelta(600)
_LEAST_DRAWN = 60
_MOST_TOLD = 3


async def find_anomalies(study: Study) -> Found:
    from core.analysis.anomalies import LEAST_HISTORY, detect  # numpy is slow to import

    metric, style = study.metric, study.style(study.metric)
    name, asked = spoken(metric.name), read_span(study.scope.period or "last 30 days", study.view.calendar)
    series = await study.series("day", Span(asked.start - _HISTORY, asked.end))
    days, values = list(series), [None if value is None else float(value) for value in series.values()]
    start = sum(day < asked.start for day in days)
    if start == len(days):
        raise Refusal(f"This needs a finished day, and the data has none from {asked.label}. Name an earlier period.")
    start = max(start, LEAST_HISTORY)
    if start >= len(days) or sum(value is not None for value in values) < LEAST_HISTORY:
        raise Refusal(f"This needs more than {LEAST_HISTORY} days of {name}, to learn what is usual.")
    if not any(values[start - LEAST_HISTORY :]):
        raise Refusal(f"There is no {name} in or shortly before {asked.label}. Name an earlier period.")
    found = await asyncio.to_thread(detect, values, start)
    judged = Span(days[start], days[-1] + timedelta(1))

    told, spans = [], []
    for episode in found.episodes[:_MOST_TOLD]:
        within = slice(episode.first, episode.last + 1)
        spans.append(span := Span(days[episode.first], days[episode.last] + timedelta(1)))
        seen, usual = (fmean(x for x in side[within] if x is not None) for side in (values, found.expected))
        when, daily = (f"from {span.label}", " a day on average") if span.days > 1 else (f"on {span.label}", "")
        told.append(
            f"unusually {'high' if episode.strength > 0 else 'low'} {when}: "
            f"{figure(seen, style)}{daily}, against an expected {figure(usual, style)}"
        )
    findings = [f"Also {each}." for each in told[1:]]
    if spans and (behind := await _behind(study, spans[0])):
        findings.insert(0, f"Against the same weekdays just before, the difference lies mostly in {listed(behind)}.")
    if judged != asked:
        findings.append(f"Only {judged.label} could be judged: a day must be finished, and have history before it.")
    headline = f"{sentence(name)} ran {told[0]}." if told else f"Nothing unusual in {name} from {judged.label}."
    measures = dict.fromkeys((metric.name, "expected"), study.measure(metric))
    rows = list(zip(days, values, found.expected, strict=True))[max(0, min(start, len(days) - _LEAST_DRAWN)) :]
    drawn = Span(rows[0][0], judged.end)
    return Found(
        table_of({"day": "DATE"} | dict.fromkeys(measures, "DOUBLE"), rows),
        AnswerShape(f"{sentence(name)} by day, against what was expected", drawn.label, measures=measures, grain="day"),
        Chart(type="line", x="day", y=tuple(measures)),
        Words(headline, tuple(findings), notable=bool(told)),
    )


async def _behind(study: Study, span: Span) -> list[str]:
    back = timedelta(7 * ceil(span.days / 7))
    with contextlib.suppress(Refusal):  # with no dimension to split by, the anomaly still stands
        return leads(await explanations(study, Pair(span, Span(span.start - back, span.end - back))))
    return []
