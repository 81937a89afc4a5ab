"""What is measured of a table, what counts as a fault, and what is worth holding it to later."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from core.rendering.formats import counted

Test = Literal["nulls", "duplicates", "negatives", "largest", "orphans", "age"]

_RARE = 0.01
_HEADROOM = 10


@dataclass(frozen=True)
class Reading:
    test: Test
    column: str
    """Empty for whole rows."""
    value: float
    """A count of rows; for `largest` the value, and for `age` days."""
    allowed: float | None = None
    """The most that is sound, where that is known without a saved check."""
    parent: str = ""


@dataclass(frozen=True)
class Check:
    test: Test
    column: str
    most: float
    parent: str = ""

    def is_of(self, reading: Reading) -> bool:
        return (self.test, self.column, self.parent) == (reading.test, reading.column, reading.parent)


def is_fault(reading: Reading, checks: Sequence[Check]) -> bool:
    most = next((check.most for check in checks if check.is_of(reading)), reading.allowed)
    return most is not None and reading.value > most


def is_odd(reading: Reading, rows: int) -> bool:
    """A column that is often empty or negative is meant to be. One that seldom is may be worth a look."""
    return reading.test in ("nulls", "negatives") and 0 < reading.value <= rows * _RARE


def learn(readings: Sequence[Reading]) -> tuple[Check, ...]:
    """Only what holds today, with room for ordinary growth."""
    limits = ((reading, _limit(reading)) for reading in readings if not is_fault(reading, ()))
    return tuple(Check(r.test, r.column, most, r.parent) for r, most in limits if most is not None)


def _limit(reading: Reading) -> float | None:
    if reading.test == "largest":
        return reading.value * _HEADROOM if reading.value > 0 else None
    if reading.test == "age":
        return reading.allowed
    return None if reading.value else 0


def told(reading: Reading) -> str:
    column, count = reading.column, int(reading.value)
    rows = counted(count, "row")
    return {
        "nulls": f"{column} is empty in {rows}",
        "duplicates": f"{column} repeats in {rows}" if column else f"an earlier row is repeated whole in {rows}",
        "negatives": f"{column} is negative in {rows}",
        "largest": f"{column} reaches {reading.value:,.2f}".removesuffix(".00"),
        "orphans": f"{column} has no match in {reading.parent} in {rows}",
        "age": f"the latest {column} is {counted(count, 'day') + ' old' if count else 'today'}",
    }[reading.test]
