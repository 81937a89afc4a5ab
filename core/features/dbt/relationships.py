"""The many-to-one relationships that a dbt project states, in tests, constraints and entities."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from core.features.dbt.artifacts import Manifest, Node
from core.features.dbt.matching import Relation
from core.features.dbt.semantic_manifest import SemanticManifest

_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")


@dataclass(frozen=True)
class Relationship:
    many: Relation
    reference: str
    """SQL, in the warehouse's dialect."""
    one: Relation | None
    key: str
    fault: str = ""

    def __str__(self) -> str:
        return f"{self.many[1]}.{self.reference} -> {self.one[1] if self.one else '?'}.{self.key}"


def relationships(manifest: Manifest, semantics: SemanticManifest) -> Iterator[Relationship]:
    tables = manifest.tables
    for node in manifest.nodes.values():
        if node.test_metadata and node.test_metadata.name == "relationships":
            yield from _tested(node, node.test_metadata.arguments, tables)
    for node in tables.values():
        stated = [(each.columns, each) for each in node.constraints]
        stated += [((column.name,), each) for column in node.columns.values() for each in column.constraints]
        for columns, each in stated:
            if each.type == "foreign_key":
                one = _named(each.to, list(tables.values()))
                fault = "it is not from one column to one column." * (len(columns) != 1 or len(each.to_columns) != 1)
                ends = ", ".join(columns), one.relation if one else None, ", ".join(each.to_columns)
                yield Relationship(node.relation, *ends, fault)
    keys = [(model, key) for model in semantics.semantic_models for key in model.keys]
    for model in semantics.semantic_models:
        for entity in model.entities:
            if entity.type in ("foreign", "unique"):
                yield from (
                    Relationship(model.relation, entity.sql, other.relation, key.sql)
                    for other, key in keys
                    if key.name == entity.name and other is not model and entity.type != key.type
                )


def _tested(test: Node, arguments: Mapping[str, object], tables: Mapping[str, Node]) -> Iterator[Relationship]:
    parents = [tables[id_] for id_ in test.depends_on.nodes if id_ in tables]
    one = _named(str(arguments.get("to", "")), parents)
    many = tables.get(test.attached_node) or _named(str(arguments.get("model", "")), parents)
    if many:
        column = test.column_name or str(arguments.get("column_name", ""))
        fault = "it holds for some rows only." * bool(test.config.where)
        yield Relationship(many.relation, column, one.relation if one else None, str(arguments.get("field", "")), fault)


def _named(target: str, nodes: Sequence[Node]) -> Node | None:
    """`target` calls ref() or source(), or is a compiled relation's name."""
    names = _QUOTED.findall(target)
    if "source(" in target:
        found = [node for node in nodes if [node.source_name, node.name] == names[:2]]
    elif "ref(" in target:
        found = [n for n in nodes if not n.source_name and names in ([n.name], [n.package_name, n.name])]
    else:
        found = [node for node in nodes if target and node.relation_name == target]
    return found[0] if len(found) == 1 else None
