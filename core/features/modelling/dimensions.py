"""What a table's rows can be grouped by: its categories, and the names in a lookup table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.data.table import quote_name
from core.features.modelling.naming import many, qualified, vocabulary
from core.features.modelling.survey import Field, Surveyed
from core.rendering.column_names import names_a_code
from core.semantic.definitions import Join

_MOST_CATEGORIES, _LONGEST_CATEGORY = 100, 40
_NEVER = vocabulary(
    "email mail address street phone mobile fax zip zipcode postal postcode url homepage website ip password token "
    "secret hash ssn iban description desc note notes comment comments abstract text firstname lastname surname "
    "date time dt ts birth dob"
)
_CATEGORIES = vocabulary(
    "country state province region city county continent status type category segment channel department brand "
    "gender tier plan method color colour currency specialty manufacturer make model"
)
_FILLERS = vocabulary("addr address loc name")
_VAGUE = vocabulary("name title type kind code class group label value level unit")


@dataclass(frozen=True)
class Grouping:
    names: tuple[str, ...]
    """Best first."""
    sql: str
    description: str


def sql_of(field: Field) -> str:
    return quote_name(field.name)


def groupings(table: Surveyed, joins: Sequence[Join]) -> Iterator[Grouping]:
    noun, said = "_".join(table.noun), " ".join(table.noun)
    references = {join.from_column for join in joins if join.from_table_id == table.id}
    keys = {join.to_column for join in joins if join.to_table_id == table.id}
    texts = [f for f in table.fields if f.is_text and f.name not in references and not f.has_addresses]
    person = [f for part in ("firstname", "lastname") for f in texts if "".join(f.words) == part]
    label = _label(table, [f for f in texts if f not in person], keys) if keys and len(person) < 2 else None
    alike = f" {' '.join(many(table.noun)).capitalize()} that share a name count as one."
    if label:
        own = ("_".join(label.words),) if label.name in keys and label.words[0] not in _VAGUE else ()
        names = (*(name.removesuffix("_name") for name in own), noun, f"{noun}_name")
        yield Grouping(names, sql_of(label), f"The {said}, by name.{alike * (label.distinct < label.filled)}")
    elif keys and len(person) == 2:
        sql = f"concat_ws(' ', {', '.join(map(sql_of, person))})"
        yield Grouping((noun, f"{noun}_name"), sql, f"The {said}, by name.{alike}")
    for field in table.fields:
        is_flag = field.column.kind == "boolean"
        if field.words and (is_flag or (field in texts and field not in (label, *person) and _is_category(field))):
            told = tuple(word for word in field.words if word not in _FILLERS) or field.words
            name, in_full = "_".join(told), qualified(table.noun, told)
            names = (in_full,) if name in _VAGUE else (name, in_full)
            yield Grouping(names, sql_of(field), f"From {table.name}.{field.name}.")


def _label(table: Surveyed, texts: Sequence[Field], keys: set[str]) -> Field | None:
    noun = "".join(table.noun)

    def names_the_row(field: Field) -> bool:
        stem, last = "".join(field.words[:-1]), field.words[-1]
        is_a_name = last in ("name", "title", "label") and (noun.startswith(stem) or stem in ("full", "display"))
        return is_a_name or "".join(field.words) in (noun, f"{noun}name") or field.name in keys

    fitting = (f for f in texts if f.words and not f.mentions(_NEVER) and not names_a_code(f.name) and names_the_row(f))
    return next((field for field in fitting if field.distinct >= 0.7 * field.filled), None)


def _is_category(field: Field) -> bool:
    is_coded = names_a_code(field.name) and not (field.words[-1] == "code" and field.mentions(_CATEGORIES))
    is_known = field.words[-1] in _CATEGORIES
    if is_coded or field.size > _LONGEST_CATEGORY or (field.mentions(_NEVER) and not is_known):
        return False
    return is_known or 1 < field.distinct <= min(_MOST_CATEGORIES, field.filled / 2)
