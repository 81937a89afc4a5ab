"""Replies waiting to be sent. Each row is one message, and those for one conversation keep their order."""

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from core.delivery.buttons import save_buttons
from core.delivery.place import Place
from core.linking.links import Identity
from core.rendering.fit import fitted
from core.rendering.reply import Reply
from core.store.columns import new_id
from core.store.jobs import enqueue

SENDS = "send"


class Outgoing(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    reply: Reply
    place: Place
    """Where it was asked for. Whether it may go there is decided at each attempt to send."""
    asker: Identity
    account_id: str | None = None
    mission_id: str | None = None
    replacing: str | None = None

    def but(self, **changes: object) -> "Outgoing":
        return self.model_copy(update=changes)


def post(tx: Connection, outgoing: Outgoing) -> None:
    outgoing = outgoing.but(reply=fitted(outgoing.reply))
    if outgoing.account_id:
        save_buttons(tx, outgoing.reply, outgoing.account_id, outgoing.mission_id)
    enqueue(tx, SENDS, new_id("out"), outgoing.model_dump_json(), lane=f"out {outgoing.place.conversation}")
