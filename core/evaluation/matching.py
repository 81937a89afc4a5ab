"""Whether a result holds the values of the right one, whatever its columns are called and however they are arranged."""

import contextlib
import math
from collections.abc import Sequence
from itertools import pairwise

from core.data.rows import Cell, Column, Rows
from core.rendering.fields import wall_time

Value = tuple[str, int | float]
"""A text, or a number after a mark that no text starts with. All values can then be sorted together."""

_NUMBER, _NULL = "#", ("", 0)
_NOISE = 1e-9
_HALF_A_CENT = 0.005 + 1e-12
_MOST_LOST_TO_ROUNDING = 0.01


def matches(gold: Rows, given: Rows, *, ordered: bool) -> bool:
    if gold.truncated or given.truncated or gold.row_count != given.row_count:
        return False
    return not gold.rows or _can_pair(_columns(gold), _columns(given), [], ordered)


def _can_pair(gold: list[list[Value]], spare: list[list[Value]], paired: list[list[Value]], ordered: bool) -> bool:
    """Finds a column for each of the gold ones, such that whole rows agree and not only columns."""
    if len(paired) == len(gold):
        return not ordered or _in_order(gold, paired)
    wanted = _sorted_rows(gold[: len(paired) + 1])
    return any(
        column not in spare[:index]
        and all(map(_all_close, wanted, _sorted_rows([*paired, column])))
        and _can_pair(gold, [*spare[:index], *spare[index + 1 :]], [*paired, column], ordered)
        for index, column in enumerate(spare)
    )


def _in_order(gold: list[list[Value]], given: list[list[Value]]) -> bool:
    """Rows that tie may come in any order, so where the gold is seen to be sorted by some columns, only those count."""
    pairs = list(zip(gold, given, strict=True))
    return all(_all_close(*pair) for pair in [pair for pair in pairs if _is_sorted(pair[0])] or pairs)


def _is_sorted(column: list[Value]) -> bool:
    return len({a < b for a, b in pairwise(value for value in column if value != _NULL) if a != b}) == 1


def _sorted_rows(columns: list[list[Value]]) -> list[tuple[Value, ...]]:
    def key(row: tuple[Value, ...]) -> tuple[object, ...]:
        return [text for text, _ in row], [round(number, 2) for _, number in row], row

    return sorted(zip(*columns, strict=True), key=key)


def _all_close(gold: Sequence[Value], given: Sequence[Value]) -> bool:
    return all(a == b or (a[0] == b[0] and _is_close(a[1], b[1])) for a, b in zip(gold, given, strict=True))


def _is_close(a: float, b: float) -> bool:
    if isinstance(a, int) and isinstance(b, int):
        return a == b
    is_rounded = abs(a - b) <= _HALF_A_CENT and math.isclose(a, b, rel_tol=_MOST_LOST_TO_ROUNDING)
    return is_rounded or math.isclose(a, b, rel_tol=_NOISE)


def _columns(rows: Rows) -> list[list[Value]]:
    return [[_value(column, row[index]) for row in rows.rows] for index, column in enumerate(rows.columns)]


def _value(column: Column, cell: Cell) -> Value:
    if cell is None:
        return _NULL
    if column.is_number or column.kind == "boolean":
        return _NUMBER, int(cell) if column.kind in ("integer", "boolean") else float(cell)
    if column.is_time:
        with contextlib.suppress(ValueError):  # DuckDB also has dates that Python has not
            cell = str(wall_time(str(cell))).removesuffix(" 00:00:00")
    return f"'{cell}", 0
