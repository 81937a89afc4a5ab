"""Which of Sayso's tables each of dbt's relations is."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from core.data.catalog import VisibleTable

Relation = tuple[str, str]
"""A schema and an alias, in lower case."""

_DEFAULT_SCHEMAS = ("main", "public", "dbo")


def match_tables(relations: Collection[Relation], tables: Sequence[VisibleTable]) -> dict[Relation, VisibleTable]:
    """A relation that could be either of two tables is matched to neither."""
    named: dict[str, list[VisibleTable]] = {}
    for visible in tables:
        named.setdefault(visible.table.name.lower(), []).append(visible)
    schemas_with = Counter(alias for _, alias in set(relations))
    prefixes = {(visible.table.source, prefix) for visible in tables for prefix in _prefixes(visible.table.name)}
    matched = {}
    for schema, alias in relations:
        # Where a source puts this schema before its tables' names, a bare name is another schema's table.
        is_usual = schema in _DEFAULT_SCHEMAS
        bare = [each for each in named.get(alias, []) if is_usual or (each.table.source, schema) not in prefixes]
        found = (
            named.get(f"{schema}_{alias}")
            or [visible for visible in bare if visible.table.source.lower() == schema]
            or (bare if schemas_with[alias] == 1 or is_usual else [])
        )
        if len(found) == 1:
            matched[schema, alias] = found[0]
    claims = Counter(visible.table.id for visible in matched.values())
    return {relation: visible for relation, visible in matched.items() if claims[visible.table.id] == 1}


def by_alias_alone(matched: Mapping[Relation, VisibleTable]) -> list[str]:
    """The matches that nothing but the alias speaks for, which a builder should look at."""
    return sorted(
        f"{schema}.{alias} as {visible.table.full_name}"
        for (schema, alias), visible in matched.items()
        if visible.table.name.lower() == alias and schema not in (*_DEFAULT_SCHEMAS, visible.table.source.lower())
    )


def _prefixes(name: str) -> list[str]:
    return [name[:at].lower() for at, letter in enumerate(name) if letter == "_"]
