"""What someone proposes, in the words of the workspace file, and the definitions that it comes to."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from pydantic import Field

from core.data.engine import Engine
from core.errors import Refusal
from core.features.proposals.glossary import Definition, Description, Glossary, key_of
from core.semantic.definitions import Definitions
from core.semantic.layer import Layer
from core.semantic.words import words_of
from core.workspace.bind_definitions import bind_definitions, bind_described, bind_descriptions, bind_join
from core.workspace.export import dimension_entry, metric_entry
from core.workspace.file import DimensionEntry, Document, MetricEntry, Name, Names, at
from core.workspace.rules import Rules, Strict
from core.workspace.view import View

Entry = TypeVar("Entry", MetricEntry, DimensionEntry)


class DimensionChange(DimensionEntry):
    table: str = ""
    sql: str = ""


class Removals(Strict):
    metrics: Names = ()
    dimensions: Names = ()
    joins: Names = ()
    descriptions: Names = ()


class Draft(Strict):
    """Where a metric or a dimension exists already, the fields that are left out stay as they are."""

    metrics: dict[Name, MetricEntry] = {}
    dimensions: dict[Name, DimensionChange] = {}
    joins: Names = ()
    descriptions: dict[str, str] = {}
    remove: Removals = Field(default_factory=Removals)
    why: str = Field("", max_length=500)


async def bind_draft(draft: Draft, view: View, engine: Engine) -> tuple[Glossary, Glossary]:
    """The definitions that it touches, before and after. What is hidden from the proposer reads as missing."""
    layer, rules = view.layer, view.workspace.rules
    # Hidden joins stay, as they decide which way leads from one table to another.
    known = Definitions(tuple(layer.metrics.values()), tuple(layer.dimensions.values()), rules.definitions.joins)
    old = Glossary.in_rules(Rules(definitions=known, descriptions=rules.descriptions))
    kept = old.patched(Glossary.of(_removed(draft.remove, old, layer)), Glossary()).put_in(rules)
    document = _completed(draft, layer)
    definitions = await bind_definitions(document, kept.definitions, view.catalog.without_private(), engine)
    descriptions = bind_descriptions(document, kept.descriptions, view.catalog.without_private())
    new = Glossary.in_rules(Rules(definitions=definitions, descriptions=descriptions))
    return old.without(new), new.without(old)


def _removed(removals: Removals, old: Glossary, layer: Layer) -> Iterator[Definition]:
    with at("remove", "metrics"):
        yield from map(layer.metric, removals.metrics)
    with at("remove", "dimensions"):
        yield from map(layer.dimension, removals.dimensions)
    with at("remove", "joins"):
        for text in removals.joins:
            yield _existing(bind_join(text, layer.catalog), old, f"join {text}")
    with at("remove", "descriptions"):
        for name in removals.descriptions:
            table, column = bind_described(name, layer.catalog)
            yield _existing(Description(table.id, column, ""), old, f"description of {name}")


def _existing(like: Definition, old: Glossary, what: str) -> Definition:
    if key_of(like) not in old.by_key:
        raise Refusal(f"There is no {what}.")
    return old.by_key[key_of(like)]


def _completed(draft: Draft, layer: Layer) -> Document:
    names = {table_id: visible.name for table_id, visible in layer.catalog.visible.items()}
    metrics = {name: metric_entry(metric, names) for name, metric in layer.metrics.items()}
    dimensions = {name: dimension_entry(dimension, names) for name, dimension in layer.dimensions.items()}
    document = Document.model_construct(
        metrics=dict(_merged(draft.metrics.items(), metrics)),
        dimensions=dict(_merged(draft.dimensions.items(), dimensions)),
        joins=draft.joins,
        descriptions=draft.descriptions,
    )
    for name, entry in document.dimensions.items():
        with at("dimensions", name):
            if not (entry.table and entry.sql):
                raise Refusal("A new dimension needs a `table` and `sql`.")
    return document


def _merged(given: Iterable[tuple[str, Entry]], existing: Mapping[str, Entry]) -> Iterator[tuple[str, Entry]]:
    """An existing name keeps its spelling, which ratios and saved queries go by."""
    spelled = {words_of(name): name for name in existing}
    for name, entry in given:
        if not (old := spelled.get(words_of(name))):
            yield name, entry
            continue
        fields = entry.model_dump(exclude_unset=True)
        displaced = ("table", "sql", "time") if fields.get("ratio") else ("ratio",) if fields.get("sql") else ()
        yield old, existing[old].model_copy(update=dict.fromkeys(displaced) | fields)
