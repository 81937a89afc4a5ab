"""Which analysis to run, and on what. Its period stays in words, so that it moves on when it is run again."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from core.semantic.query import Filter

AnalysisName = Literal[
    "compare_metrics",
    "explain_change",
    "find_anomalies",
    "check_quality",
    "show_trend",
    "cohort_retention",
    "show_funnel",
    "compare_segments",
    "show_concentration",
    "show_seasonality",
    "forecast_metric",
    "review_catalog",
    "review_dbt",
    "watch_pipelines",
]


class Scope(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    metrics: tuple[str, ...] = Field((), max_length=8)
    period: str | None = None
    by: str | None = Field(None, description="A dimension. Omit to find the best.")
    filters: tuple[Filter, ...] = ()
    table: str | None = Field(None, description="For quality, retention or a funnel of events.")


class Analysis(Scope):
    name: AnalysisName

    @property
    def arguments(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
