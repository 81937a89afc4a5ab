"""Answers that went privately, kept for a while in case the asker chooses to share them."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from core.delivery.outbox import Outgoing
from core.store.columns import new_id
from core.store.schema import held_replies

HELD_FOR = timedelta(days=7)


def hold(tx: Connection, outgoing: Outgoing, now: datetime) -> str:
    row = {"id": new_id("h"), "mission_id": outgoing.mission_id, "expires_at": now + HELD_FOR}
    tx.execute(insert(held_replies), row | {"outgoing": outgoing.model_dump_json()})
    return str(row["id"])


def find_held(tx: Connection, held_id: str, now: datetime) -> Outgoing | None:
    found = tx.scalar(
        select(held_replies.c.outgoing).where(held_replies.c.id == held_id, held_replies.c.expires_at > now)
    )
    return Outgoing.model_validate_json(found) if found else None


def release(tx: Connection, held_id: str) -> bool:
    """True for only one caller."""
    return bool(tx.execute(delete(held_replies).where(held_replies.c.id == held_id)).rowcount)


def purge_held(tx: Connection, now: datetime) -> None:
    tx.execute(delete(held_replies).where(held_replies.c.expires_at < now))
