"""The strict reader: a plain question becomes a metric query only if all its words fit together in exactly one way."""

import asyncio
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from core.errors import Refusal
from core.semantic.clauses import Reading, When, Where
from core.semantic.grammar import Grammar
from core.semantic.layer import Layer
from core.semantic.meaning import meaning_of
from core.semantic.periods import Calendar
from core.semantic.query import Filter, MetricQuery
from core.semantic.values import Values, index_values, values_meant
from core.semantic.vocabulary import names_of
from core.semantic.words import fold, listed, split, spoken

__all__ = ["Values", "match_filters", "read_question", "read_without_values"]

MOST_CHARACTERS = 300
MOST_WORDS = 40


async def read_question(
    text: str, layer: Layer, calendar: Calendar, values: Values, previous: MetricQuery | None
) -> MetricQuery | None:
    """None for anything that is not a plain question, or that can be read in two ways."""
    previous = _still_usable(previous, layer)
    grammar = _grammar(text, layer, calendar, previous)
    if grammar is None:
        return None
    readings = grammar.readings({})
    queries = _meanings(readings, layer, previous)
    if not queries or any(isinstance(c, When) and c.may_be_a_value for reading in readings for c in reading):
        if grammar.is_prose:
            return None
        metrics = (*grammar.metrics_named, *(previous.metrics if previous else ()))
        dimensions = list({d.name: d for metric in metrics for d in layer.dimensions_for(metric)}.values())
        found = await asyncio.gather(*map(values, dimensions))
        indexes = {d.name: index_values(tuple(each)) for d, each in zip(dimensions, found, strict=True) if each}
        queries = _meanings(grammar.readings(indexes), layer, previous)
    return queries.pop() if len(queries) == 1 else None


def read_without_values(
    text: str, layer: Layer, calendar: Calendar, previous: MetricQuery | None
) -> MetricQuery | None:
    """The same, for a text that is known to name no value."""
    previous = _still_usable(previous, layer)
    grammar = _grammar(text, layer, calendar, previous)
    queries = _meanings(grammar.readings({}), layer, previous) if grammar else set()
    return queries.pop() if len(queries) == 1 else None


async def match_filters(query: MetricQuery, layer: Layer, values: Values) -> MetricQuery:
    """Spells every name and filter value as it is stored. Refuses a value that matches nothing, and names near ones."""
    query = layer.resolve(query)
    filters = [_matched(each, await values(layer.dimensions[each.dimension])) for each in query.filters]
    return query.model_copy(update={"filters": tuple(filters)})


def _grammar(text: str, layer: Layer, calendar: Calendar, previous: MetricQuery | None) -> Grammar | None:
    if len(text) > MOST_CHARACTERS or not 0 < len(words := split(text)) <= MOST_WORDS:
        return None
    grammar = Grammar(words, names_of(tuple(layer.metrics.values()), tuple(layer.dimensions.values())), calendar)
    return grammar if previous or grammar.metrics_named else None


def _still_usable(previous: MetricQuery | None, layer: Layer) -> MetricQuery | None:
    """Definitions and grants may have changed since it was asked."""
    try:
        return previous and layer.resolve(previous)
    except Refusal:
        return None


def _meanings(readings: Iterable[Reading], layer: Layer, previous: MetricQuery | None) -> set[MetricQuery]:
    queries = set()
    for reading in readings:
        if query := meaning_of(reading, layer, previous):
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
            by_folded = {fold(other): other for other in known}
            near = [f"“{by_folded[other]}”" for other in get_close_matches(fold(value), by_folded, n=5, cutoff=0)]
            hint = f" The nearest {'are' if near[1:] else 'is'} {listed(near)}." if near else ""
            raise Refusal(f"No {spoken(each.dimension)} that you can see is “{value}”.{hint}")
        matched += meant
    return Filter(dimension=each.dimension, values=tuple(dict.fromkeys(matched)), exclude=each.exclude)
