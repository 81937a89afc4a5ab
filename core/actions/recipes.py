"""A result in the form that can be run again, later and by someone else."""

from dataclasses import dataclass

from core.access.policy import Footprint, Read
from core.actions.action import Request
from core.analysis.scope import Analysis
from core.errors import Refusal
from core.missions.results import Result
from core.rendering.chart import Chart
from core.semantic.query import MetricQuery
from core.workspace.view import View


@dataclass(frozen=True)
class Recipe:
    """Holds no rows. A metric query stays one, so that "last month" moves on and today's definitions are used."""

    title: str
    query: MetricQuery | None = None
    sql: str = ""
    chart: Chart | None = None
    as_table: bool = False
    table_ids: frozenset[str] = frozenset()
    """Those that its SQL reads."""
    context: Footprint = frozenset()
    """What a model had been shown when it wrote this, since literals and titles can repeat any of that."""
    analysis: Analysis | None = None

    @classmethod
    def of(cls, result: Result) -> "Recipe":
        title, chart = result.shape.title, result.chart
        if analysis := result.analysis:
            return cls(title, context=result.context if analysis.filters else frozenset(), analysis=analysis)
        if not result.query:
            table_ids = frozenset(read.table_id for read in result.reads if not read.inherited)
            return cls(title, None, result.sql, chart, result.as_table, table_ids, result.context)
        query = result.query.model_copy(update={"chart": chart.type if chart else None, "as_table": result.as_table})
        # Filter values are all that a metric query can repeat of the data.
        return cls(title, query, context=result.context if query.filters else frozenset())

    def request(self) -> Request:
        """For the runner, which runs it with the caller's own access. Check `is_open_to` first."""
        if self.analysis:
            return Request(self.analysis.name, self.analysis.arguments, self.context)
        if self.query:
            return Request("query_metric", self.query.model_dump(mode="json", exclude_defaults=True), self.context)
        chart = {"chart": self.chart.model_dump(mode="json", exclude_defaults=True)} if self.chart else {}
        arguments = {"sql": self.sql, "title": self.title, "as_table": self.as_table}
        return Request("run_sql", arguments | chart, self.context)

    @property
    def footprint(self) -> Footprint:
        """Of its own words, rather than of the rows that it gives."""
        return self.context | {Read.naming(table_id) for table_id in self.table_ids}

    def is_open_to(self, view: View) -> bool:
        try:
            if self.query:
                view.layer.resolve(self.query)
            if (analysis := self.analysis) and analysis.metrics:
                by = (analysis.by,) if analysis.by else ()
                view.layer.resolve(MetricQuery(metrics=analysis.metrics, by=by, filters=analysis.filters))
            if analysis and analysis.table:
                view.catalog.find(analysis.table)
        except Refusal:
            return False
        return view.is_cleared(self.context) and self.table_ids <= view.catalog.visible.keys()
