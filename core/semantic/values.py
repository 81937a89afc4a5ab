"""Matching what a person typed to the values that a dimension really has."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache

from core.semantic.definitions import Dimension
from core.semantic.words import Words, fold, split, words_of

Values = Callable[[Dimension], Awaitable[Sequence[str] | None]]
"""The values that the asker can see, or None when there are too many to list."""

ValueIndex = Mapping[Words, tuple[str, ...]]


@lru_cache(maxsize=64)
def index_values(values: tuple[str, ...]) -> ValueIndex:
    index: dict[Words, tuple[str, ...]] = {}
    for value in values:
        if not (words := words_of(value)):
            continue
        for key in (words, (*words, ".")) if value.endswith(".") else (words,):
            index[key] = (*index.get(key, ()), value)
    return index


def values_meant(typed: Words, index: ValueIndex) -> tuple[str, ...]:
    """Every spelling that differs only in letter case. Accents may be left out, unless they tell two values apart."""
    spellings: dict[Words, tuple[str, ...]] = {}
    for value in index.get(tuple(map(fold, typed)), ()):
        key = _caseless(split(value))
        spellings[key] = (*spellings.get(key, ()), value)
    if len(spellings) == 1:
        return next(iter(spellings.values()))
    return spellings.get(_caseless(typed), ())


def _caseless(words: Words) -> Words:
    return tuple(word.casefold() for word in words)
