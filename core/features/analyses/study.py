"""The reading that one analysis does, as the person who asked, and what it comes to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.access.policy import Footprint
from core.analysis.change import Pair, Span
from core.analysis.scope import Scope
from core.data.rows import Cell, Column, Rows
from core.errors import Refusal
from core.missions.results import Provenance, Words
from core.rendering.chart import Chart
from core.rendering.formats import NumberStyle, exact, one_line
from core.semantic.answer_shape import AnswerShape, Grain, Measure
from core.semantic.compiler import compile_query
from core.semantic.definitions import Metric
from core.semantic.grains import first_day, step
from core.semantic.query import MetricQuery
from core.semantic.words import spoken
from core.workspace.reader import Reader
from core.workspace.view import View

_MOST_ROWS = 50_000

Figures = tuple[Decimal | None, ...]


@dataclass(frozen=True)
class Found:
    rows: Rows
    shape: AnswerShape
    chart: Chart | None
    """Without one, the rows are shown as a table."""
    words: Words


@dataclass(frozen=True)
class Split:
    groups: Mapping[Cell, Figures]
    totals: Figures


class Study:
    def __init__(self, reader: Reader, view: View, scope: Scope) -> None:
        self._reader = reader
        self.view = view
        self.scope = scope
        self.statements: list[str] = []
        self.reads: Footprint = frozenset()

    @property
    def metric(self) -> Metric:
        if len(self.scope.metrics) != 1:
            raise Refusal("This analysis needs one metric. `metrics` lists them.")
        return self.view.layer.metrics[self.scope.metrics[0]]

    @property
    def finished_before(self) -> date:
        """The day on which the tables read so far were copied is unfinished in them, as today is."""
        calendar = self.view.calendar
        loaded = Provenance.of(self.reads, self.view.catalog).loaded_at or calendar.now
        return min(calendar.today, loaded.astimezone(calendar.now.tzinfo).date())

    def caveats(self, pair: Pair) -> tuple[str, ...]:
        """Of a comparison, once its figures have been read."""
        if self.finished_before < min(pair.now.end, self.view.calendar.today):
            return ("The data was loaded before this period ended, so its figures may be incomplete.", *pair.caveats)
        return pair.caveats

    def adds_up(self, metric: Metric) -> bool:
        return not metric.ratio and self.view.layer.expression(metric).additive

    def starts_at_zero(self, metric: Metric) -> bool:
        return self.adds_up(metric) or (not metric.ratio and self.view.layer.expression(metric).is_count)

    def style(self, metric: Metric) -> NumberStyle:
        is_whole = not metric.ratio and self.view.layer.expression(metric).answers_how_many
        return NumberStyle(metric.format, self.view.options.currency, 0 if is_whole else 2)

    def measure(self, metric: Metric) -> Measure:
        return Measure(metric.format, self.adds_up(metric))

    def dimensions(self) -> list[str]:
        """The one asked for, or else all that could split the metric to some purpose."""
        if self.scope.by:
            return [self.scope.by]
        layer = self.view.layer
        fixed = {each.dimension for each in self.scope.filters if len(each.values) == 1 and not each.exclude}
        names = [
            dimension.name
            for dimension in layer.dimensions_for(self.metric.name)
            if dimension.name not in fixed
            and layer.expression(dimension).columns.isdisjoint(layer.table(dimension).masks)
        ]
        if not names:
            raise Refusal(f"This needs a dimension to split {spoken(self.metric.name)} by. An admin can define one.")
        return names

    async def rows(self, sql: str) -> Rows:
        queried = await self._reader.query(self.view, sql, _MOST_ROWS)
        self.statements.append(sql)
        self.reads |= queried.footprint
        if queried.rows.truncated:
            raise Refusal(f"That makes more than {_MOST_ROWS:,} groups. Choose a coarser dimension, or add a filter.")
        return queried.rows

    async def split(self, metrics: Sequence[str], period: str | None, by: str | None = None) -> Split:
        query = MetricQuery(metrics=tuple(metrics), by=(by,) if by else (), filters=self.scope.filters, period=period)
        compiled = compile_query(query, self.view.layer, self.view.calendar)
        rows, shape = compiled.finish(await self.rows(compiled.sql))
        blanks = [Decimal(0) if self.starts_at_zero(self.view.layer.metrics[name]) else None for name in metrics]

        def figures(cells: Sequence[Cell]) -> Figures:
            return tuple(blank if cell is None else exact(cell) for cell, blank in zip(cells, blanks, strict=True))

        groups = {row[0]: figures(row[1:]) for row in rows.rows} if by else {}
        return Split(groups, figures([shape.measures[name].total for name in metrics]))

    async def series(self, grain: Grain, span: Span) -> dict[date, Decimal | None]:
        """The metric in each finished period of the span, from the first that has data."""
        groups = (await self.split([self.metric.name], span.label, grain)).groups
        known = {date.fromisoformat(str(day)): value for day, (value,) in groups.items() if day}
        if not known:
            raise Refusal(f"There is no data for {spoken(self.metric.name)} from {span.label}. Name another period.")
        blank = Decimal(0) if self.starts_at_zero(self.metric) else None
        end = first_day(min(span.end, self.finished_before), grain, self.view.calendar.week_starts)
        day, series = min(known), {}
        while day < end:
            if day >= span.start:
                series[day] = known.get(day, blank)
            day = step(day, grain)
        return series


def table_of(columns: Mapping[str, str], rows: Sequence[Sequence[Cell | Decimal | date]]) -> Rows:
    """`columns` gives each one's type: VARCHAR, DATE, BIGINT or DOUBLE."""
    kinds = {"VARCHAR": "text", "DATE": "date", "BIGINT": "integer", "DOUBLE": "float"}
    heads = tuple(Column(name, type_, kinds[type_]) for name, type_ in columns.items())  # type: ignore[arg-type]
    return Rows(heads, tuple(tuple(map(_cell, row)) for row in rows), len(rows))


def _cell(value: Cell | Decimal | date) -> Cell:
    return float(value) if isinstance(value, Decimal) else value.isoformat() if isinstance(value, date) else value


def group_name(cell: Cell) -> str:
    return "(no value)" if cell is None else one_line(str(cell), 80) or "(empty)"
