"""The definitions as one reader may use them."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, TypeVar

from core.data.catalog import Catalog, VisibleTable
from core.errors import Refusal
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.grains import GRAINS
from core.semantic.words import listed, words_of

if TYPE_CHECKING:
    from core.semantic.expressions import Expression
    from core.semantic.query import MetricQuery

Path = tuple[Join, ...]
Named = TypeVar("Named", Metric, Dimension)


class Layer:
    """Holds only what stands on visible tables, so that a hidden definition reads exactly as a missing one."""

    def __init__(self, definitions: Definitions, catalog: Catalog, currency: str | None) -> None:
        self.definitions = definitions
        """Hidden ones too. Never show these to the reader."""
        self.catalog = catalog
        self.currency = currency
        self._paths: dict[str, dict[str, list[Path]]] = {}
        defined = {metric.name: metric for metric in definitions.metrics}
        self.metrics: Mapping[str, Metric] = {n: m for n, m in defined.items() if self._usable(n, defined, ())}
        self.dimensions: Mapping[str, Dimension] = {d.name: d for d in definitions.dimensions if self._sees(d.table_id)}
        self.joins = tuple(j for j in dict.fromkeys(definitions.joins) if self._sees(j.from_table_id, j.to_table_id))

    def metric(self, name: str) -> Metric:
        """By its name or a synonym, in any letter case."""
        return _find(name, self.metrics, "metric")

    def dimension(self, name: str) -> Dimension:
        return _find(name, self.dimensions, "dimension")

    def resolve(self, query: "MetricQuery") -> "MetricQuery":
        """The same query, with each name given once and spelled as it is defined."""
        metrics = dict.fromkeys(self.metric(name).name for name in query.metrics)
        by = dict.fromkeys(GRAINS.get(name.strip().lower()) or self.dimension(name).name for name in query.by)
        filters = (f.model_copy(update={"dimension": self.dimension(f.dimension).name}) for f in query.filters)
        return query.model_copy(update={"metrics": tuple(metrics), "by": tuple(by), "filters": tuple(filters)})

    def aggregates(self, metric: Metric) -> tuple[Metric, ...]:
        """The metric itself or, of a ratio, the aggregates that it comes down to."""
        if not metric.ratio:
            return (metric,)
        return tuple(dict.fromkeys(part for name in metric.ratio for part in self.aggregates(self.metrics[name])))

    def dimensions_for(self, metric: str) -> tuple[Dimension, ...]:
        """Those that the metric can be split and filtered by."""
        tables = {self.table(part).table.id for part in self.aggregates(self.metric(metric))}
        return tuple(d for d in self.dimensions.values() if all(len(self.paths(t, d.table_id)) == 1 for t in tables))

    def table(self, definition: Metric | Dimension) -> VisibleTable:
        assert definition.table_id, "a ratio has no table"
        return self.catalog.visible[definition.table_id]

    def expression(self, definition: Metric | Dimension) -> "Expression":
        from core.semantic.expressions import parse_expression  # sqlglot is slow to import

        visible = self.table(definition)
        return parse_expression(definition.sql or "", definition.name, visible.name, visible.table.columns)

    def paths(self, start: str, goal: str) -> list[Path]:
        """The shortest chains of many-to-one joins from one table to another: none, the one, or two of several.

        They are chosen among all joins, since a way round a hidden table would give the same words another meaning.
        """
        if start not in self._paths:
            self._paths[start] = _shortest_paths(start, dict.fromkeys(self.definitions.joins))
        paths = self._paths[start].get(goal, [])
        return paths if all(self._sees(join.to_table_id) for path in paths for join in path) else []

    def _sees(self, *table_ids: str | None) -> bool:
        return all(table_id in self.catalog.visible for table_id in table_ids)

    def _usable(self, name: str, defined: Mapping[str, Metric], within: tuple[str, ...]) -> bool:
        if name not in defined or name in within:
            return False
        metric = defined[name]
        if metric.ratio:
            return all(self._usable(part, defined, (*within, name)) for part in metric.ratio)
        return self._sees(metric.table_id, metric.time_table_id or metric.table_id)


def _shortest_paths(start: str, joins: Collection[Join]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    reached: dict[str, list[Path]] = {start: [()]}
    while reached:
        found |= reached
        last, reached = reached, {}
        for join in joins:
            if join.from_table_id in last and join.to_table_id not in found:
                longer = [(*path, join) for path in last[join.from_table_id]]
                reached[join.to_table_id] = [*reached.get(join.to_table_id, ()), *longer][:2]
    return found


def _find(name: str, named: Mapping[str, Named], noun: str) -> Named:
    if name in named:
        return named[name]
    words = words_of(name)
    found = [item for item in named.values() if words_of(item.name) == words]
    found = found or [item for item in named.values() if words in map(words_of, item.synonyms)]
    if len(found) == 1:
        return found[0]
    near = [item.name for item in found] or get_close_matches(name, named, n=8, cutoff=0)
    raise Refusal(f"There is no {noun} named {name}." + (f" Try {listed(near, 'or')}." if near else ""))
