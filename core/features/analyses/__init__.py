"""The analyses: each reads as the person who asks, and gives one result with its own words."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from core.actions.action import Action, Call, Command, Tool
from core.actions.plan import Plan
from core.analysis.scope import Analysis, AnalysisName, Scope
from core.clock import Clock
from core.errors import Refusal
from core.features.analyses.anomalies import find_anomalies
from core.features.analyses.asking import OfTable, Why, analyse, check, why
from core.features.analyses.comparison import compare_metrics
from core.features.analyses.drivers import explain_change
from core.features.analyses.groups import compare_segments, show_concentration
from core.features.analyses.journeys import cohort_retention, show_funnel
from core.features.analyses.over_time import forecast_metric, show_seasonality, show_trend
from core.features.analyses.quality import SaveChecks, check_quality, plan_checks
from core.features.analyses.study import Found, Study
from core.missions.results import Provenance, Result, save_result
from core.semantic.plain import match_filters
from core.semantic.query import MetricQuery
from core.semantic.wording import filter_phrase
from core.store.columns import new_id
from core.store.database import Database
from core.workspace.reader import Reader
from core.workspace.view import View

Method = Callable[[Study], Awaitable[Found]]

_WHY = Command("why", r"why(?:\s++(?P<words>.*[^?.!])?)?[?.!]*", "What drove the last answer's change", is_loose=True)
_CHECK = Command(
    "check TABLE", r"check\s++(?:table\s++)?`?(?P<table>[^`\n]++)`?", "Audit a table's data quality", is_loose=True
)
_SAVE = Command("", r"save checks\s+(?:(?:for|on)\s+)?(?P<table>.+)", "")
_TOOL = Tool(
    "Run a ready-made analysis. A period is compared with the one before.",
    "if final",
    cues="why|dr[io]ve|anomal|unusual|spike|compar|quality|check|trend|cohort|retention|funnel|season|forecast|concentrat",
    starters=("why", "check", "explain"),
)


class Analyses:
    def __init__(self, db: Database, reader: Reader, clock: Clock, others: Mapping[AnalysisName, Method]) -> None:
        """`others` are the analyses that belong to other features."""
        self._others = others
        self._db = db
        self._reader = reader
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        methods: dict[AnalysisName, Method] = {
            "compare_metrics": compare_metrics,
            "explain_change": explain_change,
            "find_anomalies": find_anomalies,
            "check_quality": partial(check_quality, self._db),
            "show_trend": show_trend,
            "cohort_retention": cohort_retention,
            "show_funnel": show_funnel,
            "compare_segments": compare_segments,
            "show_concentration": show_concentration,
            "show_seasonality": show_seasonality,
            "forecast_metric": forecast_metric,
            **self._others,
        }
        return [
            *(Action(name, Scope, partial(self._run, name, method)) for name, method in methods.items()),
            Action("analyse", Analysis, analyse, tool=_TOOL),
            Action("why", Why, partial(why, self._db, self._reader), command=_WHY),
            Action("check_table", OfTable, check, command=_CHECK),
            Action("save_checks", OfTable, self._save_checks, kind="create", command=_SAVE, effects=(SaveChecks,)),
        ]

    async def _save_checks(self, call: Call, arguments: OfTable) -> Plan:
        return await plan_checks(Study(self._reader, call.view, Scope(table=arguments.table)))

    async def _run(self, name: AnalysisName, method: Method, call: Call, scope: Scope) -> Result:
        view = call.view
        call.report("Querying")
        study = Study(self._reader, view, await self._resolved(view, scope))
        found = await method(study)
        provenance = Provenance.of(study.reads, view.catalog)
        filters = tuple(map(filter_phrase, study.scope.filters))
        limits = "; ".join((*filters, *["in the data you can see"] * provenance.filtered))
        result = Result(
            new_id("r"),
            view.account.id,
            call.turn_id,
            ";\n\n".join(study.statements),
            found.rows,
            replace(found.shape, filters=filters, currency=view.options.currency),
            provenance,
            study.reads,
            call.context,
            chart=found.chart,
            as_table=found.chart is None,
            words=replace(found.words, headline=_limited(found.words.headline, limits)),
            analysis=Analysis(name=name, **dict(study.scope)),
        )
        await self._db.write(save_result, result, self._clock())
        return result

    async def _resolved(self, view: View, scope: Scope) -> Scope:
        """With every name and value spelled as it is stored."""
        if not scope.metrics:
            if scope.filters or scope.by:
                raise Refusal("Filters and a dimension apply only to an analysis of metrics. Leave them out.")
            return scope
        by = (view.layer.dimension(scope.by).name,) if scope.by else ()
        query = MetricQuery(metrics=scope.metrics, by=by, filters=scope.filters)
        query = await match_filters(query, view.layer, partial(self._reader.values, view))
        return scope.model_copy(update={"metrics": query.metrics, "by": next(iter(by), None), "filters": query.filters})


def _limited(headline: str, limits: str) -> str:
    if not limits:
        return headline
    return f"{headline[:-2]}; {limits})." if headline.endswith(").") else f"{headline[:-1]} ({limits})."
