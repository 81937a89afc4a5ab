"""From a metric query to one SQL statement, and from that statement's rows to an answer."""

from dataclasses import dataclass, replace
from datetime import date

from core.data.rows import Rows
from core.data.table import quote_name
from core.errors import Refusal
from core.semantic import wording
from core.semantic.answer_shape import AnswerShape, Grain, Measure
from core.semantic.definitions import Dimension, Metric
from core.semantic.grains import GRAINS, first_day
from core.semantic.layer import Layer
from core.semantic.periods import Calendar, Period, read_period
from core.semantic.query import MetricQuery
from core.semantic.safeguards import Safeguard, refuse_uneven_ratio, safeguards
from core.semantic.scans import plan_scans, text_sql
from core.semantic.sql import write_sql
from core.semantic.words import spoken


@dataclass(frozen=True)
class Compiled:
    sql: str
    """Its columns are the grain, the dimensions and the metrics, then the helpers that `finish` takes away."""
    query: MetricQuery
    """With every name spelled as it is defined."""
    period: Period
    calendar: Calendar
    shape: AnswerShape
    """As far as it is known without the rows."""
    safeguards: tuple[Safeguard, ...]

    def finish(self, rows: Rows) -> tuple[Rows, AnswerShape]:
        """The answer's rows and shape. Refuses if the query found that its own figures cannot be trusted."""
        query = self.query
        first = rows.rows[0] if rows.rows else (None,) * len(rows.columns)
        for safeguard, fault in zip(reversed(self.safeguards), reversed(first), strict=False):
            if fault:
                raise Refusal(safeguard.refusal)
        width = len(query.by) + len(query.metrics)
        totals = zip(self.shape.measures.items(), first[width:] if query.by else first, strict=False)
        shape = replace(self.shape, measures={name: replace(measure, total=total) for (name, measure), total in totals})
        rows = Rows(rows.columns[:width], tuple(row[:width] for row in rows.rows), rows.row_count)
        return rows, replace(shape, partial=self._partial(rows, query.grain) if query.grain else ())

    def _partial(self, rows: Rows, grain: Grain) -> tuple[str, ...]:
        """The periods that stick out of the question's dates, or are not over."""
        start, end = _fully_covered(self.period, grain, self.calendar)
        days = {row[0] for row in rows.rows if isinstance(row[0], str)}
        return tuple(sorted(day for day in days if not start.isoformat() <= day < end.isoformat()))


def compile_query(query: MetricQuery, layer: Layer, calendar: Calendar) -> Compiled:
    query = layer.resolve(query)
    _check(query)
    period = read_period(query.period, calendar) if query.period else Period()
    if period is None:
        raise Refusal(
            f"“{query.period}” is not a period that I can read. "
            "Try last month, Q1 2023, last 30 days or 2023-01-01 to 2023-03-15."
        )
    metrics = [layer.metrics[name] for name in query.metrics]
    scans = plan_scans(query, period, layer, calendar.week_starts)
    for metric in metrics:
        refuse_uneven_ratio(metric, scans, layer)
    guards = tuple({guard.name: guard for guard in safeguards(query, scans, layer)}.values())
    measures = {metric.name: _measure(metric, layer) for metric in metrics}
    ranks_last = _unfit_to_rank(query, measures[metrics[0].name], period, calendar)
    ranked = ("full " if period.start else "finished ") * bool(ranks_last) + spoken(query.ranked or "")
    shape = AnswerShape(
        title=wording.title(query, ranked),
        period=wording.period_phrase(period, calendar),
        filters=tuple(map(wording.filter_phrase, query.filters)),
        measures=measures,
        grain=query.grain,
        top=query.top,
        ascending=query.ascending,
        ranked=ranked,
        currency=layer.currency,
    )
    sql = "\n".join(write_sql(query, scans, guards, layer, ranks_last))
    return Compiled(sql, query, period, calendar, shape, guards)


def values_sql(dimension: Dimension, layer: Layer) -> str:
    """Its distinct values, as text, in one column."""
    return (
        f"SELECT DISTINCT {text_sql(dimension, layer)} AS {quote_name(dimension.name)} "
        f"FROM {layer.table(dimension).sql_name} WHERE {layer.expression(dimension).sql} IS NOT NULL ORDER BY 1"
    )


def _measure(metric: Metric, layer: Layer) -> Measure:
    if metric.ratio:
        return Measure(metric.format)
    expression = layer.expression(metric)
    return Measure(metric.format, expression.additive, counts=expression.is_count and metric.format == "number")


def _fully_covered(period: Period, grain: Grain, calendar: Calendar) -> tuple[date, date]:
    """The first days of the whole periods lie from one date up to, but not including, the other."""
    return period.start or date.min, first_day(min(period.end or date.max, calendar.today), grain, calendar.week_starts)


def _unfit_to_rank(query: MetricQuery, measure: Measure, period: Period, calendar: Calendar) -> str:
    """A month of two days can truly have the highest sum, but it is not the lowest month, nor has the highest rate."""
    grain = query.grain
    if not grain or query.ranked != grain or (measure.additive and not query.ascending):
        return ""
    start, end = _fully_covered(period, grain, calendar)
    conditions = [f"{quote_name(grain)} >= DATE '{end}'"] * (end != period.end)
    if period.start and start != first_day(start, grain, calendar.week_starts):
        conditions.append(f"{quote_name(grain)} < DATE '{start}'")
    return " OR ".join(conditions)


def _check(query: MetricQuery) -> None:
    if sum(name in GRAINS for name in query.by) > 1:
        raise Refusal("Group by just one of day, week, month, quarter and year.")
    if query.top and not query.by:
        raise Refusal(f"Say what to list the top {query.top} of, such as a dimension or months.")
    if any("\0" in value for each in query.filters for value in each.values):
        raise Refusal("A filter value cannot hold a NUL character.")
