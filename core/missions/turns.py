"""A turn: one request in a mission, and all that was done to answer it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from core.access.policy import Footprint
from core.store.columns import Words, dumps, loads, new_id
from core.store.database import notify
from core.store.schema import missions, turns
from core.store.sealing import unless_key

Status = Literal["answered", "question", "waiting", "failed"]

ModelMessage = dict[str, Any]
"""Kept whole, as the provider sent it: some need their hidden reasoning fields back."""

_TITLE_LENGTH = 80


@dataclass(frozen=True)
class Turn:
    id: str
    mission_id: str
    text: str
    thread: str | None = None
    """Set if it was asked in front of others."""
    status: Status | Literal["running"] = "running"
    transcript: tuple[ModelMessage, ...] = ()
    footprint: Footprint = frozenset()
    """Of everything in the transcript, and everything the model saw while writing it."""
    model_calls: int = 0
    result_id: str | None = None
    """The result that its reply showed."""
    progress_id: str | None = None
    """The chat message that shows its progress, and that the reply will replace."""


@dataclass(frozen=True)
class Overheard:
    """Someone else's turn, as far as it was on show in a thread."""

    question: str
    posted: str | None = None
    footprint: Footprint = frozenset()
    result_id: str | None = None


_BY_KEY = select(turns).where(turns.c.message_key == bindparam("key"))
_BY_ID = select(turns).where(turns.c.id == bindparam("id"))
_UPDATE = update(turns).where(turns.c.id == bindparam("turn"))
_TOUCH = (
    update(missions)
    .where(missions.c.id == bindparam("mission"))
    .values(title=func.coalesce(func.nullif(missions.c.title, ""), bindparam("first_title", type_=Words)))
)
_LATEST = (
    select(turns)
    .where(turns.c.mission_id == bindparam("mission"), turns.c.status != "running", turns.c.transcript != "[]")
    .order_by(turns.c.number.desc())
    .limit(bindparam("most"))
)


def start_turn(
    tx: Connection, mission_id: str, text: str, now: datetime, message_key: str | None = None, thread: str | None = None
) -> Turn:
    text = unless_key(text)
    turn = Turn(new_id("u"), mission_id, text, thread)
    fixed = {"id": turn.id, "mission_id": mission_id, "text": text, "thread": thread, "message_key": message_key}
    tx.execute(insert(turns), _stored(turn) | fixed | {"stop_asked": False, "started_at": now})
    return turn


def turn_of_message(tx: Connection, message_key: str) -> Turn | None:
    row = tx.execute(_BY_KEY, {"key": message_key}).first()
    return _turn(row) if row else None


def load_turn(tx: Connection, turn_id: str) -> Turn | None:
    row = tx.execute(_BY_ID, {"id": turn_id}).first()
    return _turn(row) if row else None


def save_turn(tx: Connection, turn: Turn) -> None:
    tx.execute(_UPDATE, _stored(turn) | {"turn": turn.id})


def end_turn(tx: Connection, turn: Turn, now: datetime) -> None:
    save_turn(tx, turn)
    if turn.transcript:
        title = " ".join(turn.text.split())[:_TITLE_LENGTH]
        tx.execute(_TOUCH, {"mission": turn.mission_id, "first_title": title, "updated_at": now})


def note_progress_message(tx: Connection, turn_id: str, message_id: str) -> None:
    tx.execute(_UPDATE, {"turn": turn_id, "progress_id": message_id})


def latest_turns(tx: Connection, mission_id: str, most: int) -> list[Turn]:
    """Newest first. Turns that left no transcript, such as `help`, are no part of the conversation."""
    return [_turn(row) for row in tx.execute(_LATEST, {"mission": mission_id, "most": most})]


def add_afterword(tx: Connection, turn_id: str | None, text: str) -> None:
    """Tell later prompts what became of an approval that a finished turn asked for."""
    row = tx.execute(select(turns).where(turns.c.id == turn_id, turns.c.status != "running")).first()
    if row and (transcript := _turn(row).transcript):
        last = transcript[-1] | {"content": f"{transcript[-1].get('content') or ''}\n[Later: {text}]"}
        tx.execute(_UPDATE, {"turn": turn_id, "transcript": dumps((*transcript[:-1], last))})


def note_posted(tx: Connection, turn_id: str, reply_text: str, thread: str) -> None:
    tx.execute(_UPDATE, {"turn": turn_id, "posted": reply_text, "thread": thread})


def was_posted(tx: Connection, result_id: str) -> bool:
    return bool(
        tx.scalar(select(turns.c.id).where(turns.c.result_id == result_id, turns.c.posted.is_not(None)).limit(1))
    )


def overheard_before(tx: Connection, turn: Turn, most: int) -> list[Overheard]:
    """The thread's latest turns, back to the last one of this turn's own mission."""
    columns = (turns.c.mission_id, turns.c.text, turns.c.posted, turns.c.footprint, turns.c.result_id)
    number = select(turns.c.number).where(turns.c.id == turn.id).scalar_subquery()
    before = select(*columns).where(turns.c.thread == turn.thread, turns.c.number < number)
    rows = tx.execute(before.order_by(turns.c.number.desc()).limit(most)).all()
    others = takewhile(lambda row: row.mission_id != turn.mission_id, rows)
    return [Overheard(row.text, row.posted, loads(Footprint, row.footprint), row.result_id) for row in others][::-1]


def ask_to_stop(tx: Connection, mission_id: str) -> bool:
    running = update(turns).where(turns.c.mission_id == mission_id, turns.c.status == "running")
    stopped = tx.scalars(running.values(stop_asked=True).returning(turns.c.id)).all()
    for turn_id in stopped:
        notify(tx, turn_id)
    return bool(stopped)


def stop_was_asked(tx: Connection, turn_id: str) -> bool:
    return bool(tx.scalar(select(turns.c.stop_asked).where(turns.c.id == turn_id)))


def _stored(turn: Turn) -> dict[str, Any]:
    return {
        "status": turn.status,
        "transcript": dumps(turn.transcript),
        "footprint": dumps(turn.footprint),
        "model_calls": turn.model_calls,
        "result_id": turn.result_id,
    }


def _turn(row: Row[Any]) -> Turn:
    transcript, footprint = loads(tuple[ModelMessage, ...], row.transcript), loads(Footprint, row.footprint)
    return Turn(
        row.id,
        row.mission_id,
        row.text,
        row.thread,
        row.status,
        transcript,
        footprint,
        row.model_calls,
        row.result_id,
        row.progress_id,
    )
