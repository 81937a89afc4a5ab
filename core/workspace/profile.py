"""What a table's columns hold, as one person sees them: date ranges, and the values of categories."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.access.policy import Footprint
from core.data.catalog import VisibleTable
from core.data.rows import Column
from core.data.table import quote_name
from core.workspace.reader import Reader
from core.workspace.view import View

_ROWS_SAMPLED = 20_000
_MOST_CATEGORIES = 30
_VALUES_SHOWN = 8
_VALUE_LENGTH = 40


@dataclass(frozen=True)
class Profile:
    hints: dict[str, str]
    """By column name."""
    footprint: Footprint

    def notes(self, column: str, visible: VisibleTable, described: Mapping[str, str]) -> str:
        masked = "masked" if column in visible.masks else ""
        return "; ".join(filter(None, (masked, described.get(column), self.hints.get(column))))


async def profile_table(reader: Reader, view: View, visible: VisibleTable) -> Profile:
    columns = [c for c in visible.table.columns if c.name not in visible.masks and (c.is_time or c.type == "VARCHAR")]
    if not columns:
        return Profile({}, frozenset())
    lookup = len(visible.table.columns) <= 2
    parts = ", ".join(_range(c, visible) if c.is_time else _categories(c, lookup) for c in columns)
    queried = await reader.recall(
        view, f"SELECT {parts} FROM (SELECT {_names(columns)} FROM {visible.sql_name} LIMIT {_ROWS_SAMPLED})"
    )
    hints = {column.name: str(hint) for column, hint in zip(columns, queried.rows.rows[0], strict=True) if hint}
    return Profile(hints, frozenset(replace(read, columns=frozenset(hints)) for read in queried.footprint))


def _names(columns: list[Column]) -> str:
    return ", ".join(quote_name(column.name) for column in columns)


def _range(column: Column, visible: VisibleTable) -> str:
    name = quote_name(column.name)
    return f"(SELECT min({name})::DATE || ' to ' || max({name})::DATE FROM {visible.sql_name})"


def _categories(column: Column, lookup: bool) -> str:
    """Only values that repeat are categories, except in a lookup table. Names and addresses stay out."""
    name = quote_name(column.name)
    distinct = f"count(DISTINCT {name})"
    is_category = f"{distinct} <= {_MOST_CATEGORIES}" + ("" if lookup else f" AND {distinct} * 2 <= count({name})")
    values = f"list_sort(list(DISTINCT left({name}, {_VALUE_LENGTH})) FILTER ({name} IS NOT NULL))[:{_VALUES_SHOWN}]"
    quoted = f"array_to_string(list_transform({values}, lambda v: to_json(v)::VARCHAR), ', ')"
    return f"CASE WHEN {is_category} THEN {quoted} || if({distinct} > {_VALUES_SHOWN}, ', …', '') END"
