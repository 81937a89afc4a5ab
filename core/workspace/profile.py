"""What a table's columns hold, as one person sees them: date ranges, and the values of categories."""

from collections.abc import Callable, Iterable, Mapping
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

    def only(self, allowed: Callable[[Footprint], bool]) -> "Profile":
        """Without the hints on columns whose footprint is not allowed."""

        def footprint_of(columns: Iterable[str]) -> Footprint:
            return frozenset(r if r.inherited else replace(r, columns=frozenset(columns)) for r in self.footprint)

        hints = {column: hint for column, hint in self.hints.items() if allowed(footprint_of([column]))}
        return Profile(hints, footprint_of(hints) if hints else frozenset())

    def notes(self, column: str, visible: VisibleTable, described: Mapping[str, str]) -> str:
        masked = "masked" if column in visible.masks else ""
        return "; ".join(filter(None, (masked, described.get(column), self.hints.get(column))))


async def profile_table(reader: Reader, view: View, visible: VisibleTable) -> Profile:
    if visible.table.live:  # sampling would scan a warehouse at every prompt
        return Profile({}, frozenset())
    unmasked = [column for column in visible.table.columns if column.name not in visible.masks]
    categories = await _categories(reader, view, visible, [c for c in unmasked if c.type == "VARCHAR"])
    columns = [column for column in unmasked if column.is_time or column in categories]
    if not columns:
        return Profile({}, frozenset())
    parts = ", ".join(_range(column) if column.is_time else _values(column) for column in columns)
    queried = await reader.recall(view, f"SELECT {parts} FROM {visible.sql_name}")
    hints = {column.name: str(hint) for column, hint in zip(columns, queried.rows.rows[0], strict=True) if hint}
    return Profile(hints, queried.footprint)


async def _categories(reader: Reader, view: View, visible: VisibleTable, texts: list[Column]) -> list[Column]:
    """The columns whose few values repeat, or that a small lookup table lists."""
    if not texts:
        return []
    names = [quote_name(column.name) for column in texts]
    repeats = 1 if len(visible.table.columns) <= 2 else 2
    tests = ", ".join(
        f"count(DISTINCT {name}) <= least({_MOST_CATEGORIES}, count({name}) / {repeats})" for name in names
    )
    sample = f"SELECT {', '.join(names)} FROM {visible.sql_name} LIMIT {_ROWS_SAMPLED}"
    (verdicts,) = (await reader.recall(view, f"SELECT {tests} FROM ({sample})")).rows.rows
    return [column for column, is_category in zip(texts, verdicts, strict=True) if is_category]


def _range(column: Column) -> str:
    name = quote_name(column.name)
    return f"min({name})::DATE || ' to ' || max({name})::DATE"


def _values(column: Column) -> str:
    first = f"min(DISTINCT {quote_name(column.name)}, {_VALUES_SHOWN + 1})"
    quoted = f"chr(39) || replace(left(v, {_VALUE_LENGTH}), chr(10), ' ') || chr(39)"
    listed = f"array_to_string(list_transform({first}[:{_VALUES_SHOWN}], lambda v: {quoted}), ', ')"
    return f"{listed} || if(len({first}) > {_VALUES_SHOWN}, ', …', '')"
