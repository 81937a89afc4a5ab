"""Joins: suggested by names and types, and believed only when the data bears them out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.data.table import quote_name
from core.features.modelling.naming import singular, vocabulary
from core.features.modelling.survey import Field, Surveyed, Surveyor
from core.rendering.column_names import names_a_code
from core.semantic.definitions import Definitions, Join
from core.semantic.layer import Layer
from core.workspace.export import whole_catalog
from core.workspace.view import View

_LEAST_MATCHED = 0.9
_KEY_WORDS = vocabulary("id key code pk sk no number uuid")
_ROLES = vocabulary("rep manager agent owner assignee salesperson")
_STAFF = vocabulary("employee staff")


@dataclass(frozen=True)
class Candidate:
    many: Surveyed
    reference: Field
    one: Surveyed
    key: Field
    strength: int
    """3: the column is named after the table. 2: both columns have one name. 1: it names a role, as ship_to_city."""

    @property
    def join(self) -> Join:
        return Join(self.many.id, self.reference.name, self.one.id, self.key.name)


def candidates(tables: Sequence[Surveyed]) -> Iterator[list[Candidate]]:
    """For each column that may refer to another table, its likeliest keys. Values alone never suggest a join."""
    keys = [(table, key) for table in tables for key in table.keys if _claim(table, key) and not key.has_addresses]
    for many in tables:
        for reference in many.fields:
            own = _claim(many, reference) if reference in many.keys else 0
            found = [
                Candidate(many, reference, one, key, strength)
                for one, key in keys
                if one is not many and key.column.kind == reference.column.kind
                if (strength := _strength(reference, one, key)) and own < _claim(one, key)
            ]
            if found:
                best = max(map(_rank, found))
                yield [each for each in found if _rank(each) == best]


async def find_joins(tables: Sequence[Surveyed], chosen: set[str], surveyor: Surveyor) -> tuple[list[Join], list[str]]:
    """Those that touch a chosen table, and a note on each that the data speaks against."""
    held: list[Candidate] = []
    notes = []
    for rivals in candidates(tables):
        if not any({each.many.id, each.one.id} & chosen for each in rivals):
            continue
        faults = [await _fault(each, surveyor) for each in rivals]
        sound = [each for each, fault in zip(rivals, faults, strict=True) if not fault]
        column = f"{rivals[0].many.name}.{rivals[0].reference.name}"
        if len(sound) == 1:
            held += sound
        elif sound:
            notes.append(f"{column}: it fits {' and '.join(each.one.name for each in sound)} alike.")
        elif rivals[0].strength > 1 and _claim(rivals[0].one, rivals[0].key) > 1:
            notes.append(f"{column} -> {rivals[0].one.name}.{rivals[0].key.name}: {faults[0]}.")
    strongest: dict[tuple[str, str], int] = {}
    for each in held:
        strongest[each.many.id, each.one.id] = max(each.strength, strongest.get((each.many.id, each.one.id), 0))
    return [each.join for each in held if each.strength == strongest[each.many.id, each.one.id]], notes


def settle(joins: Sequence[Join], view: View) -> tuple[list[Join], dict[Join, str]]:
    """The new joins that leave every answer as it is, and why each of the others is left out."""
    existing, catalog = view.layer.definitions, whole_catalog(view.workspace)
    new = [join for join in dict.fromkeys(joins) if join not in existing.joins]
    ways = Counter((join.from_table_id, join.to_table_id) for join in (*existing.joins, *new))
    starts = {metric.table_id for metric in existing.metrics if metric.table_id}
    goals = {d.table_id for d in existing.dimensions} | {m.time_table_id for m in existing.metrics if m.time_table_id}
    was = Layer(existing, catalog, None)
    in_use = {(start, goal): paths for start in starts for goal in goals if len(paths := was.paths(start, goal)) == 1}
    kept: list[Join] = []
    left_out = {}
    for join in new:
        will_be = Layer(Definitions(joins=(*existing.joins, *kept, join)), catalog, None)
        if ways[join.from_table_id, join.to_table_id] > 1:
            left_out[join] = "it is one of several ways between these tables, and a question could mean any"
        elif any(will_be.paths(*ends) != paths for ends, paths in in_use.items()):
            left_out[join] = "it would change how an existing metric is split"
        else:
            kept.append(join)
    return kept, left_out


def _rank(each: Candidate) -> tuple[int, int, bool]:
    same_source = each.many.visible.table.source == each.one.visible.table.source
    return each.strength, _claim(each.one, each.key), same_source


def _stem(field: Field) -> str:
    """What a key is of: CustomerId, customer_key and customerid all give "customer"."""
    if field.words and field.words[-1] in _KEY_WORDS:
        return "".join(field.words[:-1])
    whole = "".join(field.words)
    return whole.removesuffix("id") if _is_key_like(field) else whole


def _is_key_like(field: Field) -> bool:
    return names_a_code(field.name) or field.words == ("aid",) or field.mentions(_KEY_WORDS)


def _claim(table: Surveyed, key: Field) -> int:
    """How surely a unique column is its table's own key. In a small table, any column may be unique by chance."""
    stem, noun = _stem(key), "".join(table.noun)
    if singular(stem) == noun or (not stem and key.words):
        return 5
    if _is_key_like(key) and stem == table.noun[-1]:
        return 4
    if _is_key_like(key) and (noun.startswith(stem) or stem == "".join(word[0] for word in table.noun)):
        return 3 if len(table.noun) == 1 else 2
    return int(key is table.fields[0] and (key.is_text or _is_key_like(key)) and key.words not in (("name",), ()))


def _strength(reference: Field, one: Surveyed, key: Field) -> int:
    stem, noun, is_own = _stem(reference), "".join(one.noun), _claim(one, key) >= 4
    if is_own and singular(stem) == noun:
        return 3
    if stem and "".join(reference.words) == "".join(key.words):
        return 2
    told = reference.words[:-1] if _KEY_WORDS.intersection(reference.words[-1:]) else reference.words
    if not (is_own and told and (_is_key_like(reference) or reference.is_text)):
        return 0
    is_a_role = told[-1] in _ROLES and one.noun[-1] in _STAFF
    return int(is_a_role or told[-len(one.noun) :] == one.noun)


async def _fault(candidate: Candidate, surveyor: Surveyor) -> str:
    reference, key = quote_name(candidate.reference.name), quote_name(candidate.key.name)
    keys = f"SELECT {key} AS value, count(*) AS times FROM {candidate.one.visible.sql_name} GROUP BY 1"
    filled, matched, most = await surveyor.row(
        f"SELECT count(many.{reference}), count(keys.value), "
        f"(SELECT max(times) FROM ({keys}) AS counted WHERE value IS NOT NULL) "
        f"FROM {candidate.many.visible.sql_name} AS many LEFT JOIN ({keys}) AS keys ON many.{reference} = keys.value"
    )
    if most != 1:
        return "its keys repeat"
    share = int(matched or 0) / int(filled or 1)
    return "" if share >= _LEAST_MATCHED else f"only {share:.0%} of its values match"
