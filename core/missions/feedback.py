"""Thumbs up and down, kept with the turn."""

from datetime import datetime

from sqlalchemy import Connection, select

from core.errors import Refusal
from core.store.database import upsert
from core.store.schema import feedback, turns


def rate_turn(tx: Connection, turn_id: str, account_id: str, helpful: bool, now: datetime) -> None:
    """A person's later rating replaces their earlier one."""
    if not tx.scalar(select(turns.c.id).where(turns.c.id == turn_id)):
        raise Refusal("That answer has been deleted.")
    upsert(tx, feedback, turn_id=turn_id, account_id=account_id, helpful=helpful, at=now)
