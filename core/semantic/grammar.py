"""Every way to account for all the words of a question. Nothing here prefers one way to another."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

from core.semantic import vocabulary as v
from core.semantic.clauses import (
    By,
    Chart,
    Clause,
    Everything,
    Metrics,
    Mode,
    OverTime,
    Qualifier,
    Reading,
    Top,
    When,
    Where,
)
from core.semantic.grains import GRAINS
from core.semantic.periods import Calendar, read_count, read_period
from core.semantic.query import Filter
from core.semantic.values import ValueIndex, values_meant
from core.semantic.words import Words, fold, is_plural

MOST_READINGS = 64
_LONGEST_PERIOD = 11
_LONGEST_UNKNOWN_VALUE = 5
Item = TypeVar("Item")
Found = Iterator[tuple[int, Clause]]
"""Clauses, each with the position after its last word."""


class Grammar:
    def __init__(self, typed: Words, names: v.Names, calendar: Calendar) -> None:
        self._typed = typed
        self._words = tuple(map(fold, typed))
        self._names = names
        self._calendar = calendar
        self._values: Mapping[str, ValueIndex] = {}
        self._periods: dict[int, list[tuple[int, When]]] = {}
        self._tails: dict[int, list[Reading]] = {}
        found = [(at, end, name) for at in range(len(typed)) for end, name in names.metrics.at(self._words, at)]
        # A metric called total_revenue or revenue_per_customer is not also read as revenue and some more words.
        self._metrics = [m for m in found if not any(o[0] <= m[0] and m[1] <= o[1] and o[:2] != m[:2] for o in found)]

    @property
    def metrics_named(self) -> set[str]:
        return {name for _, _, name in self._metrics}

    @property
    def is_prose(self) -> bool:
        return any(word in v.PROSE and not any(self._which(at)) for at, word in enumerate(self._words))

    def possible_values(self) -> Iterator[tuple[int, int]]:
        """The start and end of each short run of words that could be a name, and means nothing else.

        Only those count that would carry reading past the word at which it last came to a halt.
        """
        halt = max(self._tails, default=0)
        taken = {at for start, end, _ in self._metrics for at in range(start, end)}
        for start, (word, typed) in enumerate(zip(self._words, self._typed, strict=True)):
            if self._group(start) or (word in v.RESERVED and not (start and typed.istitle())):  # New Zealand
                taken.add(start)
        for start in range(len(self._words)):
            for end in range(max(start, halt) + 1, min(start + _LONGEST_UNKNOWN_VALUE, len(self._words)) + 1):
                if taken.isdisjoint(range(start, end)) and self._words[start].isalnum() and self._words[end - 1] != ",":
                    yield start, end

    def readings(self, values: Mapping[str, ValueIndex]) -> list[Reading]:
        """With these dimensions' values known. Empty if there are too many readings to weigh."""
        self._values, self._tails = values, {}
        try:
            return _bounded((*mode, *tail) for start, mode in self._openings() for tail in self._tail(start))
        except _TooAmbiguous:
            return []

    def _openings(self) -> list[tuple[int, Reading]]:
        openings: list[tuple[int, Reading]] = [(0, ())]
        for start, modes in openings:  # grows as it is read
            for end, mode in v.OPENERS.at(self._words, start):
                opening = (end, tuple(dict.fromkeys((*modes, Mode(mode)))) if mode else modes)
                if opening not in openings:
                    openings.append(opening)
        return openings

    def _tail(self, start: int) -> list[Reading]:
        if start not in self._tails:
            self._tails[start] = _bounded(self._read_tail(start))
        return self._tails[start]

    def _read_tail(self, start: int) -> Iterator[Reading]:
        words = self._words
        if start == len(words):
            yield ()
            return
        for end, mode in v.CLOSERS.at(words, start):
            if end == len(words):
                yield (Mode(mode),) if mode else ()
        rules = (
            self._metric_list,
            self._qualifier,
            self._by,
            self._top,
            self._which,
            self._when,
            self._where,
            self._everything,
            self._chart,
        )
        for rule in rules:
            for end, clause in rule(start):
                for after in (end, end + 1) if words[end : end + 1] == (",",) else (end,):
                    yield from ((clause, *tail) for tail in self._tail(after))

    def _list(
        self, start: int, item: Callable[[int], list[tuple[int, Item]]], between: v.Phrases[None]
    ) -> list[tuple[int, tuple[Item, ...]]]:
        def longer(at: int, before: tuple[Item, ...]) -> Iterator[tuple[int, tuple[Item, ...]]]:
            for end, found in item(at):
                yield end, (*before, found)
                for after in between.ends(self._words, end):
                    yield from longer(after, (*before, found))

        return _bounded(longer(start, ()))

    def _metric(self, start: int) -> list[tuple[int, str]]:
        return [(end, name) for at, end, name in self._metrics if at == start]

    def _group(self, start: int) -> list[tuple[int, str]]:
        return self._names.groups.at(self._words, start)

    def _metric_list(self, start: int) -> Found:
        for at in v.ARTICLES.skipped(self._words, start):
            for end, names in self._list(at, self._metric, v.AND):
                yield from ((after, Metrics(names)) for after in v.AFTER_METRICS.skipped(self._words, end))

    def _qualifier(self, start: int) -> Found:
        for at in v.ARTICLES.skipped(self._words, start):
            yield from ((end, Qualifier(kind)) for end, kind in v.QUALIFIERS.at(self._words, at))

    def _by(self, start: int) -> Found:
        for at in v.ARTICLES.skipped(self._words, start):
            yield from ((end, By((grain,), "adverb")) for end, grain in v.GRAIN_ADVERBS.at(self._words, at))
        for at, manner in v.BY.at(self._words, start):
            yield from ((end, By(names, manner)) for end, names in self._list(at, self._group, v.AND))
        yield from ((end, OverTime()) for end in v.OVER_TIME.ends(self._words, start))

    def _top(self, start: int) -> Found:
        words = self._words
        for first in v.ARTICLES.skipped(words, start):
            for at, ascending, judges in self._superlatives(first):
                yield from ((end, Top(1, ascending, name, judges)) for end, name in self._one_of_a_group(at))
                if at < len(words) and (count := read_count(words[at])):
                    yield at + 1, Top(count, ascending, None, judges)
                    yield from ((end, Top(count, ascending, name, judges)) for end, name in self._group(at + 1))

    def _which(self, start: int) -> Found:
        """As in "which week was best" and "which country had the most"."""
        words = self._words
        for named, name in (found for at in v.WHICH.ends(words, start) for found in self._one_of_a_group(at)):
            for at in v.WAS.ends(words, named):
                yield from ((end, Top(1, low, name, judges)) for end, low, judges in self._superlatives(at))
            for at in v.HAD.ends(words, named):
                for end, low, judges in self._superlatives(at):
                    yield end, Top(1, low, name, judges, Qualifier("rank"))
                for end, low in v.FEWEST.at(words, at):
                    counts = any(is_plural(words[after - 1]) for after, _ in self._metric(end))
                    yield end, Top(1, low, name, before_metric=Qualifier("count" if counts else "sum"))

    def _superlatives(self, start: int) -> list[tuple[int, bool, bool]]:
        """Each with its end, whether it means the lowest, and whether it judges."""
        kinds = ((v.ASCENDING, False), (v.WORST, True))
        return [(end, low, judges) for phrases, judges in kinds for end, low in phrases.at(self._words, start)]

    def _one_of_a_group(self, start: int) -> list[tuple[int, str]]:
        return [(end, name) for end, name in self._group(start) if not is_plural(self._words[end - 1])]

    def _when(self, start: int) -> Found:
        for at in v.BEFORE_PERIOD.skipped(self._words, start):
            for end, when in self._periods_at(at):
                if not (when.may_be_a_value and any(self._words[at:end] in index for index in self._values.values())):
                    yield from ((after, when) for after in v.ONLY.skipped(self._words, end))

    def _periods_at(self, start: int) -> list[tuple[int, When]]:
        if start not in self._periods:
            ends = range(start + 1, min(start + _LONGEST_PERIOD, len(self._words)) + 1)
            texts = ((end, " ".join(self._typed[start:end])) for end in ends if self._words[end - 1][-1:].isalnum())
            self._periods[start] = [(end, When(text)) for end, text in texts if read_period(text, self._calendar)]
        return self._periods[start]

    def _where(self, start: int) -> Found:
        words = self._words
        for lead, exclude in ((start, False), *v.EXCLUDING.at(words, start)):
            for at in v.ARTICLES.skipped(words, lead):
                for dimension in self._values:
                    for end, values, named in self._values_of(dimension, at):
                        found = Filter(dimension=dimension, values=values, exclude=exclude)
                        yield end, Where(found, bare=lead == start and not named)
                        yield from ((after, Where(found, bare=False)) for after in v.ONLY.ends(words, end))

    def _values_of(self, dimension: str, start: int) -> Iterator[tuple[int, tuple[str, ...], bool]]:
        """As in "France and Spain", "country is France" or "the EMEA region", and whether the dimension was named."""

        def name_ends(at: int) -> list[int]:
            return [end for end, name in self._group(at) if name == dimension]

        def lists(at: int, named: bool) -> list[tuple[int, tuple[str, ...]]]:
            found = self._list(at, lambda here: self._value(dimension, here, named), v.AND_OR)
            return [(end, tuple(dict.fromkeys(value for item in items for value in item))) for end, items in found]

        yield from ((end, values, False) for end, values in lists(start, False))
        yield from ((after, values, True) for end, values in lists(start, True) for after in name_ends(end))
        for at in (at for end in name_ends(start) for at in v.IS.skipped(self._words, end)):
            yield from ((end, values, True) for end, values in lists(at, True))

    def _value(self, dimension: str, start: int, named: bool) -> list[tuple[int, tuple[str, ...]]]:
        index = self._values[dimension]
        ends = (end for end in range(start + 1, len(self._words) + 1) if self._words[start:end] in index)
        found = ((end, values_meant(self._typed[start:end], index)) for end in ends)
        return [(end, meant) for end, meant in found if meant and (named or self._is_distinctive(start, end, meant))]

    def _is_distinctive(self, start: int, end: int, values: tuple[str, ...]) -> bool:
        """Whether these words can only be meant as a value, without their dimension's name beside them."""
        if any(end == period_end for period_end, _ in self._periods_at(start)):
            return False
        typed = " ".join(self._typed[start:end])
        if len(typed) == 2 and typed.isupper() and typed in values and not "".join(self._typed).isupper():
            return True  # US, IT, NO
        return any(word.isalnum() and not word.isdigit() and word not in v.RESERVED for word in self._words[start:end])

    def _everything(self, start: int) -> Found:
        for at in v.ALL.ends(self._words, start):
            yield from ((end, Everything(name)) for end, name in self._group(at) if name not in GRAINS)

    def _chart(self, start: int) -> Found:
        words = self._words
        for at in (*v.ARTICLES.skipped(words, start), *v.BEFORE_CHART.ends(words, start)):
            for end, chart in v.CHARTS.at(words, at):
                if at > start or end == len(words) or words[end] == "instead":
                    yield end, Chart(chart)
                for noun in [end] if chart == "table" else v.CHART_NOUNS.ends(words, end):
                    yield from ((after, Chart(chart)) for after in v.OF.skipped(words, noun))


class _TooAmbiguous(Exception):
    pass


def _bounded(items: Iterator[Item]) -> list[Item]:
    found = list(islice(items, MOST_READINGS + 1))
    if len(found) > MOST_READINGS:
        raise _TooAmbiguous
    return list(dict.fromkeys(found))
