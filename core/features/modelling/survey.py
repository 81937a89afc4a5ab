"""Counts that tell keys, categories and amounts apart, read as the person who asked."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.access.policy import Footprint, Read
from core.data.catalog import VisibleTable
from core.data.rows import Cell, Column
from core.data.table import quote_name
from core.features.modelling.naming import noun_of
from core.rendering.column_names import words
from core.workspace.reader import Reader
from core.workspace.view import View

_ROWS_SAMPLED = 100_000


@dataclass(frozen=True)
class Field:
    column: Column
    filled: int
    distinct: int
    size: float
    """Of text, its average length. Of a number, the largest."""
    has_addresses: bool = False
    """Whether it holds e-mail or web addresses."""

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(words(self.name))

    @property
    def is_text(self) -> bool:
        return _is_text(self.column)

    def mentions(self, vocabulary: frozenset[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)


@dataclass(frozen=True, eq=False)
class Surveyed:
    visible: VisibleTable
    rows: int
    """In the sample."""
    fields: tuple[Field, ...]
    """Without the columns that are masked or empty, as nothing can be learnt of those."""

    @property
    def id(self) -> str:
        return self.visible.table.id

    @property
    def name(self) -> str:
        return self.visible.name

    @cached_property
    def noun(self) -> tuple[str, ...]:
        return noun_of(self.visible.table.name)

    @cached_property
    def keys(self) -> tuple[Field, ...]:
        return tuple(f for f in self.fields if f.distinct == self.rows and f.column.kind in ("integer", "text"))


class Surveyor:
    def __init__(self, reader: Reader, view: View) -> None:
        self._reader = reader
        self._view = view
        self.reads: Footprint = frozenset()

    async def row(self, sql: str) -> tuple[Cell, ...]:
        queried = await self._reader.recall(self._view, sql)
        self.reads |= queried.footprint
        return queried.rows.rows[0]

    async def survey(self, visible: VisibleTable) -> Surveyed:
        columns = [column for column in visible.columns if column.name not in visible.masks and _is_plain(column)]
        figures = ", ".join(("count(*)", *(sql for column in columns for sql in _figures(column))))
        names = ", ".join(quote_name(column.name) for column in columns) or "1"
        sample = f"SELECT {names} FROM {visible.sql_name} LIMIT {_ROWS_SAMPLED}"
        rows, *cells = (float(cell or 0) for cell in await self.row(f"SELECT {figures} FROM ({sample}) AS sampled"))
        fields = (
            Field(column, int(filled), int(distinct), size, addresses * 2 > filled)
            for column, filled, distinct, size, addresses in zip(columns, *(cells[n::4] for n in range(4)), strict=True)
            if filled
        )
        return Surveyed(visible, int(rows), tuple(fields))


def naming(tables: Iterable[VisibleTable]) -> Footprint:
    return frozenset(Read.naming(visible.table.id) for visible in tables)


def _is_text(column: Column) -> bool:
    return column.type == "VARCHAR" or column.type.startswith("ENUM")


def _is_plain(column: Column) -> bool:
    return column.kind != "text" or _is_text(column) or column.type == "UUID"


def _figures(column: Column) -> tuple[str, str, str, str]:
    name = quote_name(column.name)
    counts = f"count({name})", f"count(DISTINCT {name})"
    if column.type == "VARCHAR":
        return (
            *counts,
            f"avg(length({name}))",
            f"count(CASE WHEN {name} LIKE '%_@_%' OR {name} LIKE '%://%' THEN 1 END)",
        )
    return *counts, f"max({name})" if column.is_number else "0", "0"
