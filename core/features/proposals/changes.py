"""Puts each definition, before and after, into words."""

from collections.abc import Iterator, Mapping, Sequence

from core.access.policy import Read
from core.errors import Refusal
from core.features.proposals.breakage import tables_of
from core.features.proposals.glossary import Definition, Description, Glossary
from core.features.proposals.redefinition import Change
from core.rendering.formats import counted, listed, one_line
from core.semantic.definitions import Dimension, Join, Metric
from core.semantic.layer import Layer
from core.workspace.export import dimension_entry, join_entry, metric_entry

_MOST_NAMED = {"join": 12, "description": 6}


def changes_of(before: Glossary, after: Glossary, was: Layer, will_be: Layer) -> tuple[Change, ...]:
    names = {table_id: visible.name for table_id, visible in was.catalog.visible.items()}
    changes = []
    for key, definition in (before.by_key | after.by_key).items():
        old, new = before.by_key.get(key), after.by_key.get(key)
        kind, name = _title(definition, names)
        tables = [] if isinstance(definition, Metric | Dimension) else [names[id_] for id_ in tables_of(definition)]
        changes.append(
            Change(
                kind,
                name,
                verb="change" if old and new else "add" if new else "remove",
                lines=tuple(_compared(_fields(old, names), _fields(new, names))),
                subjects=(name, *tables),
                footprint=frozenset((*_named_by(old, was), *_named_by(new, will_be))),
            )
        )
    return tuple(changes)


def as_text(changes: Sequence[Change]) -> str:
    return "\n\n".join("\n".join((change.label, *change.lines)) for change in changes)


def overview(changes: Sequence[Change]) -> str:
    names: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        names.setdefault((change.verb, change.kind.removesuffix(" of")), []).append(one_line(change.name, 80))
    return "\n\n".join(
        f"{verb} {counted(len(each), kind)}: {listed(each, _MOST_NAMED.get(kind, 40))}"
        for (verb, kind), each in names.items()
    )


def _title(definition: Definition, names: dict[str, str]) -> tuple[str, str]:
    match definition:
        case Join():
            return "join", join_entry(definition, names)
        case Description(table_id, column):
            return "description of", f"{names[table_id]}.{column}" if column else names[table_id]
    return type(definition).__name__.lower(), definition.name


def _fields(definition: Definition | None, names: dict[str, str]) -> dict[str, object]:
    match definition:
        case Metric():
            return metric_entry(definition, names).model_dump(exclude_defaults=True)
        case Dimension():
            return dimension_entry(definition, names).model_dump(exclude_defaults=True)
        case Join():
            many, one = join_entry(definition, names).split(" -> ", 1)
            return {"many": many, "one": one}
        case Description():
            return {"text": definition.text}
    return {}


def _compared(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    """Every line bears its sign, so that text with line breaks cannot pass for another field."""
    for field in {**old, **new}:
        sides = ((" ", old),) if old.get(field) == new.get(field) else (("-", old), ("+", new))
        for sign, value in ((sign, side[field]) for sign, side in sides if field in side):
            first, *rest = f"{field}: {', '.join(value) if isinstance(value, tuple) else value}".splitlines()
            yield f"{sign} {first}"
            yield from (f"{sign}   {line}" for line in rest)


def _named_by(definition: Definition | None, layer: Layer) -> Iterator[Read]:
    match definition:
        case Metric(ratio=tuple()):
            for part in layer.aggregates(definition):
                yield from _named_by(part, layer)
        case Metric() | Dimension():
            yield Read.naming(layer.table(definition).table.id, _columns(definition, layer))
            if isinstance(definition, Metric) and definition.time:
                yield Read.naming(tables_of(definition)[-1], [definition.time])
        case Join():
            yield Read.naming(definition.from_table_id, [definition.from_column])
            yield Read.naming(definition.to_table_id, [definition.to_column])
        case Description(table_id, column):
            yield Read.naming(table_id, [column] if column else [])


def _columns(definition: Metric | Dimension, layer: Layer) -> frozenset[str]:
    try:
        return layer.expression(definition).columns
    except Refusal:  # its table has lost a column, which is what a proposal may be mending
        return frozenset()
