"""Where a request came from."""

from dataclasses import dataclass

from core.delivery.place import Place
from core.linking.links import Identity

SCHEDULED = "schedule"
"""The way in of a run that nobody is watching."""


@dataclass(frozen=True)
class Origin:
    way: str
    """The way in: a chat platform's name, or "cli"."""
    sender: Identity | None = None
    place: Place | None = None
    operator: str | None = None
    """Who, on the server's own machine, is acting as the person; or which schedule is."""

    def __str__(self) -> str:
        if self.place:
            return f"{self.way}:{'direct' if self.place.person else self.place.id}"
        return f"{self.way}:{self.operator}" if self.operator else self.way
