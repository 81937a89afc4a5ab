"""Replies waiting to be sent. Each row is one message, and those for one conversation keep their order."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from core.delivery.buttons import save_buttons
from core.delivery.place import Place
from core.linking.links import Identity
from core.missions.missions import still_there
from core.rendering.fit import fitted
from core.rendering.reply import Reply
from core.store.columns import new_id
from core.store.jobs import enqueue

SENDS = "send"


@dataclass(frozen=True)
class Detour:
    """The shared place that a direct message was first meant for."""

    place: Place
    replacing: str | None = None
    announced: bool = False
    """Whether that place is told, once the direct message has arrived."""


class Outgoing(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    reply: Reply
    place: Place
    """Where it is meant for. Whether it may go there is decided at each attempt to send."""
    asker: Identity
    account_id: str | None = None
    mission_id: str | None = None
    turn_id: str | None = None
    question: str = ""
    replacing: str | None = None
    awaited: bool = True
    """Whether others saw the request, and so would wonder at a silence. Nobody sees a click."""
    detour: Detour | None = None
    receipt: str | None = None
    """The reference under which to report whether it reached its place."""

    def but(self, **changes: object) -> "Outgoing":
        return self.model_copy(update=changes)

    def rerouted(self, *, announced: bool = False) -> "Outgoing":
        detour = Detour(self.place, self.replacing, announced)
        return self.but(place=Place.direct(self.asker), replacing=None, detour=detour, receipt=None)


def post(tx: Connection, outgoing: Outgoing) -> None:
    outgoing = outgoing.but(reply=fitted(outgoing.reply))
    if outgoing.account_id and outgoing.reply.all_buttons:
        save_buttons(tx, outgoing.reply, outgoing.account_id, still_there(tx, outgoing.mission_id))
    enqueue(tx, SENDS, new_id("out"), outgoing.model_dump_json(), lane=f"out {outgoing.place.conversation}")
