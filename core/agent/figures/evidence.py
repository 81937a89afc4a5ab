"""What a sentence's figures may be.

Among all sums, differences and shares of a table's cells, almost any figure turns up by chance. So only those between
the rows that the sentence is about count: the ones it names or quotes, and their natural points of comparison.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations
from statistics import fmean, median

from core.agent.figures.reading import Figure, figures_in, months
from core.missions.results import Result

_MOST_ROWS = 5_000
"""More than the model is ever shown."""
_FEW = 3
_MOST_FOCUSED = 12
_COUNTED_BY_EYE = 31


class Evidence:
    def __init__(self, results: Sequence[Result], question: str) -> None:
        self._sheets = [_Sheet(result) for result in results]
        said = [question]
        for result in results:
            shape = result.shape
            said += [shape.period, *shape.filters, *([] if result.query or result.words else _thresholds(result.sql))]
            said += [result.words.headline, *result.words.findings] if result.words else []
        given = [figure for text in said for figure in figures_in(text)]
        self._given = [(value, figure.percent) for figure in given for value, _ in figure.readings]
        self._years = {
            int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", " ".join([*said, *(r.sql for r in results)]))
        }
        self._years |= {year for sheet in self._sheets for year in sheet.years}
        names = {name for sheet in self._sheets for name in sheet.names if re.search(r"\d", name)}
        self._names = sorted(names, key=len, reverse=True)

    def without_names(self, sentence: str) -> str:
        """The digits in "Blink 182", or in a postcode, are no figures."""
        lowered = sentence.lower()
        for name in self._names:
            if name in lowered:
                sentence = re.sub(rf"(?<![\w.,]){re.escape(name)}(?!\w|[.,]\d)", " ", sentence, flags=re.IGNORECASE)
        return sentence

    def supports(self, sentence: str, figures: Sequence[Figure]) -> bool:
        figures = [figure for figure in figures if not self._is_given(figure)]
        if not figures:
            return True
        views = [sheet.seen_by(sentence.lower(), figures) for sheet in self._sheets]
        stated = [value for view in views for value in view.stated]
        open_ = [figure for figure in figures if not any(_is_cell(figure, value) for value in stated)]
        if not open_:
            return True
        quoted = list({value for value in stated if any(_is_cell(figure, value) for figure in figures)})[:_MOST_FOCUSED]
        headline = [value for view in views for value in view.headline][: 2 * _MOST_FOCUSED]
        asked = [value for value, percent in self._given if not percent and value not in self._years][:_FEW]
        groups = [group for view in views for group in view.comparable] + [quoted + headline + asked]
        amounts = [amount for group in groups for amount in _amounts(group)]
        ratios = [ratio for group in groups for ratio in _ratios(group)]
        return all(
            any(map(f.matches, ratios) if f.percent else map(f.matches, amounts)) or _is_points(f, groups)
            for f in open_
        )

    def _is_given(self, figure: Figure) -> bool:
        if figure.bare and figure.readings[0][0] in self._years:
            return True
        return any(
            value == read and percent == figure.percent for value, percent in self._given for read, _ in figure.readings
        )


class _Seen:
    """One result, as far as one sentence is about it."""

    def __init__(self) -> None:
        self.stated: list[float] = []
        """What the sentence may give as it is."""
        self.comparable: list[list[float]] = []
        """Groups of values that it may set against each other."""
        self.headline: list[float] = []
        """Values that it may set against those of another result."""


class _Sheet:
    def __init__(self, result: Result) -> None:
        columns, rows = result.rows.columns, result.rows.rows[:_MOST_ROWS]
        self._count = result.rows.row_count
        self._whole = len(rows) == self._count
        self._size = len(rows)
        self._numbers = [
            {r: float(row[c] or 0) for r, row in enumerate(rows) if row[c] is not None}
            for c, column in enumerate(columns)
            if column.is_number
        ]
        known = [result.shape.measures.get(column.name) for column in columns if column.is_number]
        self._totals = [float(measure.total) if measure and measure.total is not None else None for measure in known]
        self._labels: dict[tuple[int, str], set[int]] = defaultdict(set)
        self.years: set[int] = set()
        for c, column in enumerate(columns):
            for r, row in enumerate(rows):
                text = str(row[c]).lower()
                if (
                    dated := re.match(r"(\d{4})(?:-(\d\d)|-?q\d|$)", text)
                    if column.kind not in ("decimal", "float")
                    else None
                ):
                    self.years |= {int(dated[1])} if 1900 < int(dated[1]) < 2100 else set()
                    month = int(dated[2] or 0)
                    for label in (dated[1], *(f"month {month}", f"q{(month + 2) // 3}")[: 2 * bool(month)]):
                        self._labels[c + len(columns) * label.isdigit(), label].add(r)
                elif column.kind == "text" and row[c] is not None:
                    self._labels[c, text].add(r)
        self.names = {label for _, label in self._labels if not re.fullmatch(r"month \d+|q\d|(19|20)\d\d", label)}

    def seen_by(self, sentence: str, figures: Sequence[Figure]) -> _Seen:
        named = self._named(sentence)
        quoted = {
            r for column in self._numbers for r, value in column.items() if any(_is_cell(f, value) for f in figures)
        }
        focus = sorted({r for rows in named if len(rows) <= _FEW for r in rows} | quoted)[:_MOST_FOCUSED]
        counts = [
            int(f.readings[0][0]) for f in figures if f.bare and f.readings[0][0] <= min(self._size, _COUNTED_BY_EYE)
        ]
        counts += [
            n for n, word in enumerate(("two", "three", "four", "five"), 2) if re.search(rf"\b{word}\b", sentence)
        ]
        seen = _Seen()
        seen.stated += [self._count, *counts, *(len(rows) for rows in named)]
        # One name and one figure: it is that row's, or the sentence has put it in the wrong mouth.
        only = named[0] if len(named) == len(figures) == 1 else None
        for column, total in zip(self._numbers, self._totals, strict=True):
            if not (values := list(column.values())):
                continue
            totals = [total] if total is not None else []
            totals += [sum(values)] if self._whole else []
            ranked = sorted(values, reverse=True)
            sums = [sum(column.get(r, 0) for r in rows) for rows in (*named, set().union(*named)) if len(rows) > 1]
            sums += [sum(part) for n in counts for part in (ranked[:n], ranked[-n:], values[:n], values[-n:]) if n > 1]
            typical = [fmean(values), median(values)] if self._whole else []
            seen.stated += [*(v for r, v in column.items() if only is None or r in only), *totals, *sums, *typical]
            own = [column[r] for r in focus if r in column]
            seen.comparable.append([*own, *sums, *totals])
            if len(own) + len(sums) < 2:
                beside = [column[n] for r in focus for n in (r - 1, r + 1, r - 12) if n in column]
                others = {*beside, ranked[0], ranked[-1], values[0], *typical[:1]}
                seen.comparable += [[value, other] for value in own + sums for other in others]
                seen.comparable += [[values[0], values[-1]], values[-2:], ranked[:2], [ranked[0], ranked[-1]]] * (
                    not own
                )
            seen.headline += (own + sums)[:_FEW] + totals[:1]
        for r in focus if self._size > 1 else range(self._size):
            seen.comparable.append([column[r] for column in self._numbers if r in column])
        return seen

    def _named(self, sentence: str) -> list[set[int]]:
        """The rows of each label in the sentence, and of each pair of labels that meet, such as a month and a year."""
        words = set(re.findall(r"\w+", sentence))
        spoken = sentence + "".join(f" month {number} " for name, number in months().items() if name in words)
        found = [
            (column, rows)
            for (column, label), rows in self._labels.items()
            if label in spoken
            and len(rows) < max(self._size, 2)
            and re.search(rf"(?<![a-z0-9]){re.escape(label)}s?(?![a-z0-9])", spoken)
        ][:_MOST_FOCUSED]
        met = [a & b for (one, a), (other, b) in combinations(found, 2) if one != other and a & b]
        return [rows for _, rows in found] + met


def _thresholds(sql: str) -> list[str]:
    """Numbers that the query compared with. Any other number in it could be the model's own invention."""
    return re.findall(r"(?:[<>]=?|\bLIMIT|\bINTERVAL|\bBETWEEN)\s*'?(\d+(?:\.\d+)?)", sql, re.IGNORECASE)


def _is_cell(figure: Figure, value: float) -> bool:
    return figure.matches(value) or (figure.percent and isinstance(value, float) and figure.matches(value * 100))


def _amounts(group: Iterable[float]) -> Iterator[float]:
    for a, b in permutations(set(group), 2):
        yield from (a + b, a - b, *([a / b] if b and abs(a) > abs(b) else ()))


def _ratios(group: Iterable[float]) -> Iterator[float]:
    for a, b in permutations(set(group), 2):
        if b:
            yield from (100 * a / b, 100 * (a - b) / b)


def _is_points(figure: Figure, groups: Iterable[list[float]]) -> bool:
    """The gap between two rates, whether they are held as fractions or as percentages."""
    gaps = (a - b for group in groups for a, b in combinations(group, 2) if max(abs(a), abs(b)) <= 100)
    return figure.percent and any(figure.matches(gap) or figure.matches(100 * gap) for gap in gaps)
