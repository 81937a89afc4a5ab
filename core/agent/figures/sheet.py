"""A result's numbers, column by column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.agent.figures import wording
from core.agent.figures.labels import Group, Labels, periods_in
from core.agent.figures.reading import Figure
from core.missions.results import Result
from core.workspace.search import words_of

_MOST_ROWS = 5_000
"""More than the model is ever shown."""
_RATE = re.compile(r"%|pct|percent|rate|ratio|share|margin|growth|change|retention|churn|conversion", re.IGNORECASE)
_COUNT = re.compile(r"[^s]s$|count$|^n(?:um)?_|qty|quantity", re.IGNORECASE)
_FILLER = words_of("total of per in rate pct count")
_GAP = re.compile(r"change|diff|delta|gap|lift|pp|pts|points", re.IGNORECASE)


@dataclass(frozen=True)
class Numbers:
    name: str
    cells: dict[int, float]
    totals: tuple[float, ...]
    """As a query worked it out, and as the rows add up if they are all there."""

    @cached_property
    def ranked(self) -> list[int]:
        """The rows, highest first."""
        return sorted(self.cells, key=self.cells.__getitem__, reverse=True)

    @cached_property
    def mean(self) -> float:
        return self.sum(self.cells) / len(self.cells)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.name) - _FILLER)

    @cached_property
    def periods(self) -> frozenset[str]:
        return periods_in(self.name)

    @cached_property
    def is_rate(self) -> bool:
        return bool(_RATE.search(self.name))

    @cached_property
    def is_fraction(self) -> bool:
        """A rate such as 0.12, which does not add up over rows."""
        return self.is_rate and all(0 <= value < 1 for value in self.cells.values())

    @cached_property
    def is_count(self) -> bool:
        is_whole = all(value.is_integer() for value in self.cells.values())
        return is_whole and not self.is_rate and bool(_COUNT.search(self.name))

    @cached_property
    def percent_scales(self) -> tuple[int, ...]:
        """What turns a cell into a percentage. Empty if the column cannot hold any."""
        largest = max(map(abs, self.cells.values()))
        if self.is_rate:
            return (100, 1) if largest <= 10 else (1,)
        if all(value.is_integer() for value in self.cells.values()):
            return (1,) if largest <= 100 and not self.is_count else ()
        return (100, 1) if largest <= 2 else (1,) if largest <= 1000 else ()

    def sum(self, rows: Iterable[int]) -> float:
        return sum(self.cells.get(r, 0.0) for r in rows)

    def reads_as(self, figure: Figure, value: float) -> bool:
        if figure.kind == "rank":
            return figure.matches(value) and "rank" in self.name.lower()
        if figure.kind == "points" and self.is_rate and not _GAP.search(self.name):
            return False
        if self.is_count and wording.MULTIPLE_AFTER.match(figure.after):
            return False
        scales = self.percent_scales if figure.is_percent else ()
        # "Points" are also things that are counted, such as loyalty points.
        as_it_is = not figure.is_percent or figure.kind == "points"
        return (as_it_is and figure.matches(value)) or any(figure.matches(value * scale) for scale in scales)

    def rows_quoted(self, figure: Figure) -> list[int]:
        spans = [(r.low / scale, r.high / scale) for r in figure.readings for scale in (1, 100)]
        near = {r for low, high in spans for r, value in self.cells.items() if low <= abs(value) <= high}
        return [r for r in sorted(near) if self.reads_as(figure, self.cells[r])]

    def is_named_in(self, sentence: str) -> bool:
        return bool(self.words & words_of(sentence))


class Sheet:
    def __init__(self, result: Result) -> None:
        rows = result.rows.rows[:_MOST_ROWS]
        self.row_count = result.rows.row_count
        self.everything: Group = frozenset(range(len(rows)))
        self.is_whole = len(rows) == self.row_count
        self.labels = Labels(result.rows.columns, rows)
        self.columns: list[Numbers] = []
        for c, column in enumerate(result.rows.columns):
            if not column.is_number or c in self.labels.dated_columns:
                continue
            if cells := {r: float(cell) for r, row in enumerate(rows) if (cell := row[c]) is not None}:
                measure = result.shape.measures.get(column.name)
                totals = [float(measure.total)] if measure and measure.total is not None else []
                totals += [sum(cells.values())] if self.is_whole else []
                self.columns.append(Numbers(column.name, cells, tuple(totals)))
