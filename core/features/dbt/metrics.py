"""dbt's metrics as Sayso's. One that would not mean exactly the same is refused, with the reason."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.data.catalog import VisibleTable
from core.errors import Refusal
from core.features.dbt.dialects import column_in, translated
from core.features.dbt.matching import Relation
from core.features.dbt.semantic_manifest import Aggregation, DbtMetric, Input, SemanticManifest, SemanticModel

_CALLS = {
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "average": "avg({})",
    "median": "median({})",
    "count": "count({})",
    "count_distinct": "count(DISTINCT {})",
    "sum_boolean": "sum(CAST({} AS INTEGER))",
}
_REFERENCE = re.compile(
    r"""\{\{\s*(?P<kind>Dimension|TimeDimension|Entity)\(\s*['"](?P<path>\w+)['"]\s*"""
    r"""(?:,\s*['"](?P<grain>(?i:day))['"]\s*)?\)\s*\}\}"""
)
_WITHIN_A_DAY = ("nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day")
_DEEPEST, _LONGEST = 8, 10_000


@dataclass(frozen=True)
class Aggregate:
    table: str
    sql: str
    time: str | None


class MetricTranslator:
    def __init__(self, semantics: SemanticManifest, tables: Mapping[Relation, VisibleTable], adapter: str) -> None:
        self._models = {model.name: model for model in semantics.semantic_models}
        self._measures = {each.name: (model, each) for model in semantics.semantic_models for each in model.measures}
        self._metrics = {metric.name: metric for metric in semantics.metrics}
        self._tables = tables
        self._adapter = adapter

    def sides(self, ratio: DbtMetric) -> list[tuple[Input, Aggregate]]:
        """A ratio's own filter holds for both."""
        sides = [side for side in (ratio.type_params.numerator, ratio.type_params.denominator) if side]
        if len(sides) != 2:
            raise Refusal("it lacks a numerator or a denominator.")
        return [(side, self._of_input(side, ratio.conditions, 1)) for side in sides]

    def aggregate(self, metric: DbtMetric, conditions: tuple[str, ...] = (), depth: int = 0) -> Aggregate:
        conditions = (*conditions, *metric.conditions)
        if metric.type == "simple":
            return self._simple(metric, conditions)
        if metric.type == "derived":
            return self._derived(metric, conditions, depth)
        if metric.type == "ratio":
            raise Refusal("it is worked out from a ratio.")
        raise Refusal(f"Sayso has no {metric.type} metrics.")

    def _of_input(self, used: Input, conditions: tuple[str, ...], depth: int) -> Aggregate:
        if used.offset_window or used.offset_to_grain:
            raise Refusal(f"it takes {used.name} from another period.")
        if used.name not in self._metrics or depth > _DEEPEST:
            raise Refusal(f"it uses {used.name}, which does not come down to measures.")
        return self.aggregate(self._metrics[used.name], (*conditions, *used.conditions), depth)

    def _derived(self, metric: DbtMetric, conditions: tuple[str, ...], depth: int) -> Aggregate:
        inputs = metric.type_params.metrics
        parts = {(used.alias or used.name).lower(): self._of_input(used, conditions, depth + 1) for used in inputs}
        if len({(part.table, part.time) for part in parts.values()}) != 1:
            raise Refusal("its parts are of different tables, or go by different dates.")
        sql = translated(metric.type_params.expr, self._adapter, {name: part.sql for name, part in parts.items()})
        if len(sql) > _LONGEST:
            raise Refusal("written out, its SQL is too long.")
        return replace(next(iter(parts.values())), sql=sql)

    def _simple(self, metric: DbtMetric, conditions: tuple[str, ...]) -> Aggregate:
        parameters = metric.type_params
        how: Aggregation
        if (used := parameters.measure) and used.name in self._measures:
            model, how = self._measures[used.name]
            value, conditions, filler = how.expr or used.name, (*conditions, *used.conditions), used.fill_nulls_with
        elif (own := parameters.metric_aggregation_params) and own.semantic_model in self._models:
            model, how = self._models[own.semantic_model], own
            value, filler = own.expr or parameters.expr or metric.name, parameters.fill_nulls_with
        else:
            raise Refusal("its measure is not in the semantic manifest.")
        if model.relation not in self._tables:
            raise Refusal(f"no one table that you can see is {model.node_relation.alias}.")
        if how.non_additive_dimension:
            raise Refusal("it takes only the first or last rows of each period.")
        sql = _call(how).format(translated(value, self._adapter))
        tests = [self._condition(template, model) for template in dict.fromkeys(conditions)]
        if tests:
            sql += f" FILTER (WHERE {tests[0] if len(tests) == 1 else ' AND '.join(f'({test})' for test in tests)})"
        if filler is not None:
            sql = f"coalesce({sql}, {filler})"
        time = how.agg_time_dimension or model.defaults.agg_time_dimension
        return Aggregate(self._tables[model.relation].name, sql, self._time(time, model) if time else None)

    def _time(self, name: str, model: SemanticModel) -> str:
        dimension = next((each for each in model.dimensions if each.name == name), None)
        if not dimension or dimension.type_params.get("time_granularity", "day") not in _WITHIN_A_DAY:
            raise Refusal(f"its time, {name}, is not kept by the day.")
        return column_in(dimension.sql, self._adapter, or_its_day=True)

    def _condition(self, template: str, model: SemanticModel) -> str:
        standing_for: dict[str, str] = {}

        def stand_in(reference: re.Match[str]) -> str:
            name = f"dbt_reference_{len(standing_for)}"
            standing_for[name] = self._referred_to(reference, model)
            return f" {name} "

        sql = _REFERENCE.sub(stand_in, template)
        if "{{" in sql:
            raise Refusal("its filter refers to a metric, or to a time by other than the day.")
        return translated(sql, self._adapter, standing_for)

    def _referred_to(self, reference: re.Match[str], model: SemanticModel) -> str:
        *links, name = reference["path"].split("__")
        is_entity = reference["kind"] == "Entity"
        own = [[model.primary_entity], *([key.name] for key in model.keys), *([[]] * is_entity)]
        element = next(
            (each for each in (model.entities if is_entity else model.dimensions) if each.name == name), None
        )
        if links not in own or not element:
            raise Refusal(f"its filter uses {reference['path']}, which is not in its own table.")
        if element.type != "time":
            return translated(element.sql, self._adapter)
        grain = element.type_params.get("time_granularity", "day")
        if grain != "day" and not (reference["grain"] and grain in _WITHIN_A_DAY):
            raise Refusal(f"its filter goes by the {grain}.")
        return f'CAST("{column_in(element.sql, self._adapter, or_its_day=True)}" AS DATE)'


def _call(how: Aggregation) -> str:
    share = how.agg_params
    if share.use_approximate_percentile:
        raise Refusal("it is an estimate, which differs from one database to the next.")
    if how.agg in ("percentile", "median") and (share.use_discrete_percentile or how.agg == "percentile"):
        fraction = 0.5 if how.agg == "median" else share.percentile
        return f"quantile_{'disc' if share.use_discrete_percentile else 'cont'}({{}}, {fraction})"
    if how.agg not in _CALLS:
        raise Refusal(f"Sayso has no aggregation named {how.agg}.")
    return _CALLS[how.agg]
