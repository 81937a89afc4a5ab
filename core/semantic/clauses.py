"""The parts that a plain question is made of."""

from dataclasses import dataclass
from typing import Literal

from core.semantic.answer_shape import ChartType
from core.semantic.periods import YEARLESS
from core.semantic.query import Filter
from core.semantic.words import fold


@dataclass(frozen=True)
class Mode:
    """How the question stands to the one before: "change", "add", or "either" if it may also be a new one."""

    name: str


@dataclass(frozen=True)
class Metrics:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Qualifier:
    """Leads up to metrics: "count" (how many), "amount" (how much), "sum" (total) or "rank" (top 5 countries by)."""

    kind: str


@dataclass(frozen=True)
class By:
    names: tuple[str, ...]
    manner: str
    """One of "by", "each" (per, for each), "adverb" (monthly) and "split" (break it down by)."""


@dataclass(frozen=True)
class Top:
    count: int
    ascending: bool
    name: str | None
    judges: bool = False
    """Whether it says best or worst, which is highest or lowest only for some metrics."""
    before_metric: Qualifier | None = None
    """Set for "which country had the most", which a metric must follow."""


@dataclass(frozen=True)
class OverTime:
    """A breakdown by whichever grain suits the period."""


@dataclass(frozen=True)
class When:
    words: str

    @property
    def may_be_a_value(self) -> bool:
        """May is also a name, and March a town."""
        return fold(self.words) in YEARLESS


@dataclass(frozen=True)
class Where:
    filter: Filter
    bare: bool
    """Whether it is just values, with no "for" or "only" to say what they are."""


@dataclass(frozen=True)
class Everything:
    """No filter on a dimension: "all countries"."""

    dimension: str


@dataclass(frozen=True)
class Chart:
    type: ChartType | Literal["table"]


Clause = Mode | Metrics | Qualifier | By | Top | OverTime | When | Where | Everything | Chart
Reading = tuple[Clause, ...]
