"""A SELECT statement, laid out for people to read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.data.table import quote_name

Lines = Sequence[str]
"""SQL is indented line by line as it is built, never split afterwards: a quoted value may hold a line break."""


@dataclass(frozen=True)
class Select:
    keys: Mapping[str, str]
    """What it groups by: the SQL of each, by the column's name."""
    figures: Mapping[str, str | Lines]
    source: Lines
    """From FROM to the end of WHERE."""
    comments: Mapping[str, str] = field(default_factory=dict)
    """By the name of the column that each stands above. Never a user's text, which could break out of its line."""

    def lines(self) -> list[str]:
        items = [[*self._comment(name), *_item(name, sql)] for name, sql in (*self.keys.items(), *self.figures.items())]
        for item in items[:-1]:
            item[-1] += ","
        positions = ", ".join(str(position) for position in range(1, len(self.keys) + 1))
        grouping = [f"GROUP BY {positions}"] if self.keys else []
        return ["SELECT", *indented([line for item in items for line in item]), *self.source, *grouping]

    def _comment(self, name: str) -> list[str]:
        return [f"-- {self.comments[name]}"] if name in self.comments else []


def indented(lines: Lines) -> list[str]:
    return [f"  {line}" for line in lines]


def _item(name: str, sql: str | Lines) -> list[str]:
    alias = quote_name(name)
    if isinstance(sql, str):
        return [sql if sql == alias else f"{sql} AS {alias}"]
    return ["(", *indented(sql), f") AS {alias}"]
