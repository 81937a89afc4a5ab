"""What Sayso said at the end of each turn, kept for programs to fetch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, func, or_, select, update

from core.access.policy import Footprint
from core.missions.turns import Status
from core.rendering.reply import Reply
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import answers, turns

WHOLE_FOR = timedelta(days=1)
"""After which its pictures and files go. A result's can be made again."""


@dataclass(frozen=True)
class Said:
    reply: Reply
    cards: tuple[Reply, ...] = ()
    result_ids: tuple[str, ...] = ()
    charted: str | None = None
    """The result that its picture shows."""
    verified: bool = False

    @property
    def replies(self) -> tuple[Reply, ...]:
        return (*self.cards, self.reply, *self.reply.details)

    @property
    def footprint(self) -> Footprint:
        return frozenset().union(*(reply.footprint for reply in self.replies))


@dataclass(frozen=True)
class Exchange:
    """A turn as the person saw it. Whoever loads one checks that they are still cleared for it."""

    turn_id: str
    mission_id: str
    question: str
    asked_at: datetime
    status: Status | Literal["running"]
    model_calls: int
    said: Said | None


_TURNS = select(
    turns.c.id, turns.c.mission_id, turns.c.text, turns.c.started_at, turns.c.status, turns.c.model_calls
).outerjoin(answers)
_ONE = _TURNS.add_columns(func.coalesce(answers.c.whole, answers.c.words)).where(turns.c.id == bindparam("id"))


def save_said(tx: Connection, turn_id: str, said: Said, now: datetime, *, whole: bool) -> None:
    words = replace(said, reply=_words(said.reply), cards=tuple(map(_words, said.cards)))
    kept = {"whole": dumps(said), "whole_until": now + WHOLE_FOR} if whole else {}
    upsert(tx, answers, turn_id=turn_id, words=dumps(words), **kept)


def exchange_of(tx: Connection, turn_id: str) -> Exchange | None:
    row = tx.execute(_ONE, {"id": turn_id}).first()
    return _exchange(row) if row else None


def exchanges_in(tx: Connection, mission_id: str, most: int, skip: int = 0) -> list[Exchange]:
    """Newest first, without pictures or files."""
    counts = or_(turns.c.status == "running", answers.c.words.is_not(None), turns.c.transcript != "[]")
    found = _TURNS.add_columns(answers.c.words).where(turns.c.mission_id == mission_id, counts)
    return [_exchange(row) for row in tx.execute(found.order_by(turns.c.number.desc()).limit(most).offset(skip))]


def drop_old_files(tx: Connection, now: datetime) -> None:
    tx.execute(update(answers).where(answers.c.whole_until < now).values(whole=None, whole_until=None))


def _words(reply: Reply) -> Reply:
    buttons = reply.buttons if reply.card else ()
    return reply.but(image=None, files=(), buttons=buttons, menus=(), details=tuple(map(_words, reply.details)))


def _exchange(row: Sequence[Any]) -> Exchange:
    turn_id, mission_id, text, started_at, status, model_calls, said = row
    return Exchange(turn_id, mission_id, text, started_at, status, model_calls, loads(Said, said) if said else None)
