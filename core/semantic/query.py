"""A question about metrics, as the plain reader, the model and the compiler all state it."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from core.semantic.answer_shape import ChartType, Grain
from core.semantic.grains import GRAINS


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    dimension: str
    values: tuple[str, ...] = Field(min_length=1, description="Keep rows that have any of these values.")
    exclude: bool = Field(False, description="Leave those rows out instead.")
    unlisted: SkipJsonSchema[bool] = False
    """Set when the dimension has too many values to list, so that the query itself must check that these exist."""


class MetricQuery(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    metrics: tuple[str, ...] = Field(min_length=1, description="Metric names. The first one ranks and sorts.")
    by: tuple[str, ...] = Field(
        (), description="Dimension names to group by, and at most one of day, week, month, quarter, year."
    )
    filters: tuple[Filter, ...] = ()
    period: str | None = Field(
        None,
        description="Such as: last month, this week, last 30 days, 2023, Q1 2023, since March, ytd, "
        "2023-01-01 to 2023-03-15 (both days included). Omit for all time.",
    )
    top: int | None = Field(
        None, ge=1, le=10_000, description="Keep the N highest values of the first dimension in `by` (else periods)."
    )
    ascending: bool = Field(False, description="Lowest first; with `top`, the N lowest.")
    chart: ChartType | None = Field(None, description="Only if the person asked for a type.")
    as_table: bool = Field(False, description="True if a list or table was asked for.")

    @property
    def grain(self) -> Grain | None:
        return next((GRAINS[name] for name in self.by if name in GRAINS), None)

    @property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(name for name in self.by if name not in GRAINS)

    @property
    def ranked(self) -> str | None:
        """The dimension or grain that `top` keeps the best of."""
        return next(iter(self.dimensions), self.grain) if self.top else None
