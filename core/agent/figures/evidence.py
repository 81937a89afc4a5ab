"""Whether a sentence's figures were given, are in a result, or follow from one."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product

from core.agent.figures import derivations
from core.agent.figures.derivations import Derived, combined, fits
from core.agent.figures.focus import Focus
from core.agent.figures.reading import Figure, figures_in
from core.agent.figures.sheet import Sheet
from core.missions.results import Result

_FEW = 3
_MOST_QUOTED = 12
_MOST_FIGURES = 50
"""Each figure in a sentence is weighed against all the others, so one with more is not vouched for."""


class Evidence:
    def __init__(self, results: Sequence[Result], question: str) -> None:
        self._sheets = [Sheet(result) for result in results]
        said = [question, *(text for result in results for text in _said_with(result))]
        given = [figure for text in said for figure in figures_in(text)]
        self._given = dict.fromkeys((r.value, figure.is_percent) for figure in given for r in figure.readings)
        years = re.findall(r"\b(?:19|20)\d\d\b", " ".join([*said, *(result.sql for result in results)]))
        columns = [column for sheet in self._sheets for column in sheet.columns]
        years += [period for column in columns for period in column.periods if period.isdigit()]
        self._years = set(map(int, years)).union(*(sheet.labels.years for sheet in self._sheets))
        names = {name for sheet in self._sheets for name in sheet.labels.names if re.search(r"\d", name)}
        self._names = sorted(names, key=len, reverse=True)

    def supports(self, sentence: str) -> bool:
        figures = [figure for figure in figures_in(self._without_names(sentence)) if figure.whole not in self._years]
        if not (new := [figure for figure in figures if not self._is_given(figure)]):
            return True
        if len(figures) > _MOST_FIGURES:
            return False
        focuses = [Focus(sheet, sentence.lower(), figures) for sheet in self._sheets]
        stated = [
            (focus, c, value) for focus in focuses for c in focus.columns for value in derivations.stated(focus, c)
        ]
        new = [f for f in new if not any(focus.gives(f, column, value) for focus, column, value in stated)]
        new = [f for f in new if not any(_is_counted(f, focus) for focus in focuses)]
        quoted = [value for focus, column, value in stated if any(focus.gives(f, column, value) for f in figures)]
        for kind, value in chain(*map(derivations.derived, focuses), self._between(focuses, quoted)) if new else ():
            if not (new := [figure for figure in new if not fits(figure, kind, value)]):
                break
        return not new

    def _between(self, focuses: Sequence[Focus], quoted: Sequence[float]) -> Iterator[Derived]:
        """From the values that the sentence quotes, those of different results, and those of the question."""
        asked = [value for value, is_percent in self._given if not is_percent and value not in self._years][:_FEW]
        pairs = list(combinations(list(dict.fromkeys(quoted))[:_MOST_QUOTED], 2))
        for one, other in combinations([asked, *map(_headline, focuses)], 2):
            pairs += product(one, other)
        for a, b in pairs:
            yield from combined(a, b)
            if max(abs(a), abs(b)) <= 100:
                yield from (("points", a - b), ("points", 100 * (a - b)))

    def _without_names(self, sentence: str) -> str:
        """The digits in "Blink 182", or in a postcode, are no figures."""
        lowered = sentence.lower()
        for name in self._names:
            if name in lowered:
                alone = rf"(?<![\w.,]){re.escape(name)}(?![\w%]|[.,]\d)"
                sentence = re.sub(alone, " ", sentence, flags=re.IGNORECASE)
        return sentence

    def _is_given(self, figure: Figure) -> bool:
        return any((reading.value, figure.is_percent) in self._given for reading in figure.readings)


def _said_with(result: Result) -> list[str]:
    """Sayso's own words, and the numbers that the query compared with. Any other in it could be an invention."""
    said = [result.shape.period, *result.shape.filters]
    if result.words:
        return [*said, result.words.headline, *result.words.findings]
    compared_with = r"(?:[<>]=?|\bLIMIT|\bINTERVAL|\bBETWEEN)\s*'?(\d+(?:\.\d+)?)"
    return said if result.query else said + re.findall(compared_with, result.sql, re.IGNORECASE)


def _headline(focus: Focus) -> list[float]:
    """What a result brings to a comparison with another."""
    values: list[float] = []
    for column in focus.sheet.columns:
        values += [column.sum(subject) for subject in focus.subjects(column)[:_FEW]] or column.totals[:1]
    return values[:_MOST_QUOTED]


def _is_counted(figure: Figure, focus: Focus) -> bool:
    """A rank, a number of rows, or the bound by which rows were counted."""
    if figure.kind == "rank":
        return any(map(figure.matches, derivations.ranks(focus)))
    others = [other for other in focus.figures if other is not figure]
    if figure.is_bound and (sides := set(derivations.beyond(focus, figure))):
        return bool(sides & focus.counts) or (figure.whole in set(derivations.tallies(focus)))
    if figure.kind != "amount" or figure.is_money or figure.readings[-1].value > focus.sheet.row_count:
        return False
    if bounds := [other for other in others if other.is_bound and figure.is_tally]:
        return any(figure.matches(side) for bound in bounds for side in derivations.beyond(focus, bound))
    sides = {side for other in others if other.is_bound for side in derivations.beyond(focus, other)}
    return (
        figure.is_end
        or any(map(figure.matches, chain(sides, derivations.tallies(focus))))
        or (not figure.is_tally and _is_size_of_end(figure, others, focus))
    )


def _is_size_of_end(figure: Figure, others: Sequence[Figure], focus: Focus) -> bool:
    """As in "3 countries make up 77%"."""
    for column in focus.sheet.columns if figure.whole else ():
        top = column.sum(column.ranked[: figure.whole])
        derived: list[Derived] = [("share", 100 * top / total) for total in column.totals if total]
        derived.append(("amount", top))
        if any(fits(other, *each) for other in others for each in derived):
            return True
    return False
