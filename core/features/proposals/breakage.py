"""Whether the definitions still hold together after a change, hidden ones included."""

from collections.abc import Iterator

from core.data.catalog import Catalog
from core.errors import Refusal
from core.features.proposals.glossary import Definition, Description, Glossary, key_of
from core.semantic.checks import dimension_probe, metric_probe
from core.semantic.definitions import Dimension, Join, Metric
from core.semantic.joins import column_of, join_sql
from core.semantic.layer import Layer
from core.semantic.words import words_of
from core.workspace.export import whole_catalog
from core.workspace.view import View


def check_holds_together(old: Glossary, new: Glossary, view: View) -> None:
    """Refuses in words that name nothing hidden from `view`. What was broken already does not stand in the way."""
    catalog, changed = whole_catalog(view.workspace), new.without(old)
    _check_names(changed, old, new, view)
    was, will_be = (Layer(glossary.definitions, catalog, None) for glossary in (old, new))
    if not all(_stands_on(definition, catalog) for definition in changed.by_key.values()):
        raise Refusal("A table that it is built on is no longer there.")
    if any(_fails(definition, will_be) for definition in changed.by_key.values()):
        raise Refusal("It no longer fits the columns, joins or metrics that it is built on.")
    for metric in new.metrics:
        leans_on_others = metric.ratio or metric.time_table_id
        if leans_on_others and metric.name in was.metrics and _fails(metric, will_be) and not _fails(metric, was):
            if metric.name not in view.layer.metrics:
                raise Refusal("That would break a definition outside your access. Ask an admin to propose it.")
            raise Refusal(f"That would break the metric {metric.name}. Change or remove it in the same proposal.")


def tables_of(definition: Definition) -> tuple[str, ...]:
    match definition:
        case Metric():
            return tuple(filter(None, (definition.table_id, definition.time_table_id)))
        case Join():
            return definition.from_table_id, definition.to_table_id
    return (definition.table_id,)


def _check_names(changed: Glossary, old: Glossary, new: Glossary, view: View) -> None:
    """A new name must not take over what a word means today, even for people with other access."""
    added = {words_of(each.name): each for each in _named(changed) if key_of(each) not in old.by_key}
    for other in _named(new):
        for word in (other.name, *other.synonyms):
            if (clash := added.get(words_of(word))) and clash != other:
                if key_of(other) in changed.by_key or other.name in {*view.layer.metrics, *view.layer.dimensions}:
                    raise Refusal(f"“{word}” already means {other.name}. Change that, or choose another name.")
                raise name_not_free(clash.name)


def name_not_free(name: str) -> Refusal:
    return Refusal(f"The name {name} cannot be used. Choose another.")


def _named(glossary: Glossary) -> Iterator[Metric | Dimension]:
    yield from glossary.metrics
    yield from glossary.dimensions


def _stands_on(definition: Definition, catalog: Catalog) -> bool:
    return all(table_id in catalog.visible for table_id in tables_of(definition))


def _probe(definition: Definition, layer: Layer) -> None:
    match definition:
        case Metric():
            metric_probe(definition, layer)
        case Dimension():
            dimension_probe(definition, layer)
        case Join():
            join_sql(definition, layer)
        case Description(table_id, column) if column:
            column_of(layer.catalog.visible[table_id], column)


def _fails(definition: Definition, layer: Layer) -> bool:
    try:
        _probe(definition, layer)
    except Refusal:
        return True
    return False
