"""From a metric query to one SQL statement, and from that statement's rows to an answer."""

from dataclasses import dataclass, replace

from core.data.rows import Cell, Rows
from core.data.table import quote_name
from core.errors import Refusal
from core.semantic import wording
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.definitions import Dimension
from core.semantic.grains import GRAINS
from core.semantic.layer import Layer
from core.semantic.periods import Calendar, Period, read_period
from core.semantic.query import MetricQuery
from core.semantic.safeguards import Safeguard, refuse_uneven_ratio, safeguards
from core.semantic.scans import plan_scans, text_sql
from core.semantic.series import fill_gaps, partial_periods
from core.semantic.sql import starts_at_zero, write_sql

_ZERO: dict[str, Cell] = {"integer": 0, "decimal": "0", "float": 0.0}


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
    zero_when_empty: frozenset[str]
    """The metrics that are zero, not unknown, in a period without rows."""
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
        if not query.grain:
            return rows, shape
        if query.ranked != query.grain:
            empty = [
                _ZERO.get(c.kind) if c.name in self.zero_when_empty else None for c in rows.columns[len(query.by) :]
            ]
            rows = fill_gaps(rows, query.grain, empty)
        return rows, replace(shape, partial=partial_periods(rows, query.grain, self.period, self.calendar))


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
    shape = AnswerShape(
        title=wording.title(query),
        period=wording.period_phrase(period, calendar),
        filters=tuple(map(wording.filter_phrase, query.filters)),
        measures={m.name: Measure(m.format, not m.ratio and layer.expression(m).additive) for m in metrics},
        grain=query.grain,
        top=query.top,
        ascending=query.ascending,
        currency=layer.currency,
    )
    empty = frozenset(metric.name for metric in metrics if starts_at_zero(metric, layer))
    return Compiled("\n".join(write_sql(query, scans, guards, layer)), query, period, calendar, shape, empty, guards)


def values_sql(dimension: Dimension, layer: Layer) -> str:
    """Its distinct values, as text, in one column."""
    return (
        f"SELECT DISTINCT {text_sql(dimension, layer)} AS {quote_name(dimension.name)} "
        f"FROM {layer.table(dimension).sql_name} WHERE {layer.expression(dimension).sql} IS NOT NULL ORDER BY 1"
    )


def _check(query: MetricQuery) -> None:
    if sum(name in GRAINS for name in query.by) > 1:
        raise Refusal("Group by just one of day, week, month, quarter and year.")
    if query.top and not query.by:
        raise Refusal(f"Say what to list the top {query.top} of, such as a dimension or months.")
    if any("\0" in value for each in query.filters for value in each.values):
        raise Refusal("A filter value cannot hold a NUL character.")
