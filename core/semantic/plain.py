"""The strict reader: a plain question becomes a metric query only if all its words fit together in exactly one way."""

import asyncio
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice

from core.access.policy import Read
from core.access.quoting import QuotesData
from core.errors import Refusal
from core.semantic.clauses import Reading, When, Where
from core.semantic.grammar import Grammar
from core.semantic.layer import Layer
from core.semantic.meaning import meaning_of
from core.semantic.periods import Calendar
from core.semantic.query import Filter, MetricQuery
from core.semantic.values import ValueIndex, Values, index_values, values_meant
from core.semantic.vocabulary import names_of
from core.semantic.words import excerpt, fold, listed, split, spoken, words_of

__all__ = ["Values", "match_filters", "read_question", "read_without_values", "unknown_value"]

MOST_CHARACTERS = 300
MOST_WORDS = 40
_MOST_SUPPOSED = 15


async def read_question(
    text: str, layer: Layer, calendar: Calendar, values: Values, previous: MetricQuery | None
) -> MetricQuery | None:
    """None for anything that is not a plain question, or that can be read in two ways."""
    previous = _still_usable(previous, layer)
    grammar = _grammar(text, layer, calendar, previous)
    if grammar is None:
        return None
    readings = grammar.readings({})
    queries = _meanings(readings, layer, calendar, previous)
    if not queries or any(isinstance(c, When) and c.may_be_a_value for reading in readings for c in reading):
        if grammar.is_prose:
            return None
        indexes, _ = await _indexes(grammar, layer, values, previous)
        queries = _meanings(grammar.readings(indexes), layer, calendar, previous)
    return queries.pop() if len(queries) == 1 else None


def read_without_values(
    text: str, layer: Layer, calendar: Calendar, previous: MetricQuery | None
) -> MetricQuery | None:
    """The same, for a text that is known to name no value."""
    previous = _still_usable(previous, layer)
    grammar = _grammar(text, layer, calendar, previous)
    queries = _meanings(grammar.readings({}), layer, calendar, previous) if grammar else set()
    return queries.pop() if len(queries) == 1 else None


async def unknown_value(
    text: str, layer: Layer, calendar: Calendar, values: Values, previous: MetricQuery | None
) -> str | None:
    """Of a question that would be plain but for one filter value: a sentence that says so, and names near values.

    A value that is hidden from the asker reads exactly as one that does not exist.
    """
    previous = _still_usable(previous, layer)
    grammar = _grammar(text, layer, calendar, previous)
    if grammar is None or grammar.is_prose:
        return None
    indexes, unlisted = await _indexes(grammar, layer, values, previous)
    if _meanings(grammar.readings(indexes), layer, calendar, previous):
        return None
    for start, end in islice(grammar.possible_values(), _MOST_SUPPOSED):
        value = excerpt(text, start, end)
        if any(words_of(value) in index for index in indexes.values()):
            continue
        supposed = {name: {**index, words_of(value): (value,)} for name, index in indexes.items()}
        uses = [
            clause
            for reading in grammar.readings(supposed)
            if _meanings([reading], layer, calendar, previous)
            for clause in reading
            if isinstance(clause, Where) and value in clause.filter.values
        ]
        names = {use.filter.dimension for use in uses}
        if not names or not names.isdisjoint(unlisted):
            continue
        near = _nearest(value, [each for name in names for found in indexes[name].values() for each in found], 3, 0.75)
        is_a_name = value[0].isupper() and "about" in words_of(text)[:start]
        if near or is_a_name or not all(use.bare for use in uses):  # "what about Narnia", but not "adjusted revenue"
            what = f"{spoken(*names)} “{value}”" if len(names) == 1 else f"“{value}” to filter by"
            hint = f"; did you mean {listed(near, 'or')}?" if near else "."
            return f"There is no {what} in the data you can see{hint}"
    return None


async def match_filters(query: MetricQuery, layer: Layer, values: Values) -> MetricQuery:
    """Spells every name and filter value as it is stored. Refuses a value that matches nothing, and names near ones."""
    query = layer.resolve(query)
    filters = []
    for each in query.filters:
        known = await values(dimension := layer.dimensions[each.dimension])
        try:
            filters.append(_matched(each, known))
        except Refusal as refusal:
            visible = layer.table(dimension)
            read = Read(visible.table.id, frozenset(layer.expression(dimension).columns), visible.rules)
            raise QuotesData(str(refusal), visible.table.footprint | {read}) from None
    return query.model_copy(update={"filters": tuple(filters)})


def _grammar(text: str, layer: Layer, calendar: Calendar, previous: MetricQuery | None) -> Grammar | None:
    if len(text) > MOST_CHARACTERS or not 0 < len(words := split(text)) <= MOST_WORDS:
        return None
    grammar = Grammar(words, names_of(tuple(layer.metrics.values()), tuple(layer.dimensions.values())), calendar)
    return grammar if previous or grammar.metrics_named else None


async def _indexes(
    grammar: Grammar, layer: Layer, values: Values, previous: MetricQuery | None
) -> tuple[dict[str, ValueIndex], set[str]]:
    """The values of each dimension that the question could filter by, and which have too many to list."""
    metrics = (*grammar.metrics_named, *(previous.metrics if previous else ()))
    dimensions = {d.name: d for metric in metrics for d in layer.dimensions_for(metric)}
    found = dict(zip(dimensions, await asyncio.gather(*map(values, dimensions.values())), strict=True))
    indexes = {name: index_values(tuple(each or ())) for name, each in found.items()}
    return indexes, {name for name, each in found.items() if each is None}


def _still_usable(previous: MetricQuery | None, layer: Layer) -> MetricQuery | None:
    """Definitions and grants may have changed since it was asked."""
    try:
        return previous and layer.resolve(previous)
    except Refusal:
        return None


def _meanings(
    readings: Iterable[Reading], layer: Layer, calendar: Calendar, previous: MetricQuery | None
) -> set[MetricQuery]:
    queries = set()
    for reading in readings:
        if query := meaning_of(reading, layer, calendar, previous):
            filtered = [layer.dimensions[clause.filter.dimension] for clause in reading if isinstance(clause, Where)]
            if all(dimension in layer.dimensions_for(metric) for dimension in filtered for metric in query.metrics):
                queries.add(query)
    return queries


def _matched(each: Filter, known: Sequence[str] | None) -> Filter:
    if known is None:
        return each.model_copy(update={"unlisted": True})
    index = index_values(tuple(known))
    matched: list[str] = []
    for value in each.values:
        meant = values_meant(split(value), index) or ([value] if value in known else [])
        if not meant:
            near = _nearest(value, known, 5, 0)
            hint = f" The nearest {'are' if near[1:] else 'is'} {listed(near)}." if near else ""
            raise Refusal(f"No {spoken(each.dimension)} that you can see is “{value}”.{hint}")
        matched += meant
    return Filter(dimension=each.dimension, values=tuple(dict.fromkeys(matched)), exclude=each.exclude)


def _nearest(value: str, known: Iterable[str], most: int, cutoff: float) -> list[str]:
    by_folded = {fold(other): other for other in known}
    return [f"“{by_folded[other]}”" for other in get_close_matches(fold(value), by_folded, most, cutoff)]
