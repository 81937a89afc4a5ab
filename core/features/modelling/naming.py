"""Names that read naturally, and that mean nothing else yet."""

import re
from collections.abc import Iterable

from core.rendering.column_names import words
from core.semantic.definitions import Definitions, Dimension, Metric
from core.semantic.grains import GRAINS
from core.semantic.vocabulary import RESERVED
from core.semantic.words import plural, words_of

_LAYERS = {"dim", "fct", "fact", "stg", "tbl", "raw", "src", "int", "mart"}
_NAME = re.compile(r"[^\W\d_][\w -]{0,59}")
_SINGULARS = (
    (r"people$", "person"),
    (r"(series|news|species|ss|us|is)$", r"\1"),
    (r"(movie|cookie|warehouse|house|cause)s$", r"\1"),
    (r"(diagnos|analys|hypothes)es$", r"\1is"),
    (r"ies$", "y"),
    (r"(ss|us|x|ch|sh)es$", r"\1"),
    (r"s$", ""),
)


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def singular(word: str) -> str:
    return next((re.sub(ending, to, word) for ending, to in _SINGULARS if re.search(ending, word)), word) or word


def noun_of(table_name: str) -> tuple[str, ...]:
    """What one row is: of fct_order_lines, an order line."""
    found = words(table_name.rpartition(".")[2]) or ["row"]
    *first, last = found[1:] if len(found) > 1 and found[0] in _LAYERS else found
    return *first, singular(last)


def many(noun: tuple[str, ...]) -> tuple[str, ...]:
    """The plural. That of payments_received is in its first word already."""
    if noun[-1].endswith("sis"):
        return *noun[:-1], f"{noun[-1][:-2]}es"
    return noun if len(noun) > 1 and singular(noun[-2]) != noun[-2] and _is_participle(noun[-1]) else _plural(noun)


def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in ("made", "paid", "sent", "sold")


def _plural(noun: tuple[str, ...]) -> tuple[str, ...]:
    return *noun[:-1], plural(noun[-1])


def qualified(noun: tuple[str, ...], column: tuple[str, ...]) -> str:
    """A column's name with its table's before it, and no word twice."""
    return "_".join((*noun, *(word for word in column if word not in map(singular, noun))))


class Namebook:
    """Hands each name out once. Metrics, dimensions, their synonyms and the grammar's own words share one space."""

    def __init__(self, definitions: Definitions) -> None:
        named: list[Metric | Dimension] = [*definitions.metrics, *definitions.dimensions]
        in_use = (
            *GRAINS,
            *map(plural, GRAINS),
            *RESERVED,
            *(word for each in named for word in (each.name, *each.synonyms)),
        )
        self._taken = set(map(words_of, in_use))

    def take(self, *choices: str) -> str | None:
        """The first that is free."""
        for name in choices:
            if _NAME.fullmatch(name) and words_of(name) not in self._taken:
                self._taken.add(words_of(name))
                return name
        return None

    def take_all(self, synonyms: Iterable[str]) -> tuple[str, ...]:
        return tuple(word for word in synonyms if self.take(word))
