"""Shared definitions of all four kinds, as one collection that can be compared and patched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.workspace.rules import Rules


@dataclass(frozen=True)
class Description:
    table_id: str
    column: str
    """Empty for the table's own."""
    text: str


Definition = Metric | Dimension | Join | Description
Key = tuple[str, ...]
"""The same for each version of one definition."""


def key_of(definition: Definition) -> Key:
    match definition:
        case Join():
            join = definition
            return "join", join.from_table_id, join.from_column, join.to_table_id, join.to_column
        case Description():
            return "description", definition.table_id, definition.column
    return type(definition).__name__.lower(), definition.name.lower()


@dataclass(frozen=True)
class Glossary:
    metrics: tuple[Metric, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    joins: tuple[Join, ...] = ()
    descriptions: tuple[Description, ...] = ()

    @classmethod
    def of(cls, definitions: Iterable[Definition]) -> "Glossary":
        given = list(definitions)
        return cls(
            tuple(each for each in given if isinstance(each, Metric)),
            tuple(each for each in given if isinstance(each, Dimension)),
            tuple(each for each in given if isinstance(each, Join)),
            tuple(each for each in given if isinstance(each, Description)),
        )

    @classmethod
    def in_rules(cls, rules: Rules) -> "Glossary":
        described = (
            Description(table_id, column, text)
            for table_id, texts in rules.descriptions.items()
            for column, text in texts.items()
        )
        return cls(rules.definitions.metrics, rules.definitions.dimensions, rules.definitions.joins, tuple(described))

    @cached_property
    def by_key(self) -> dict[Key, Definition]:
        everything: tuple[Definition, ...] = (*self.metrics, *self.dimensions, *self.joins, *self.descriptions)
        return {key_of(each): each for each in everything}

    @property
    def definitions(self) -> Definitions:
        return Definitions(self.metrics, self.dimensions, self.joins)

    def put_in(self, rules: Rules) -> Rules:
        descriptions: dict[str, dict[str, str]] = {}
        for each in self.descriptions:
            descriptions.setdefault(each.table_id, {})[each.column] = each.text
        return rules.model_copy(update={"definitions": self.definitions, "descriptions": descriptions})

    def without(self, other: "Glossary") -> "Glossary":
        """Those that the other lacks, or has differently."""
        return Glossary.of(each for key, each in self.by_key.items() if other.by_key.get(key) != each)

    def patched(self, before: "Glossary", after: "Glossary") -> "Glossary":
        removed = before.by_key.keys() - after.by_key.keys()
        return Glossary.of(each for key, each in (self.by_key | after.by_key).items() if key not in removed)
