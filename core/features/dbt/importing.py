"""From dbt's manifests to a draft. Each definition is tried alone, so that one bad one costs only itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from core.data.catalog import VisibleTable
from core.data.engine import Engine
from core.errors import Refusal
from core.features.dbt.artifacts import Manifest
from core.features.dbt.dialects import column_in, translated
from core.features.dbt.matching import match_tables
from core.features.dbt.metrics import Aggregate, MetricTranslator
from core.features.dbt.relationships import relationships
from core.features.dbt.semantic_manifest import DbtMetric, SemanticManifest
from core.features.modelling.dictionary import LONGEST_DESCRIPTION
from core.features.modelling.joins import settle
from core.features.modelling.naming import Namebook, noun_of
from core.features.proposals.draft import DimensionChange, Draft
from core.rendering.formats import one_line
from core.semantic.definitions import Definitions, Join
from core.semantic.words import words_of
from core.workspace.bind_definitions import bind_definitions
from core.workspace.export import join_entry
from core.workspace.file import Document, MetricEntry
from core.workspace.view import View


class Import:
    def __init__(
        self,
        manifest: Manifest,
        semantics: SemanticManifest,
        tables: Sequence[VisibleTable],
        view: View,
        engine: Engine,
    ) -> None:
        self._manifest = manifest
        self._semantics = semantics
        self._view = view
        self._engine = engine
        self._catalog = view.catalog.without_private()
        self._adapter = manifest.metadata.adapter_type
        self._names = Namebook(view.layer.definitions)
        relations = {*(n.relation for n in manifest.tables.values()), *(m.relation for m in semantics.semantic_models)}
        self.tables = match_tables(relations, tables)
        self.omissions: list[str] = []

    async def draft(self) -> Draft:
        metrics, dimensions, joins = await self._metrics(), await self._dimensions(), await self._joins()
        return Draft(metrics=metrics, dimensions=dimensions, joins=joins, descriptions=self._descriptions())

    @contextmanager
    def _trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.omissions.append(f"{what}: {refusal}")

    async def _bound(self, alone: Document) -> Definitions:
        return await bind_definitions(alone, Definitions(), self._catalog, self._engine)

    async def _metrics(self) -> dict[str, MetricEntry]:
        translator = MetricTranslator(self._semantics, self.tables, self._adapter)
        entries: dict[str, MetricEntry] = {}
        named: dict[Aggregate, str] = {}
        free = {m.name for m in self._semantics.metrics if self._claim(m.name)}
        for metric in sorted(self._semantics.metrics, key=lambda each: each.type == "ratio"):
            with self._trying(f"Metric {metric.name}"):
                if metric.name not in free:
                    raise Refusal("its name cannot be used here.")
                if metric.type != "ratio":
                    aggregate = translator.aggregate(metric)
                    entries[metric.name] = self._worded(await self._entry(metric.name, aggregate), metric)
                    named.setdefault(aggregate, metric.name)
                    continue
                sides, parts = [], {}
                for (_, aggregate), role in zip(translator.sides(metric), ("numerator", "denominator"), strict=True):
                    sides.append(name := named.get(aggregate, f"{metric.name}_{role}"))
                    if aggregate not in named:
                        if name in free or not self._claim(name):
                            raise Refusal(f"the name {name}, for its {role}, cannot be used here.")
                        parts[name] = await self._entry(name, aggregate)
                entries |= parts | {metric.name: self._worded(MetricEntry(ratio=(sides[0], sides[1])), metric)}
        return entries

    def _claim(self, name: str) -> bool:
        """A metric that is there already is brought up to date, and the card shows how."""
        return words_of(name) in map(words_of, self._view.layer.metrics) or bool(self._names.take(name))

    async def _entry(self, name: str, aggregate: Aggregate) -> MetricEntry:
        entry = MetricEntry(table=aggregate.table, sql=aggregate.sql, time=aggregate.time)
        await self._bound(Document.model_construct(metrics={name: entry}))
        return entry

    def _worded(self, entry: MetricEntry, metric: DbtMetric) -> MetricEntry:
        """Fields that dbt is silent on stay unset, so that what a builder gave them is kept."""
        is_new = words_of(metric.name) not in map(words_of, self._view.layer.metrics)
        synonyms = self._names.take_all([metric.label.lower()]) if is_new else ()
        wording = {"description": _text(metric.description), "synonyms": synonyms}
        return entry.model_copy(update={field: value for field, value in wording.items() if value})

    async def _dimensions(self) -> dict[str, DimensionChange]:
        entries: dict[str, DimensionChange] = {}
        for model in (model for model in self._semantics.semantic_models if model.relation in self.tables):
            visible = self.tables[model.relation]
            own = {d.name for d in self._view.layer.dimensions.values() if d.table_id == visible.table.id}
            dates = {model.defaults.agg_time_dimension, *(measure.agg_time_dimension for measure in model.measures)}
            for dimension in (each for each in model.dimensions if each.name not in dates):
                with self._trying(f"Dimension {model.name}.{dimension.name}"):
                    if dimension.type != "categorical":
                        raise Refusal("Sayso splits by time only on a metric's own date.")
                    choices = (dimension.name, "_".join((*noun_of(model.name), dimension.name)))
                    known = (name for name in choices if name in own and name not in entries)
                    if not (name := next(known, None) or self._names.take(*choices)):
                        raise Refusal("its name cannot be used here.")
                    entry = DimensionChange(table=visible.name, sql=translated(dimension.sql, self._adapter))
                    await self._bound(Document.model_construct(dimensions={name: entry}))
                    text = _text(dimension.description)
                    entries[name] = entry.model_copy(update={"description": text}) if text else entry
        return entries

    async def _joins(self) -> tuple[str, ...]:
        found: list[Join] = []
        for each in dict.fromkeys(relationships(self._manifest, self._semantics)):
            if each.many in self.tables:
                with self._trying(f"Relationship {each}"):
                    if each.fault or each.one is None or each.one not in self.tables:
                        raise Refusal(each.fault or "it leads to no one table that you can see.")
                    if each.one == each.many:
                        raise Refusal("Sayso does not join a table to itself.")
                    ends = ((each.many, each.reference), (each.one, each.key))
                    text = " -> ".join(f"{self.tables[at].name}.{column_in(sql, self._adapter)}" for at, sql in ends)
                    found += (await self._bound(Document.model_construct(joins=(text,)))).joins
        kept, left_out = settle(found, self._view)
        names = {visible.table.id: visible.name for visible in self.tables.values()}
        self.omissions += [f"Relationship {join_entry(join, names)}: {why}." for join, why in left_out.items()]
        return tuple(join_entry(join, names) for join in kept)

    def _descriptions(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for node in self._manifest.tables.values():
            if not (visible := self.tables.get(node.relation)):
                if node.resource_type == "model":
                    self.omissions.append(f"Model {node.name}: no one table that you can see is {node.relation[1]}.")
                continue
            texts[visible.name] = _text(node.description) or texts.get(visible.name, "")
            for described in (each for each in node.columns.values() if each.description.strip()):
                if column := visible.table.column(described.name.strip('"`')):
                    texts[f"{visible.name}.{column.name}"] = _text(described.description)
                else:
                    self.omissions.append(f"Description of {visible.name}.{described.name}: there is no such column.")
        return {place: text for place, text in texts.items() if text}


def _text(description: str) -> str:
    return one_line(description, LONGEST_DESCRIPTION)
