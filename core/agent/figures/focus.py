"""The part of a result that a sentence is about.

Among all sums, differences and shares of a table's cells, almost any figure turns up by chance. So only those count
that come from the rows which the sentence names or quotes, and from their natural points of comparison.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from core.agent.figures import measures, wording
from core.agent.figures.labels import MOST_NAMED, Group, meetings
from core.agent.figures.reading import Figure
from core.agent.figures.sheet import Numbers, Sheet

_SMALL = 12
"""In a longer result, a rounded figure is near some cell by chance."""
_PRECISE = 0.002


class Focus:
    def __init__(self, sheet: Sheet, sentence: str, figures: Sequence[Figure]) -> None:
        self.sheet = sheet
        self.sentence = sentence
        self.figures = figures
        spelled = {wording.COUNT_WORDS.get(word) for word in re.findall(r"\w+", sentence)}
        self.counts = {count for count in (*spelled, *(figure.whole for figure in figures)) if count}
        """Its whole numbers, in digits or in words."""
        self._named = sheet.labels.named_in(sentence)
        self._met = meetings(self._named)
        unmet = [rows for _, rows in self._named if not any(met <= rows for met in self._met)]
        finest = [met for met in self._met if not any(other < met for other in self._met)]
        self.named: list[Group] = finest + unmet
        """What it names, as narrowly as its labels allow."""
        self.columns = measures.in_period(sheet, sentence) if len(figures) == 1 else sheet.columns
        """Those whose own values it may give."""
        self.quoted = [(column, r) for column in self.columns for r in dict.fromkeys(self._quoted_in(column))]
        """The cells that it gives, and may."""

    def gives(self, figure: Figure, column: Numbers, value: float) -> bool:
        return column.reads_as(figure, value) and self._may_give(figure, column)

    def subjects(self, column: Numbers) -> list[Group]:
        """The groups of rows that it speaks of."""
        quoted = [frozenset([r]) for _, r in self.quoted[:MOST_NAMED]]
        ends = list(self._ends(column))
        groups = [*self.named, *self._together(), *quoted, *ends]
        if wording.THE_REST.search(self.sentence):
            groups += [self.sheet.everything - group for group in groups or [frozenset(column.ranked[:1])]]
        return list(dict.fromkeys(filter(None, groups)))

    def wholes(self) -> list[Group]:
        """What a subject may be a share of, other than the total: the South, for apparel in the South."""
        return [rows for _, rows in self._named if rows not in self.named]

    def pairs(self, column: Numbers) -> Iterator[tuple[float, float]]:
        """The values that it may set against each other."""
        subjects = self.subjects(column)
        groups = [(a, b) for a, b in combinations(subjects + self.wholes(), 2) if not (a <= b or b <= a)]
        for subject in subjects or [self.sheet.everything]:
            groups += self._in_time(subject)
        yield from ((column.sum(a), column.sum(b)) for a, b in groups if a and b)
        cells, ranked = column.cells, column.ranked
        if not subjects:
            order = list(cells)
            natural = (ranked[:2], (ranked[0], ranked[-1]), (order[0], order[-1]), order[-2:])
            yield from ((cells[rows[0]], cells[rows[-1]]) for rows in natural)
        elif len(self.named) < 2 and wording.COMPARING.search(self.sentence):
            for r in (r for subject in subjects if len(subject) == 1 for r in subject if r in cells):
                at = ranked.index(r)
                others = {*ranked[max(at - 1, 0) : at + 2], ranked[0], ranked[-1], r - 1} - {r}
                yield from ((cells[r], cells[other]) for other in others if other in cells)
                yield cells[r], column.mean

    def _may_give(self, figure: Figure, column: Numbers) -> bool:
        return not (
            measures.is_other_measure(figure, column, self.sheet, self.sentence)
            or measures.is_other_period(figure, column, self.sheet)
        )

    def _quoted_in(self, column: Numbers) -> list[int]:
        figures = [figure for figure in self.figures if not figure.is_end and self._may_give(figure, column)]
        quotes = [(figure, r) for figure in figures for r in column.rows_quoted(figure)]
        if not self.named:
            notable = {*column.ranked[:3], column.ranked[-1], 0, len(self.sheet.everything) - 1}
            is_small = len(column.cells) <= _SMALL
            return [r for figure, r in quotes if is_small or r in notable or _is_precise(figure)]
        own = frozenset().union(*self.named)
        theirs = [figure for figure, r in quotes if r in own]
        before = self.sheet.labels.shifted(own, -1) if self.sheet.labels.periods and len(self.figures) > 1 else ()
        # Another row's value is in the wrong mouth, unless the rows that are named have had theirs.
        is_settled = len(theirs) >= len(self.named)
        return [r for figure, r in quotes if r in own or (figure not in theirs and (is_settled or r in before))]

    def _together(self) -> Iterator[Group]:
        """Several names taken as one: all of them, all but the first or the last, or a stretch of time."""
        if len(self.named) > 1:
            yield from (frozenset().union(*some) for some in (self.named, self.named[1:], self.named[:-1]))
            if periods := self.sheet.labels.periods:
                named = [periods[r] for group in self.named for r in group]
                stretch = range(min(named), max(named) + 1)
                yield frozenset(r for r, period in enumerate(periods) if period in stretch)

    def _ends(self, column: Numbers) -> Iterator[Group]:
        """As in "the top three" or "the last 6 months"."""
        for size in sorted(size for size in self.counts if 1 < size < len(column.cells))[:3]:
            for order in (column.ranked, list(column.cells)):
                yield frozenset(order[:size])
                if self.sheet.is_whole:
                    yield frozenset(order[-size:])

    def _in_time(self, subject: Group) -> Iterator[tuple[Group, Group]]:
        """Against the stretch before it or a year earlier, and its own last period against its earlier ones."""
        labels = self.sheet.labels
        if not labels.periods or not subject:
            return
        own = sorted({labels.periods[r] for r in subject})
        cycles = [step for steps, words in wording.CYCLES.items() if words.search(self.sentence) for step in steps]
        for step in (len(own), *cycles):
            if len(earlier := labels.shifted(subject, -step)) == len(subject):
                yield subject, earlier
        if len(own) > 1:
            first, previous, last = (
                frozenset(r for r in subject if labels.periods[r] == period) for period in (own[0], *own[-2:])
            )
            yield from ((last, first), (last, previous))


def _is_precise(figure: Figure) -> bool:
    return figure.whole is not None or all(r.high - r.low <= r.value * _PRECISE for r in figure.readings)
