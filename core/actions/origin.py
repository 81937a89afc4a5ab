"""Where a request came from."""

from dataclasses import dataclass

from core.delivery.place import Place
from core.linking.links import Identity
from core.linking.tokens import Rights

SCHEDULED = "schedule"
"""The way in of a run that nobody is watching."""


@dataclass(frozen=True)
class Origin:
    way: str
    """The way in: a chat platform's name, "cli", "api", "mcp" or "a2a"."""
    sender: Identity | None = None
    place: Place | None = None
    operator: str | None = None
    """Who, on the server's own machine, is acting as the person; or which schedule is."""
    token_id: str | None = None
    rights: Rights = "approve"
    """A token's. In person, one has them all."""

    def __str__(self) -> str:
        if self.place:
            return f"{self.way}:{'direct' if self.place.person else self.place.id}"
        return ":".join(filter(None, (self.way, self.operator or self.token_id)))
