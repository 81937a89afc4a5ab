"""Finds the tables and definitions that some words are about, among those that a person can see."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from core.semantic.definitions import Dimension, Metric
from core.semantic.layer import Layer

Defined = TypeVar("Defined", bound=Metric | Dimension)

_NAME, _DEFINITION, _COLUMN, _DESCRIPTION = 3.0, 3.0, 1.0, 0.5
"""What a word counts for, by where it is found."""
_FROM_NEIGHBOUR, _FROM_SOURCE = 0.25, 1.0
_SEEDS = 20
_MOST_SHARING_A_KEY = 12
"""A key that more tables have, such as `tenant_id`, says nothing about which belong together."""
_KEY = re.compile(r"(.+?)[_ ]?(?:id|key|code)", re.IGNORECASE)
_SHORTEST_PART = 3
_FILLERS = """a all an and any are as at be been by did do does each for from give has have how i in is it its many me
much of on or our per return show than that the their them there these they this to us was we were what when where
which who with"""


def words_of(text: str) -> set[str]:
    """Splits snake_case and CamelCase too, and drops a plural's ending."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {re.sub(r"(?<=\w\w)(ies|y|es|e|s)$", "", word) for word in re.findall(r"[^\W_]+", spaced)}


@lru_cache(maxsize=1 << 15)
def _known_words(name: str) -> frozenset[str]:
    """Each change to the workspace needs new indexes, of much the same names."""
    return frozenset(words_of(name))


def telling_words(text: str) -> set[str]:
    return words_of(text) - words_of(_FILLERS)


def rank_definitions(definitions: Iterable[Defined], text: str) -> list[Defined]:
    """Those that match at all: by name first, then by synonym, then by description."""
    wanted = words_of(text)

    def score(definition: Defined) -> int:
        found = [words_of(part) for part in (definition.name, " ".join(definition.synonyms), definition.description)]
        is_exact = bool(wanted) and found[0] == wanted
        return 5 * is_exact + sum(weight * len(wanted & words) for weight, words in zip((5, 2, 1), found, strict=True))

    scored = [(score(definition), definition) for definition in definitions]
    return [definition for points, definition in sorted(scored, key=lambda pair: -pair[0]) if points]


class TableIndex:
    """Holds only visible tables, so a hidden one has no bearing on any order."""

    def __init__(self, layer: Layer, descriptions: Mapping[str, Mapping[str, str]]) -> None:
        self._visible = layer.catalog.visible
        tables = [visible.table for visible in self._visible.values()]
        names = {name for table in tables for name in (table.name, *(column.name for column in table.columns))}
        self._vocabulary = {word for name in names for word in _known_words(name)}
        self._weights: dict[str, dict[str, float]] = defaultdict(dict)
        self._found_by: dict[str, list[dict[str, float]]] = {}
        """For each word, the weights of itself and of its parts."""
        self._sources: dict[str, list[str]] = defaultdict(list)
        for table in tables:
            self._sources[table.source].append(table.id)
            self._add(table.id, " ".join(descriptions.get(table.id, {}).values()), _DESCRIPTION)
            self._add(table.id, descriptions.get(table.id, {}).get("", ""), _COLUMN)
            for name in (table.source, *(column.name for column in table.columns)):
                self._add(table.id, name, _COLUMN)
            self._add(table.id, table.name, _COLUMN + (_NAME - _COLUMN) / max(len(_known_words(table.name)), 1))
        definitions: list[Metric | Dimension] = [*layer.metrics.values(), *layer.dimensions.values()]
        for definition in definitions:
            for table_id in tables_under(definition, layer):
                self._add(table_id, " ".join((definition.name, *definition.synonyms)), _DEFINITION)
                self._add(table_id, definition.description, _DESCRIPTION)
        self._neighbours: dict[str, set[str]] = defaultdict(set)
        for one, other in (*((j.from_table_id, j.to_table_id) for j in layer.joins), *self._joined_by_keys()):
            self._neighbours[one].add(other)
            self._neighbours[other].add(one)

    def matching(self, text: str) -> list[str]:
        """The ids of the tables that match at all, best first."""
        return _best_first(self._scores(words_of(text))[0])

    def relevant(self, text: str, chosen: Sequence[str] = ()) -> list[str]:
        """The ids of the chosen tables, then those that match, that join to them, or that stand in the same source."""
        scores, sources = self._scores(telling_words(text))
        best = max(scores.values(), default=1.0)
        for table_id in chosen:
            scores[table_id] += best
            sources[self._visible[table_id].table.source] += best
        for _ in range(2):
            borrowed: dict[str, float] = {}
            for seed in heapq.nlargest(_SEEDS, scores, key=scores.__getitem__):
                for neighbour in sorted(self._neighbours[seed] - {seed}):
                    borrowed.setdefault(neighbour, _FROM_NEIGHBOUR * scores[seed])
            for table_id, score in borrowed.items():
                scores[table_id] += score
        for source, score in sources.items():
            for table_id in self._sources[source]:
                scores[table_id] += _FROM_SOURCE * score
        return _best_first({**scores, **dict.fromkeys(chosen, math.inf)})

    def _scores(self, words: set[str]) -> tuple[dict[str, float], dict[str, float]]:
        """Of tables and of sources. Rare words weigh more, and a large source has many words by chance."""
        tables: dict[str, float] = defaultdict(float)
        sources: dict[str, float] = defaultdict(float)
        for word in sorted(words & self._weights.keys()):
            weights = self._weights[word]
            rarity = math.log(1 + len(self._visible) / len(weights))
            in_source: dict[str, float] = {}
            for table_id, weight in weights.items():
                tables[table_id] += rarity * weight
                source = self._visible[table_id].table.source
                in_source[source] = max(in_source.get(source, 0), weight)
            for source, weight in in_source.items():
                sources[source] += rarity * weight / math.log(math.e + len(self._sources[source]))
        return tables, sources

    def _add(self, table_id: str, text: str, weight: float) -> None:
        for word in _known_words(text):
            if word not in self._found_by:
                self._found_by[word] = [self._weights[part] for part in (word, *self._parts(word))]
            for weights in self._found_by[word]:
                if weight > weights.get(table_id, 0):
                    weights[table_id] = weight

    def _parts(self, word: str) -> Iterator[str]:
        """Of words that are run together, as in `invoiceline` or `customerid`."""
        for at in range(_SHORTEST_PART, len(word) - 1):
            head, tail = word[:at], word[at:]
            is_word = tail in self._vocabulary and (len(tail) >= _SHORTEST_PART or tail == "id")
            if is_word and (heads := _known_words(head) & self._vocabulary):
                yield from (*heads, tail)

    def _joined_by_keys(self) -> Iterator[tuple[str, str]]:
        """Within a source: tables that share a key, and a key with the table that it is named after."""
        holders: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        named = {}
        for table_id, visible in self._visible.items():
            named[visible.table.source, _known_words(visible.table.name)] = table_id
            for column in visible.table.columns:
                if key := _KEY.fullmatch(column.name):
                    holders[visible.table.source, _known_words(key[1])].append(table_id)
        for key_name, ids in holders.items():
            targets = [*ids] if len(ids) <= _MOST_SHARING_A_KEY else []
            targets += [named[key_name]] if key_name in named else []
            yield from ((one, other) for one in ids for other in targets)


def _best_first(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def tables_under(definition: Metric | Dimension, layer: Layer) -> set[str]:
    if isinstance(definition, Metric) and definition.ratio:
        return {table_id for part in definition.ratio for table_id in tables_under(layer.metrics[part], layer)}
    return {definition.table_id or ""}


def is_key(column: str) -> bool:
    return column.lower() == "id" or bool(_KEY.fullmatch(column))
