"""True statements about how the rows of a summary compare. Each is empty where it would not hold."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from core.rendering.fields import position
from core.rendering.formats import capitalised, counted, listed, percentage
from core.rendering.outline import Outline

_MOST_NAMED = 3


class Comparison:
    """Compares rows by the leading measure. NULLs and partial periods take no part."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._measure = outline.lead or outline.measures[0]
        self._time = next((key for key in outline.labels if key.role == "time"), None)
        self._had = "had" if outline.is_metric else "has"

    @property
    def is_over_time(self) -> bool:
        keys = self._outline.keys
        return keys == [self._time] and self._outline.runs_in_order(keys[0])

    def where(self, rows: Sequence[int]) -> str:
        """Such as "for France", "in March 2023" or "on 5 March 2023"."""
        keys = self._outline.keys
        is_dated = keys == [self._time] and all(keys[0].cells[row] is not None for row in rows)
        word = keys[0].preposition if is_dated else "for"
        return f"{word} {self._names(rows)}"

    def as_opening(self, clause: str) -> str:
        """With a capital letter, unless it opens with a value from the data, such as iPhone."""
        values = (key.written(key.cells[rows[0]])[:20] for key in self._outline.keys for _, rows in self._ranking[:1])
        return clause if any(clause.startswith(value) for value in values) else capitalised(clause)

    def leaders(self, named: bool) -> str:
        if not self._ranking:
            return ""
        value, rows = self._ranking[0]
        label, figure = self._measure.label, self._figure(value)
        if len(rows) == self._outline.size > 1:
            return f"all {len(rows):,} rows{' shown' * (not self._outline.is_whole)} have the same {label}, {figure}"
        rank = "lowest" if self._outline.lowest_first else "highest"
        label = label.removeprefix(f"{rank} ")
        verb = "tied for" if len(rows) > 1 else self._had
        among = self._among() if self._outline.is_metric else f" of these {self._outline.size:,} rows"
        return f"{self._names(rows)} {verb} the {rank}{f' {label}' * named}{among}, at {figure}"

    def runners_up(self) -> str:
        following = self._ranking[1:3]
        if len(self._ranking) < 3:
            return ""
        if any(len(rows) > 1 for _, rows in following) or (len(self._ranking) == 3 and self.far_end()):
            following = following[:1]
        parts = [
            f"{self._names(rows)} at {self._figure(value)}{' each' * (len(rows) > 1)}" for value, rows in following
        ]
        several = sum(len(rows) for _, rows in following) > 1
        return f"Next {'come' if several else 'comes'} {listed(parts)}"

    def far_end(self) -> str:
        if not self._outline.is_whole or len(self._ranking) < 2:
            return ""
        value, rows = self._ranking[-1]
        rank = "highest" if self._outline.lowest_first else "lowest"
        return f"The {rank}{self._among()} was {self._figure(value)}, {self.where(rows)}"

    def share(self) -> str:
        outline, measure = self._outline, self._measure
        total = outline.total(measure)
        if not measure.additive or total is None or total <= 0 or min(measure.known) < 0 or not self._ranking:
            return ""
        rows = self._ranking[0][1] if outline.shape.top is None else range(outline.size)
        part = sum((measure.amount(row) or 0 for row in rows), Decimal(0))
        if not 0 < part < total:
            return ""
        subject = self._names(rows) if len(rows) == 1 else f"these {len(rows):,} together"
        if len(rows) > 1 and outline.shape.top is None:
            subject = f"the {len(rows):,} {'lowest' if outline.lowest_first else 'highest'} together"
        return self.as_opening(f"{subject} made up {percentage(part / total)} of {self._figure(total)}")

    def span(self) -> str:
        assert self._time
        first, last = (pick(self._time.moments, key=self._time.moments.__getitem__) for pick in (min, max))
        if None in self._time.distinct:
            return "overall"
        return f"from {self._time.written(first)} to {self._time.written(last)}"

    def first_to_last(self) -> str:
        if len(self._timeline) < 2:
            return ""
        first, last = (f"{self._figure(self._values[row])} {self.where([row])}" for row in self._ends)
        if self._values[self._ends[0]] == self._values[self._ends[1]]:
            return f"{self._measure.label} stood at {first}, and at {last}"
        return f"{self._measure.label} went from {first} to {last}"

    def extreme(self, highest: bool) -> str:
        if len(self._ranking) < 2 or len(self._values) < 3:
            return ""
        value, rows = self._ranking[0 if highest != self._outline.lowest_first else -1]
        among = self._among() or (" shown" if not self._outline.is_metric else " recorded" * self._has_gaps())
        subject = f"{'highest' if highest else 'lowest'}{f' {self._measure.label}' * (len(self._outline.measures) > 1)}"
        return f"The {subject}{among} was {self._figure(value)}, {self.where(rows)}"

    def latest_change(self) -> str:
        """Only for a metric: free SQL does not say whether its last period is over."""
        if not self._outline.is_metric or len(self._timeline) < 2:
            return ""
        earlier, later = self._timeline[-2:]
        if round(self._position(later) - self._position(earlier), 6) != 1:
            return ""
        before, after = self._values[earlier], self._values[later]
        opening = f"{capitalised(self.where([later]))}, {self._measure.label}"
        if before == after:
            return f"{opening} stayed at {self._figure(after)}"
        is_relative = before > 0 and after >= 0 and self._measure.style.format != "percent"
        change = f" {percentage(abs(after - before) / before)}" if is_relative else ""
        origin = f"{self._figure(before)} {self.where([earlier])}"
        return f"{opening} {'rose' if after > before else 'fell'}{change} to {self._figure(after)}, from {origin}"

    def partial_periods(self) -> str:
        if not (self._time and self._time.partial):
            return ""
        names = listed([self._time.written(cell) for cell in self._time.partial])
        verb, subject = ("is", "it") if len(self._time.partial) == 1 else ("are", "they")
        return capitalised(f"{names} {verb} only partly covered, so {subject} {verb} not compared")

    def missing_values(self) -> str:
        rows = [row for row, cell in enumerate(self._measure.cells) if cell is None]
        return f"There is no figure {self.where(rows)}" if rows else ""

    @cached_property
    def _values(self) -> dict[int, Decimal]:
        skipped = {*self._time.partial, *[None] * self.is_over_time} if self._time else set()
        amounts = ((row, self._measure.amount(row)) for row in range(self._outline.size))
        return {
            row: amount
            for row, amount in amounts
            if amount is not None and not (self._time and self._time.cells[row] in skipped)
        }

    @cached_property
    def _ranking(self) -> list[tuple[Decimal, list[int]]]:
        """Each value with the rows that have it, the leading one first."""
        value_of = self._values.__getitem__
        ranked = sorted(self._values, key=value_of, reverse=not self._outline.lowest_first)
        return [(value, list(rows)) for value, rows in groupby(ranked, value_of)]

    @cached_property
    def _timeline(self) -> list[int]:
        return sorted(self._values, key=self._position)

    @property
    def _ends(self) -> tuple[int, int]:
        return self._timeline[0], self._timeline[-1]

    def _position(self, row: int) -> float:
        assert self._time
        return position(self._time.moments[self._time.cells[row]], self._time.grain)

    def _has_gaps(self) -> bool:
        first, last = self._ends
        return round(self._position(last) - self._position(first)) >= len(self._timeline)

    def _among(self) -> str:
        if self._outline.shape.top is not None and len(self._outline.keys) > 1:
            return " of those shown"
        return f" for a full {self._time.grain}" if self._time and self._time.partial else ""

    def _figure(self, value: Decimal) -> str:
        return self._measure.style.full(value)

    def _names(self, rows: Sequence[int]) -> str:
        names = [self._outline.row_name(row) for row in rows[:_MOST_NAMED]]
        if len(rows) > _MOST_NAMED:
            names[-1] = counted(len(rows) - _MOST_NAMED + 1, "other")
        return listed(names)
