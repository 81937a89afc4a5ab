"""The company's shared definitions."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["number", "currency", "percent"]


@dataclass(frozen=True)
class Metric:
    """An aggregate over one table, or (with `ratio`, and no table or SQL) one metric divided by another."""

    name: str
    table_id: str | None = None
    sql: str | None = None
    time: str | None = None
    """The date or timestamp that periods apply to: `column`, of the metric's table unless `time_table_id` is set."""
    time_table_id: str | None = None
    ratio: tuple[str, str] | None = None
    synonyms: tuple[str, ...] = ()
    format: Format = "number"
    description: str = ""


@dataclass(frozen=True)
class Dimension:
    name: str
    table_id: str
    sql: str
    synonyms: tuple[str, ...] = ()
    description: str = ""


@dataclass(frozen=True)
class Join:
    """Many rows of one table to one row of another."""

    from_table_id: str
    from_column: str
    to_table_id: str
    to_column: str


@dataclass(frozen=True)
class Definitions:
    metrics: tuple[Metric, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    joins: tuple[Join, ...] = ()
