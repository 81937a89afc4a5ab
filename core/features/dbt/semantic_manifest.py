"""The parts of dbt's semantic manifest that decide what a metric means."""

from typing import Any

from pydantic import Field

from core.features.dbt.artifacts import Artifact, Part


class Where(Part):
    where_sql_template: str


class Filter(Part):
    where_filters: tuple[Where, ...]


class Filtered(Part):
    name: str
    filter: Filter | None = None

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(where.where_sql_template for where in self.filter.where_filters) if self.filter else ()


class Input(Filtered):
    """A measure or a metric, as another metric uses it."""

    alias: str = ""
    fill_nulls_with: int | None = None
    offset_window: Any = None
    offset_to_grain: Any = None


class Percentile(Part):
    percentile: float | None = None
    use_discrete_percentile: bool = False
    use_approximate_percentile: bool = False


class Aggregation(Part):
    agg: str
    expr: str = ""
    agg_params: Percentile = Field(default_factory=Percentile)
    agg_time_dimension: str = ""
    non_additive_dimension: Any = None


class Measure(Aggregation):
    name: str


class OwnAggregation(Aggregation):
    """Later versions of dbt put it in the metric, in place of a measure."""

    semantic_model: str


class Parameters(Part):
    measure: Input | None = None
    metric_aggregation_params: OwnAggregation | None = None
    fill_nulls_with: int | None = None
    numerator: Input | None = None
    denominator: Input | None = None
    expr: str = ""
    metrics: tuple[Input, ...] = ()


class DbtMetric(Filtered):
    type: str
    label: str = ""
    description: str = ""
    type_params: Parameters


class Element(Part):
    """An entity or a dimension."""

    name: str
    type: str
    expr: str = ""
    description: str = ""
    type_params: dict[str, Any] = {}

    @property
    def sql(self) -> str:
        return self.expr or self.name


class Relation(Part):
    alias: str
    schema_name: str = ""


class Defaults(Part):
    agg_time_dimension: str = ""


class SemanticModel(Part):
    name: str
    node_relation: Relation
    defaults: Defaults = Field(default_factory=Defaults)
    primary_entity: str = ""
    entities: tuple[Element, ...] = ()
    measures: tuple[Measure, ...] = ()
    dimensions: tuple[Element, ...] = ()

    @property
    def relation(self) -> tuple[str, str]:
        return self.node_relation.schema_name.lower(), self.node_relation.alias.lower()

    @property
    def keys(self) -> tuple[Element, ...]:
        return tuple(entity for entity in self.entities if entity.type in ("primary", "unique"))


class SemanticManifest(Artifact):
    file = "semantic_manifest.json"

    semantic_models: tuple[SemanticModel, ...]
    metrics: tuple[DbtMetric, ...]
