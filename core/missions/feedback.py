"""Thumbs up and down, kept with the turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from core.access.policy import Footprint
from core.errors import Refusal
from core.linking.account import Role
from core.missions.turns import ModelMessage
from core.store.columns import loads
from core.store.database import upsert
from core.store.schema import accounts, feedback, missions, turns


@dataclass(frozen=True)
class Complaint:
    turn_id: str
    at: datetime
    question: str
    answer: str
    footprint: Footprint
    asker_role: Role
    by_model: bool


def rate_turn(tx: Connection, turn_id: str, account_id: str, helpful: bool, now: datetime) -> None:
    """A person's later rating replaces their earlier one."""
    if not tx.scalar(select(turns.c.id).where(turns.c.id == turn_id)):
        raise Refusal("That answer has been deleted.")
    upsert(tx, feedback, turn_id=turn_id, account_id=account_id, helpful=helpful, at=now)


def thumbs_down(tx: Connection) -> Iterator[Complaint]:
    """One for each turn, newest first. Whoever calls this checks that the reader is cleared for it."""
    at = func.max(feedback.c.at)
    rated = select(feedback.c.turn_id, at).where(~feedback.c.helpful).group_by(feedback.c.turn_id)
    about = select(turns, accounts.c.role).select_from(turns.join(missions).join(accounts))
    for turn_id, when in tx.execute(rated.order_by(at.desc(), feedback.c.turn_id)).all():
        if turn := tx.execute(about.where(turns.c.id == turn_id)).first():
            answer = "".join(m.get("content") or "" for m in loads(list[ModelMessage], turn.transcript)[-1:])
            footprint = loads(Footprint, turn.footprint)
            yield Complaint(turn_id, when, turn.text, answer, footprint, turn.role, turn.model_calls > 0)
