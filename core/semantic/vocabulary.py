"""The words that plain questions are made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Literal, TypeVar

from core.semantic.answer_shape import ChartType
from core.semantic.definitions import Dimension, Metric
from core.semantic.grains import GRAINS
from core.semantic.words import Words, plural, singulars, words_of

Meaning = TypeVar("Meaning")


class Phrases(Generic[Meaning]):
    """Runs of words, each with what it can mean."""

    def __init__(self, meanings: Iterable[tuple[Words, Meaning]]) -> None:
        self._by_first_word: dict[str, list[tuple[Words, Meaning]]] = {}
        for words, meaning in dict.fromkeys(meanings):
            if words:
                self._by_first_word.setdefault(words[0], []).append((words, meaning))

    def at(self, words: Words, start: int) -> list[tuple[int, Meaning]]:
        """Where each phrase that starts here ends, and its meaning."""
        candidates = self._by_first_word.get(words[start], ()) if start < len(words) else ()
        return [(start + len(p), meaning) for p, meaning in candidates if words[start : start + len(p)] == p]

    def ends(self, words: Words, start: int) -> list[int]:
        return [end for end, _ in self.at(words, start)]

    def skipped(self, words: Words, start: int) -> list[int]:
        """Where reading can go on, if the phrase is optional."""
        return [start, *self.ends(words, start)]


def _meaning(alternatives: Mapping[Meaning, str]) -> Phrases[Meaning]:
    return Phrases((words_of(text), meaning) for meaning, texts in alternatives.items() for text in texts.split("|"))


def _any_of(alternatives: str) -> Phrases[None]:
    return _meaning({None: alternatives})


OPENERS = _meaning(
    {
        "": "please|ok|okay|thanks|hi|hey|,|can you|could you|can i see|show|show me|give me|get|get me|tell me|list|"
        "what is|what's|whats|what was|what are|what were|chart|plot|graph|draw",
        "change": "what about|how about|and|but|same|same for|same thing|make it|make that|switch to|change to|"
        "change it to|show it|show that|chart it|chart that|plot it|plot that",
        "add": "add|also|and also|include|plus",
        "either": "now|then",
    }
)
CLOSERS = _meaning({"": "please|, please|thanks|, thanks", "change": "instead", "add": "too|as well"})
ARTICLES = _any_of("the|our|a|an")
QUALIFIERS = _meaning({"count": "how many|number of|count of", "sum": "total", "amount": "how much", "rank": "by"})
AFTER_METRICS = _any_of("did we have|did we get|did we make|do we have|were there|are there|was there")
AND = _any_of(",|and|, and|&")
AND_OR = _any_of(",|and|, and|&|or|, or|, the|and the|, and the|or the|, or the")
BY = _meaning(
    {
        "by": "by|and by",
        "each": "per|for each|for every|in each|each",
        "split": "split by|split it by|split that by|split this by|broken down by|break down by|breakdown by|"
        "break it down by|break that down by|break this down by|grouped by|group by|group it by|group that by",
    }
)
GRAIN_ADVERBS = _meaning(
    {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly|annual|annually"}
)
ASCENDING = _meaning({False: "top|highest|only the top|just the top", True: "bottom|lowest"})
WORST = _meaning({False: "best", True: "worst"})
WHICH = _any_of("which|what")
WAS = _any_of("was|was the|is|is the|did|did the|performed")
HAD = _any_of("had the|has the")
FEWEST = _meaning({False: "most", True: "fewest|least"})
OVER_TIME = _any_of("over time|trend")
BEFORE_PERIOD = _any_of("in|for|during|on|only|just|only in|only for")
EXCLUDING = _meaning(
    {
        False: "for|in|from|only|just|only for|only in|just for|just in|where|filter to|limit to",
        True: "excluding|exclude|except|except for|without|other than|not in|outside",
    }
)
IS = _any_of("is|=|:")
ONLY = _any_of("only")
ALL = _any_of("all|for all|in all")
BEFORE_CHART = _any_of("as|as a|as an|in a|in an|on a")
CHART_NOUNS = _any_of("chart|graph|plot")
OF = _any_of("of")
_CHART_NAMES: dict[ChartType | Literal["table"], str] = {
    "bar": "bar|bars|column|vertical bar",
    "horizontal_bar": "horizontal bar|horizontal bars",
    "grouped_bar": "grouped bar|grouped bars",
    "stacked_bar": "stacked bar|stacked bars|stacked",
    "line": "line|lines",
    "area": "area",
    "pie": "pie",
    "scatter": "scatter|scatterplot",
    "kpi": "kpi|kpis|kpi tile|kpi tiles",
    "table": "table",
}
CHARTS = _meaning(_CHART_NAMES)

PROSE = frozenset(words_of("why which who whose when should would vs versus compare compared explain predict"))
"""A question with one of these is not plain, so no values are looked up for it."""

RESERVED = PROSE | frozenset(
    words_of(
        "a all an and any are as at but by each every everything for from he her him how i if in is it me my no non "
        "none nor not now of ok okay on only or other others our out per please rest same she so than thanks that the "
        "them then these this those to top bottom total us we what with without yes you true false "
        "average avg mean median min minimum max maximum sum count share percent percentage net gross growth change "
        "trend increase decrease up down high low highest lowest best worst most least more less first last next "
        "previous current recent latest new unique distinct cumulative expected forecast missing unknown null "
        "daily weekly monthly quarterly yearly annual annually day week month quarter year chart table"
    )
)
"""Read as a value only next to its dimension's name: "average revenue" is not revenue where the rating is Average."""

MORE_IS_BETTER = frozenset(
    words_of(
        "total net gross average new active revenue sales income profit margin bookings mrr arr gmv aov "
        "order orders value units sold customers users subscribers signups conversions conversion retention rate"
    )
)
"""Only of a metric named wholly in these words is the best the highest. The best month for refunds is not."""


@dataclass(frozen=True)
class Names:
    metrics: Phrases[str]
    groups: Phrases[str]
    """Dimensions and grains."""


@lru_cache(maxsize=64)
def names_of(metrics: tuple[Metric, ...], dimensions: tuple[Dimension, ...]) -> Names:
    groups = dict.fromkeys(GRAINS, ()) | {dimension.name: dimension.synonyms for dimension in dimensions}
    return Names(_names({m.name: m.synonyms for m in metrics}, False), _names(groups, True))


def _names(synonyms: Mapping[str, tuple[str, ...]], singular_too: bool) -> Phrases[str]:
    """A name hides another's synonym, and either hides another's plural."""
    names = [(words_of(name), name) for name in synonyms]
    others = [(words, name) for name in synonyms for words in map(words_of, synonyms[name]) if words]
    inflected = [
        ((*words[:-1], form), name)
        for words, name in names + others
        for last in words[-1:]
        for form in (plural(last), *(sorted(singulars(last)) if singular_too else ()))
    ]
    for weaker in (others, inflected):
        taken = {words for words, _ in names}
        names += [(words, name) for words, name in weaker if words not in taken]
    return Phrases(names)
