"""What a query returns, in the one encoding that the model, the API, charts and files all read."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["integer", "decimal", "float", "boolean", "date", "timestamp", "text"]

Cell = str | int | float | bool | None
"""Decimals are exact strings, dates and timestamps ISO strings, and infinity and NaN are None.

Any type without a kind of its own (time, interval, UUID, list, struct, blob) is of kind `text`.
"""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """DuckDB's name for it, such as DECIMAL(10,2)."""
    kind: Kind

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "decimal", "float")

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "timestamp")


@dataclass(frozen=True)
class Rows:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    row_count: int
    """How many rows the query gave, also when fewer were kept."""

    @property
    def truncated(self) -> bool:
        return self.row_count > len(self.rows)

    def as_json(self) -> dict[str, object]:
        names = [column.name for column in self.columns]
        return {"columns": names, "rows": self.rows, "row_count": self.row_count, "truncated": self.truncated}
