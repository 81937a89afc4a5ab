"""True statements about how the rows of a summary compare. Each is empty where it would not hold."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from core.rendering.fields import position
from core.rendering.formats import capitalised, counted, listed, percentage
from core.rendering.outline import Outline
from core.semantic.words import plural

_MOST_NAMED = 3
_MOST_OF_A_TOP = 5


class Comparison:
    """Compares rows by the leading measure. NULLs and partial periods take no part."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._measure = outline.lead or outline.measures[0]
        self._time = outline.time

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

    def leaders(self) -> str:
        """A clause that stands alone."""
        if not self._ranking:
            return ""
        value, rows = self._ranking[0]
        outline, label, figure = self._outline, self._measure.label, self._figure(value)
        if len(rows) == outline.size > 1:
            return f"all {len(rows):,} rows{' shown' * (not outline.is_whole)} have the same {label}, {figure}"
        if not outline.is_metric:
            verb = "tie for" if len(rows) > 1 else "ranks"
            return f"{self._names(rows)} {verb} {self._rank} by {label} among these {outline.size:,} rows, at {figure}"
        verb, label = "tied for" if len(rows) > 1 else "had", label.removeprefix(f"{self._rank} ")
        return f"{self._names(rows)} {verb} the {self._rank} {label}{self._among()}, at {figure}"

    def led_by(self) -> str:
        """The leaders again, as the end of a sentence that has stated the overall figure."""
        outline, measure = self._outline, self._measure
        if len(self._ranking) < 2 or len(outline.measures) > 1 or self._among():
            return f"; {leaders}" if (leaders := self.leaders()) else ""
        value, rows = self._ranking[0]
        if outline.lowest_first or not (measure.additive or measure.counts) or value <= 0:
            return f", and {self._rank} {self.where(rows)}, at {self._figure(value)}"
        share = self._share(rows[:1])
        figure = self._figure(value) + f" ({share})" * bool(share) + " each" * (len(rows) > 1)
        return f", led by {self._names(rows)} with {figure}"

    def top(self) -> str:
        """Names a top N of one key, which comes in the order of its ranking."""
        outline, measure = self._outline, self._measure
        rows = [row for row in range(outline.size) if measure.cells[row] is not None]
        if not outline.is_metric or outline.keys != [outline.ranked] or not rows:
            return ""
        if not self._time:  # added up over months, they are in no order
            rows = [row for _, tied in self._ranking for row in tied]
        end, noun = "bottom" if outline.lowest_first else "top", outline.shape.ranked or outline.keys[0].label
        if outline.ranked is self._time and self._time and self._time.partial:
            noun = self._time.label
        names, figure = [outline.row_name(row) for row in rows], self._figure(measure.amount(rows[0]) or Decimal(0))
        if len(rows) == 1:
            return f"the {end} {noun} by {measure.label} was {names[0]}, at {figure}"
        named = listed([f"{names[0]} ({figure})", *names[1:]], most=_MOST_OF_A_TOP)
        return f"the {end} {len(rows):,} {plural(noun)} by {measure.label} were {named}"

    def share_of_top(self) -> str:
        share, total = self._share(range(self._outline.size)), self._outline.total(self._measure)
        if not (share and total and self.top()):
            return ""
        return f"{'That was' if self._outline.size == 1 else 'Together they made up'} {share} of {self._figure(total)}"

    def runners_up(self) -> str:
        following = self._ranking[1:3]
        if len(self._ranking) < 3:
            return ""
        if any(len(rows) > 1 for _, rows in following):
            following = following[:1]
        parts = [
            f"{self._names(rows)} at {self._figure(value)}{' each' * (len(rows) > 1)}" for value, rows in following
        ]
        several = sum(len(rows) for _, rows in following) > 1
        return f"Next {'came' if self._outline.is_metric else 'come' if several else 'comes'} {listed(parts)}"

    def far_end(self) -> str:
        """Only where the leaders and the runners-up do not reach it."""
        if not self._outline.is_whole or len(self._ranking) < 2 or len(self._values) < 4:
            return ""
        value, rows = self._ranking[-1]
        if all(key.cells[row] is None for key in self._outline.keys for row in rows):
            return ""
        rank = "highest" if self._outline.lowest_first else "lowest"
        return f"The {rank}{self._among()} was {self._figure(value)}, {self.where(rows)}"

    def span(self) -> str:
        assert self._time
        first, last = (pick(self._time.moments, key=self._time.moments.__getitem__) for pick in (min, max))
        if None in self._time.distinct:
            return "overall"
        if first == last:
            return f"{self._time.preposition} {self._time.written(first)}"
        return f"from {self._time.written(first)} to {self._time.written(last)}"

    def first_to_last(self) -> str:
        if len(self._timeline) < 2:
            return ""
        first, last = (f"{self._figure(self._values[row])} {self.where([row])}" for row in self._ends)
        if self._values[self._ends[0]] == self._values[self._ends[1]]:
            return f"{self._measure.label} stood at {first}, and at {last}"
        return f"{self._measure.label} went from {first} to {last}"

    def extreme(self, highest: bool, ends_told: bool) -> str:
        """Not where its figure is in the latest change, or in a headline that goes from first to last."""
        rows = self._extreme_rows(highest)
        told = {*self._latest, *(self._ends if ends_told and rows else ())}
        if not (highest or self._outline.shape.period):
            told |= {*self._timeline[:1]}  # the data may begin halfway through its first period
        if told.issuperset(rows):
            return ""
        rank, figure = "highest" if highest else "lowest", self._figure(self._values[rows[0]])
        label = f" {self._measure.label}" * (len(self._outline.measures) > 1)
        among = self._among() or (" shown" if not self._outline.is_metric else " recorded" * self._has_gaps())
        return f"The {rank}{label}{among} was {figure}, {self.where(rows)}"

    def latest_change(self) -> str:
        if not self._latest:
            return ""
        earlier, later = self._latest
        before, after = self._values[earlier], self._values[later]
        opening = f"{capitalised(self.where([later]))}, {self._measure.label}"
        if before == after:
            return f"{opening} stayed at {self._on_record(later)}"
        is_relative = before > 0 and after >= 0 and self._measure.style.format != "percent"
        change = f" {percentage(abs(after - before) / before)}" if is_relative else ""
        origin = f"{self._on_record(earlier)} {self.where([earlier])}"
        return f"{opening} {'rose' if after > before else 'fell'}{change} to {self._on_record(later)}, from {origin}"

    def partial_periods(self) -> str:
        if not (self._time and self._time.partial):
            return ""
        names = listed([self._time.written(cell) for cell in self._time.partial])
        verb, subject = ("is", "it") if len(self._time.partial) == 1 else ("are", "they")
        consequence = f", so {subject} {verb} not compared" * (self._outline.shape.top is None and bool(self._values))
        return capitalised(f"{names} {verb} only partly covered{consequence}")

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

    @cached_property
    def _latest(self) -> list[int]:
        """The last two periods, if one follows the other. Free SQL does not say whether its last period is over."""
        rows = self._timeline[-2:]
        is_a_step = len(rows) == 2 and round(self._position(rows[1]) - self._position(rows[0]), 6) == 1
        return rows if is_a_step and self._outline.is_metric else []

    @property
    def _rank(self) -> str:
        return "lowest" if self._outline.lowest_first else "highest"

    def _extreme_rows(self, highest: bool) -> list[int]:
        if len(self._ranking) < 2 or len(self._values) < 3:
            return []
        return self._ranking[0 if highest != self._outline.lowest_first else -1][1]

    def _on_record(self, row: int) -> str:
        marks = [word for word in ("high", "low") if self._extreme_rows(word == "high") == [row]]
        return "".join(f"a {word} of " for word in marks) + self._figure(self._values[row])

    def _share(self, rows: Sequence[int]) -> str:
        measure, total = self._measure, self._outline.total(self._measure)
        part = sum((measure.amount(row) or 0 for row in rows), Decimal(0))
        is_a_part = measure.additive and total is not None and min(measure.known) >= 0 and 0 < part < total
        return percentage(part / total) if is_a_part and total else ""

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
        return self._outline.figure(self._measure, value)

    def _names(self, rows: Sequence[int]) -> str:
        names = [self._outline.row_name(row) for row in rows[:_MOST_NAMED]]
        if len(rows) > _MOST_NAMED:
            names[-1] = counted(len(rows) - _MOST_NAMED + 1, "other")
        return listed(names)
