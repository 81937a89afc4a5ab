"""One column of a result, with the part it plays and the way its values are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from core.data.rows import Cell, Column
from core.rendering import column_names
from core.rendering.formats import MONTHS, NumberStyle, capitalised, exact, one_line, period_name, places_for
from core.semantic.answer_shape import AnswerShape, Grain

Role = Literal["measure", "time", "step", "category", "code"]
"""A step is a number that only puts rows in order, such as an hour. A code names one thing, such as an id."""

MONTHS_IN: dict[Grain, int] = {"year": 12, "quarter": 3, "month": 1}
_SAMPLE = 1000
_PERIOD_TEXT = re.compile(r"\d{4}-(0[1-9]|1[0-2])(-\d\d)?")
_CALENDAR_NAMES = (*MONTHS, "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SEQUENCE_TEXT = re.compile(
    r"[<>≤≥=$€£ -]*\d|(Q|H|W|FY|Week|Day|Step|Stage) ?\d|("
    + "|".join(f"{name[:3]}({name[3:]})?" for name in _CALENDAR_NAMES)
    + r")\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    """What a chart calls it: the column's name, with a number added if an earlier column has the same."""
    column: Column
    cells: Sequence[Cell]
    shape: AnswerShape

    @cached_property
    def label(self) -> str:
        return one_line(column_names.label(self.column.name), 60)

    @property
    def heading(self) -> str:
        return capitalised(self.label)

    @cached_property
    def distinct(self) -> list[Cell]:
        return list(dict.fromkeys(self.cells))

    @cached_property
    def role(self) -> Role:
        name, column = self.column.name, self.column
        if name in self.shape.measures and column.is_number:
            return "measure"
        if self.moments:
            return "time"
        if column.kind == "integer" and column_names.names_a_step(name):
            return "step"
        if column_names.names_a_code(name):
            return "code" if column.is_number or not self.shape.measures else "category"
        if not column.is_number:
            return "category"
        return "step" if self.shape.measures else "measure"

    @cached_property
    def moments(self) -> dict[Cell, datetime]:
        """When each cell is, by the clock on the wall. Empty unless all that are not NULL are times."""
        cells = (cell for cell in self.distinct if cell is not None)
        try:
            if self.column.is_time:
                return {cell: wall_time(str(cell)) for cell in cells}
            if self._holds_years():
                return {cell: wall_time(f"{cell}-01-01") for cell in cells}
            if all(cell is None or _PERIOD_TEXT.fullmatch(str(cell)) for cell in self.cells):
                return {cell: wall_time(f"{cell}-01"[:10]) for cell in cells}
        except ValueError:  # DuckDB also has dates before year 1, after 9999 and at infinity
            pass
        return {}

    @cached_property
    def grain(self) -> Grain | None:
        """The period that each of its times stands for. None when they are instants."""
        starts = self.moments.values()
        if any(start.time() != time.min for start in starts):
            return None
        if not self.column.is_time:
            return "year" if self._holds_years() else "month" if len(str(next(iter(self.moments)))) == 7 else "day"
        fitting: list[Grain] = [grain for grain, months in MONTHS_IN.items() if _all_begin(self.moments, months)]
        if len({start.weekday() for start in starts}) == 1:
            fitting.append("week")
        if self.shape.grain in (*fitting, "day"):
            return self.shape.grain
        named = [grain for grain in fitting if grain in column_names.words(self.name)]
        unnamed = [grain for grain in fitting if grain != "week" and len(starts) >= 3]
        return next(iter(named or unnamed), "day")

    @property
    def preposition(self) -> str:
        return "on" if self.grain in (None, "day") else "in"

    @cached_property
    def partial(self) -> list[Cell]:
        """Its cells whose period is only partly covered, earliest first."""
        if not (self.shape.partial and self.column.is_time):
            return []
        return sorted((cell for cell in self.moments if str(cell)[:10] in self.shape.partial), key=str)

    @cached_property
    def is_sequence(self) -> bool:
        """Whether its values follow one another, as times, hours, weekdays and age bands do."""
        if self.role != "category":
            return self.role != "code"
        sample = [str(cell) for cell in self.distinct[:_SAMPLE] if cell is not None]
        return 2 * sum(_SEQUENCE_TEXT.match(text) is not None for text in sample) > len(sample)

    @cached_property
    def numbers(self) -> list[float | None]:
        return [None if cell is None else float(cell) for cell in self.cells]

    @cached_property
    def known(self) -> list[float]:
        return [number for number in self.numbers if number is not None]

    @cached_property
    def largest(self) -> float:
        return max(map(abs, self.known), default=0.0)

    @cached_property
    def direction(self) -> Literal["rising", "falling"] | None:
        """Which way the rows are sorted by it, if they are."""
        values: list[Any] = self.known if self.column.is_number else [cell for cell in self.cells if cell is not None]
        if len(values) < 2 or values[0] == values[-1]:
            return None
        falling = values[0] > values[-1]
        in_order = all(a == b or (a > b) == falling for a, b in pairwise(values))
        return ("falling" if falling else "rising") if in_order else None

    @property
    def additive(self) -> bool | None:
        """None when nothing says whether its rows may be added up."""
        if measure := self.shape.measures.get(self.column.name):
            return measure.additive
        return False if column_names.names_no_sum(self.column.name) else None

    @property
    def counts(self) -> bool:
        measure = self.shape.measures.get(self.column.name)
        return bool(measure and measure.counts)

    @cached_property
    def style(self) -> NumberStyle:
        measure = self.shape.measures.get(self.column.name)
        places = places_for(exact(cell) for cell in self.cells[:_SAMPLE] if cell is not None)
        if self.column.kind == "decimal" and (first := next((cell for cell in self.cells if cell is not None), None)):
            places = max(places, min(2, len(str(first).partition(".")[2])))
        return NumberStyle(measure.format if measure else "number", self.shape.currency, places)

    def amount(self, row: int) -> Decimal | None:
        cell = self.cells[row]
        return None if cell is None else exact(cell)

    def written(self, cell: Cell, brief: bool = False) -> str:
        if cell is None:
            return "(no value)"
        if self.role == "measure":
            return self.style.full(exact(cell))
        if self.role == "time":
            return period_name(self.moments[cell], self.grain, brief)
        if isinstance(cell, bool):
            return "Yes" if cell else "No"
        return one_line(str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)) or "(empty)"

    def _holds_years(self) -> bool:
        return column_names.names_a_year(self.column.name) and all(
            cell is None or re.fullmatch(r"(1[5-9]|2[01])\d\d", str(cell)) for cell in self.distinct
        )


def wall_time(iso: str) -> datetime:
    moment = datetime.fromisoformat(iso)
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def position(moment: datetime, grain: Grain | None) -> float:
    """Where a time lies on an axis on which one period follows another at a distance of 1."""
    if grain in MONTHS_IN:
        return (moment.year * 12 + moment.month - 1) / MONTHS_IN[grain]
    days = moment.toordinal() + (moment.hour * 3600 + moment.minute * 60 + moment.second) / 86400
    return days / 7 if grain == "week" else days + moment.microsecond / 86400e6


def _all_begin(moments: dict[Cell, datetime], months: int) -> bool:
    return all(start.day == 1 and (start.month - 1) % months == 0 for start in moments.values())
