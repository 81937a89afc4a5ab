"""Cards: replies that are rewritten in place, wherever a copy of them was posted."""

from sqlalchemy import Connection, select

from core.delivery.outbox import Outgoing, post
from core.rendering.reply import Reply
from core.store.database import lock, upsert
from core.store.schema import card_copies, cards


def rewrite_card(tx: Connection, reply: Reply) -> None:
    assert reply.card
    lock(tx, reply.card.id)
    upsert(tx, cards, id=reply.card.id, reply=reply.model_dump_json())
    for copy in tx.scalars(select(card_copies.c.outgoing).where(card_copies.c.card_id == reply.card.id)).all():
        post(tx, Outgoing.model_validate_json(copy).but(reply=reply))


def note_copy(tx: Connection, sent: Outgoing, message_id: str) -> None:
    """A card can be settled while a copy is still on its way. That copy is then rewritten as soon as it lands."""
    assert sent.reply.card
    card = sent.reply.card
    lock(tx, card.id)
    copy = sent.but(reply=Reply(text=""), replacing=message_id, detour=None, turn_id=None, question="")
    upsert(
        tx,
        card_copies,
        card_id=card.id,
        place=sent.place.conversation,
        message_id=message_id,
        outgoing=copy.model_dump_json(),
    )
    if stored := tx.scalar(select(cards.c.reply).where(cards.c.id == card.id)):
        latest = Reply.model_validate_json(stored)
        if latest.card and latest.card.stage > card.stage:
            post(tx, copy.but(reply=latest))
