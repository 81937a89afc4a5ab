"""Missions, and which one each of a person's threads is on."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from core.errors import Refusal
from core.store.columns import new_id
from core.store.database import upsert
from core.store.schema import missions, threads

_ON_THREAD = select(threads.c.mission_id).where(
    threads.c.account_id == bindparam("account_id"), threads.c.thread == bindparam("thread")
)


def start_mission(tx: Connection, account_id: str, now: datetime) -> str:
    """It has no title until it has a real question."""
    mission_id = new_id("m")
    tx.execute(insert(missions), {"id": mission_id, "account_id": account_id, "title": "", "updated_at": now})
    return mission_id


def own_mission(tx: Connection, account_id: str, mission_id: str) -> str:
    if not tx.scalar(select(missions.c.id).where(missions.c.id == mission_id, missions.c.account_id == account_id)):
        raise Refusal(f"You have no mission {mission_id}.")
    return mission_id


def mission_on(tx: Connection, account_id: str, thread: str) -> str | None:
    mission_id: str | None = tx.scalar(_ON_THREAD, {"account_id": account_id, "thread": thread})
    return mission_id


def put_on_thread(tx: Connection, account_id: str, thread: str, mission_id: str) -> None:
    upsert(tx, threads, account_id=account_id, thread=thread, mission_id=mission_id)


def leave_thread(tx: Connection, account_id: str, thread: str) -> None:
    tx.execute(delete(threads).where(threads.c.account_id == account_id, threads.c.thread == thread))
