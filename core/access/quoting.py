"""A refusal can repeat values from the data, and then has a footprint as a result does."""

from core.access.policy import Footprint
from core.errors import Refusal


class QuotesData(Refusal):
    def __init__(self, message: str, footprint: Footprint = frozenset()) -> None:
        super().__init__(message)
        self.footprint = footprint


def quoted_by(refusal: Refusal) -> Footprint:
    return refusal.footprint if isinstance(refusal, QuotesData) else frozenset()
