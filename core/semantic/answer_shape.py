"""What is known about a result beyond its rows, so that it can be worded and drawn well."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from core.data.rows import Cell
from core.semantic.definitions import Format

Grain = Literal["day", "week", "month", "quarter", "year"]
ChartType = Literal["bar", "horizontal_bar", "grouped_bar", "stacked_bar", "line", "area", "pie", "scatter", "kpi"]


@dataclass(frozen=True)
class Measure:
    format: Format = "number"
    additive: bool = False
    """Whether its rows may be added up: true of a sum or a count, false of an average, a ratio or a distinct count."""
    total: Cell = None
    """Its value over all groups, also those beyond a top N, where a query worked that out."""
    counts: bool = False
    """Whether it says how many things there are."""
    change: str = ""
    """How it compares with the period before, for its tile: "▲ 12.5% from $800"."""


@dataclass(frozen=True)
class AnswerShape:
    """Of free SQL only the title may be known; a metric query knows it all."""

    title: str = ""
    """What is shown: "Revenue by country"."""
    period: str = ""
    """The dates used: "1 January to 31 December 2023"."""
    filters: tuple[str, ...] = ()
    """One phrase each: "country: France"."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    """By column name. When empty, the columns' kinds are all there is to go by."""
    grain: Grain | None = None
    """Set when a column holds the first day of each day, week, month, quarter or year."""
    partial: tuple[str, ...] = ()
    """Those first days (ISO) whose period is only partly covered, by the question's dates or because it is not over."""
    top: int | None = None
    """Set when only the highest (or, with `ascending`, the lowest) groups were asked for."""
    ascending: bool = False
    ranked: str = ""
    """What a top N is of: "country", or "full month" where partly covered ones give way."""
    currency: str | None = None
    """The workspace's ISO 4217 code. Without one, amounts have two decimals and no sign."""
