"""A statement that is ready to be sent."""

from dataclasses import dataclass

from core.access.policy import Footprint
from core.data.table import Live


@dataclass(frozen=True)
class Remote:
    live: Live
    """Of any table that it reads, as they all have one source."""
    sql: str
    headings: tuple[str, ...]
    whole: tuple[bool, ...]
    """For each column, whether it should hold whole numbers. PostgreSQL gives their sums as decimals."""
    footprint: Footprint = frozenset()
