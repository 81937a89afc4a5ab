"""A metric's trend, its seasons and its next weeks."""

from calendar import day_name
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from core.analysis.change import Span, amount, figure, read_span, share
from core.analysis.series import COVERAGE, FORECAST_WEEKS, LEAST_WEEKS, forecast, seasonal_pattern, trend_of
from core.errors import Refusal
from core.features.analyses.study import Found, Study, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.rendering.formats import MONTHS, period_name
from core.semantic.answer_shape import AnswerShape, Grain, Measure
from core.semantic.grains import step
from core.semantic.words import sentence, spoken

_LEAST_POINTS = 4
_WEEKS_DRAWN = 26


async def show_trend(study: Study) -> Found:
    metric, style = study.metric, study.style(study.metric)
    name, span = spoken(metric.name), read_span(study.scope.period or "last 12 months", study.view.calendar)
    grain: Grain = "day" if span.days < 45 else "week" if span.days < 200 else "month"
    series = await study.series(grain, span)
    known = {day: value for day, value in series.items() if value is not None}
    if len(known) < _LEAST_POINTS:
        raise Refusal(f"A trend needs {_LEAST_POINTS} finished {grain}s of {name}. Name a longer period.")
    trend, latest = trend_of(_floats(series)), max(known)
    course = "showed no clear trend"
    if trend.is_clear:
        pace = amount(Decimal(f"{trend.slope:.2g}"), style)
        course = f"{'rose' if trend.slope > 0 else 'fell'} by about {pace} a {grain}"

    def point(day: date) -> str:
        return f"{period_name(datetime.combine(day, time.min), grain)} ({figure(known[day], style)})"

    rank = 1 + sum(value > known[latest] for value in known.values())
    high, low = max(known, key=known.__getitem__), min(known, key=known.__getitem__)
    covered = Span(min(series), step(max(series), grain)).label
    findings = (
        f"The latest, {point(latest)}, ranks {rank} of {len(known)}.",
        f"The highest was {point(high)}, and the lowest {point(low)}.",
        *["Seasons are not taken out, and can pass for a trend in so few months."]
        * (grain == "month" and len(series) < 24),
    )
    return Found(
        table_of({grain: "DATE", metric.name: "DOUBLE"}, list(series.items())),
        AnswerShape(
            f"{sentence(name)} by {grain}", covered, measures={metric.name: study.measure(metric)}, grain=grain
        ),
        Chart(type="line", x=grain, y=(metric.name,)),
        Words(f"{sentence(name)} {course} over the {len(series)} {grain}s from {covered}.", findings),
    )


async def show_seasonality(study: Study) -> Found:
    name, span = spoken(study.metric.name), read_span(study.scope.period or "last 60 months", study.view.calendar)
    months, days = await study.series("month", span), await study.series("day", span)
    by_month = {(min(months).month - 1 + at) % 12: x for at, x in seasonal_pattern(_floats(months), 12).items()}
    by_day = {(min(days).weekday() + at) % 7: x for at, x in seasonal_pattern(_floats(days), 7).items()}
    if not by_month and (not by_day or len(days) < 28):
        raise Refusal(f"This needs four weeks of {name} above zero for weekdays, and two years for months.")
    patterns = {
        unit: {names[at]: pattern[at] for at in sorted(pattern)}
        for unit, names, pattern in (("month", MONTHS, by_month), ("weekday", tuple(day_name), by_day))
        if pattern
    }
    headline, *findings = (_peak_and_trough(name, unit, pattern) for unit, pattern in patterns.items())
    if not by_month:
        findings.append("A pattern through the year needs two full years of data.")
    elif len(months) < 36:
        findings.append("With under three years of data, a one-off event can look like a season.")
    unit, pattern = next(iter(patterns.items()))
    covered = Span(min(days), max(days) + timedelta(1)).label
    title = f"{sentence(name)} against an average {unit}, with growth taken out"
    return Found(
        table_of({unit: "VARCHAR", "against average": "DOUBLE"}, list(pattern.items())),
        AnswerShape(title, covered, measures={"against average": Measure("percent")}),
        Chart(type="bar", x=unit, y=("against average",)),
        Words(headline, tuple(findings)),
    )


def _peak_and_trough(name: str, unit: str, pattern: dict[str, float]) -> str:
    high, low = max(pattern, key=pattern.__getitem__), min(pattern, key=pattern.__getitem__)
    if pattern[high] - pattern[low] < 0.02:
        return f"There is next to no pattern in {name} by {unit}."
    return (
        f"The highest {unit} for {name} is {high}, at {share(pattern[high])} above average, "
        f"and the lowest is {low}, at {share(-pattern[low])} below."
    )


async def forecast_metric(study: Study) -> Found:
    metric, style = study.metric, study.style(study.metric)
    name, span = spoken(metric.name), read_span(study.scope.period or "last 156 weeks", study.view.calendar)
    if span.days < 7 * LEAST_WEEKS:
        raise Refusal(f"A forecast's period is the history to learn from, {LEAST_WEEKS} weeks or more. Leave it out.")
    series = await study.series("week", span)
    weeks = [value for value in _floats(series) if value is not None]
    if len(weeks) < max(LEAST_WEEKS, len(series)) or not any(weeks[-FORECAST_WEEKS:]):
        raise Refusal(f"A forecast needs {LEAST_WEEKS} finished weeks of {name}, with no gaps and up to the present.")
    made = forecast(weeks)
    ahead = {step(max(series), "week", count): point for count, point in enumerate(made.points, 1)}

    def told(day: date) -> str:
        low, estimate, high = (figure(float(f"{value:.3g}"), style) for value in ahead[day])
        return f"about {estimate} in {period_name(datetime.combine(day, time.min), 'week')} (likely {low} to {high})"

    rows: list[tuple[date | Decimal | float | None, ...]] = [(day, x, None, None, None) for day, x in series.items()]
    rows = [*rows[-_WEEKS_DRAWN:], *((day, None, mid, high, low) for day, (low, mid, high) in ahead.items())]
    measures = dict.fromkeys((metric.name, "forecast", "high end", "low end"), Measure(metric.format))
    period = f"Forecast for {Span(min(ahead), step(max(ahead), 'week')).label}"
    findings = (
        f"Further out, expect {told(max(ahead))}.",
        f"It follows {made.method}. The range held {COVERAGE:.0%} of this method's errors in {made.trials} trials on "
        "past weeks, and knows nothing of plans or one-off events.",
    )
    return Found(
        table_of({"week": "DATE"} | dict.fromkeys(measures, "DOUBLE"), rows),
        AnswerShape(f"{sentence(name)} by week, with a forecast", period, measures=measures, grain="week"),
        Chart(type="line", x="week", y=tuple(measures)),
        Words(f"Expect {name} of {told(min(ahead))}.", findings),
    )


def _floats(series: dict[date, Decimal | None]) -> list[float | None]:
    return [None if value is None else float(value) for value in series.values()]
