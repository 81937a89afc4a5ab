"""A result seen as measures and the keys that break them down. Charts, sentences and previews all start here."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from core.data.rows import Cell, Column, Rows
from core.rendering import column_names
from core.rendering.fields import Field
from core.rendering.formats import exact, listed, one_line
from core.semantic.answer_shape import AnswerShape

_MOST_COLUMNS_OF_A_SUMMARY = 6
_SCALES_APART = 12


class Outline:
    def __init__(self, rows: Rows, shape: AnswerShape) -> None:
        self.rows, self.shape, self.size = rows, shape, len(rows.rows)
        seen: Counter[str] = Counter()
        self.fields: list[Field] = []
        for index, column in enumerate(rows.columns):
            seen[column.name] += 1
            name = column.name if seen[column.name] == 1 else f"{column.name} {seen[column.name]}"
            self.fields.append(Field(name, column, [row[index] for row in rows.rows], shape))

    @property
    def is_metric(self) -> bool:
        return bool(self.shape.measures)

    @property
    def is_whole(self) -> bool:
        """Whether every group is known to be here. Free SQL may have a LIMIT, so it never is."""
        return self.is_metric and self.shape.top is None and not self.rows.truncated

    @cached_property
    def measures(self) -> list[Field]:
        return [field for field in self.fields if field.role == "measure"]

    @cached_property
    def labels(self) -> list[Field]:
        return [field for field in self.fields if field.role != "measure"]

    @cached_property
    def keys(self) -> list[Field]:
        """The labels that tell rows apart, without a constant, or an id or a rank that stands beside a name."""
        varying = [field for field in self.labels if len(field.distinct) > 1] or self.labels
        names = [field for field in varying if field.role != "code" and "rank" not in column_names.words(field.name)]
        is_named = any(field.role == "category" for field in names) or all(field.role != "code" for field in varying)
        return names if names and is_named and self.tells_apart(names) else varying

    @cached_property
    def is_crossed(self) -> bool:
        """Whether two keys form a grid, as country and month do, and country and city do not."""
        if len(self.keys) != 2 or self._is_a_person:
            return False
        return not any(self.tells_apart([key]) for key in self.keys)

    @cached_property
    def joined_key(self) -> Field | None:
        """Several keys that name one thing, such as a first and a last name, as one."""
        if len(self.keys) < 2 or self.is_crossed or any(key.role != "category" for key in self.keys):
            return None
        name = "name" if self._is_a_person else listed([key.label for key in self.keys])
        cells = [self.row_name(row) for row in range(self.size)]
        return Field(" + ".join(key.name for key in self.keys), Column(name, "VARCHAR", "text"), cells, self.shape)

    @cached_property
    def lead(self) -> Field | None:
        """The measure that the answer is about: the first, unless free SQL is sorted by another."""
        filled = [field for field in self.measures if field.known]
        if not self.is_metric and self.size > 2 and not any(key.role == "time" for key in self.keys):
            filled.sort(key=lambda field: field.direction is None)
        return filled[0] if filled else None

    @cached_property
    def is_summary(self) -> bool:
        """Whether it gives figures by group, as against a list of records."""
        if self.lead is None or not self.keys or not self.tells_apart(self.keys):
            return False
        if self.is_metric:
            return True
        if len(self.fields) > _MOST_COLUMNS_OF_A_SUMMARY or column_names.names_a_coordinate(self.lead.name):
            return False
        ids = (field for field in self.labels if field.role == "code" and field.column.is_number)
        is_grouped = not any(self.tells_apart([field]) for field in ids) and (len(self.keys) == 1 or self.is_crossed)
        return is_grouped or self.lead.direction is not None

    def row_name(self, row: int) -> str:
        """Such as "France", "customer id 6" or "France in March 2023"."""
        when = next((key for key in self.keys if key.role == "time" and key.cells[row] is not None), None)
        names = []
        for key in self.keys:
            if key is not when:
                cell, name = key.cells[row], one_line(key.written(key.cells[row]), 60)
                speaks_for_itself = isinstance(cell, str) and cell.strip() and not key.column.is_number
                names.append(name if speaks_for_itself else f"{key.label} {name}")
        name = (" " if self._is_a_person else " / ").join(names)
        if when is None:
            return name
        return f"{name} {when.preposition} " * bool(name) + when.written(when.cells[row])

    @property
    def _is_a_person(self) -> bool:
        return [key.label for key in self.keys if key.role != "time"] == ["first name", "last name"]

    def tells_apart(self, fields: Sequence[Field]) -> bool:
        if len(fields) == 1:
            return len(fields[0].distinct) == self.size
        return self.size == 1 or len(set(zip(*(field.cells for field in fields), strict=True))) == self.size

    def runs_in_order(self, key: Field) -> bool:
        """Whether a key is to be read in its own order. The months of "top 3 months" are a ranking instead."""
        if not key.is_sequence:
            return False
        if self.lead is None or key.role == "measure" or not self.tells_apart([key]):
            return True
        if self.is_metric and key.role != "category":
            return self.shape.top is None or key is not self.ranked
        return self.lead.direction is None or key.direction is not None

    @property
    def lowest_first(self) -> bool:
        if self.is_metric:
            return self.shape.ascending
        return self.size > 2 and self.lead is not None and self.lead.direction == "rising"

    def total(self, field: Field) -> Decimal | None:
        """A measure over all groups, where a query worked that out or the rows are known to add up to it."""
        measure = self.shape.measures.get(field.column.name)
        if measure and measure.total is not None:
            return exact(measure.total)
        if field.additive and self.is_whole and field.known:
            return sum((exact(cell) for cell in field.cells if cell is not None), Decimal(0))
        return None

    def figure(self, field: Field, value: Decimal) -> str:
        """As a sentence states it."""
        return field.style.prose(value, max(field.largest, float(abs(self.total(field) or value))))

    @property
    def time(self) -> Field | None:
        return next((key for key in self.labels if key.role == "time"), None)

    @property
    def ranked(self) -> Field | None:
        """What a top N is of: the first dimension or, without one, the periods."""
        return next((key for key in self.labels if not (self.shape.grain and key is self.time)), self.time)

    def rolled_up(self, over_time: bool = False) -> "Outline":
        """Revenue by country and month as revenue by country, or by month, where adding up is known to be right."""
        lead = self.lead
        key = next((key for key in self.keys if (key.role == "time") == over_time), None)
        if not (self.is_crossed and key and lead and lead.additive) or self.rows.truncated:
            return self
        if self.shape.top and key is not self.ranked:  # only that has all its rows
            return self
        sums: dict[Cell, Decimal] = {}
        for cell, amount in zip(key.cells, lead.cells, strict=True):
            if amount is not None:
                sums[cell] = sums.get(cell, 0) + exact(amount)
        rows = tuple((cell, str(sums[cell]) if cell in sums else None) for cell in key.distinct)
        return Outline(Rows((key.column, lead.column), rows, len(rows)), self.shape)


def share_a_scale(measures: Sequence[Field]) -> bool:
    """Whether measures can be read off one axis: the same unit, and none so small that it would lie flat."""
    sizes = [field.largest for field in measures if field.largest]
    units = {field.style.format for field in measures}
    return len(units) == 1 and (not sizes or max(sizes) <= _SCALES_APART * min(sizes))
