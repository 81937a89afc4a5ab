"""Missions, and which one each of a person's threads is on."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from core.errors import NotFound
from core.store.columns import dumps, loads, new_id
from core.store.database import upsert
from core.store.schema import missions, threads


@dataclass(frozen=True)
class Mission:
    id: str
    title: str
    updated_at: datetime


_MISSIONS = select(missions.c.id, missions.c.title, missions.c.updated_at)
_EXISTS = select(missions.c.id).where(missions.c.id == bindparam("id"))
_CHOSEN = select(missions.c.chosen).where(missions.c.id == bindparam("id"))
_ON_THREAD = select(threads.c.mission_id).where(
    threads.c.account_id == bindparam("account_id"), threads.c.thread == bindparam("thread")
)


def start_mission(tx: Connection, account_id: str, now: datetime) -> str:
    """It has no title until it has a real question."""
    mission_id = new_id("m")
    tx.execute(insert(missions), {"id": mission_id, "account_id": account_id, "title": "", "updated_at": now})
    return mission_id


def own_mission(tx: Connection, account_id: str, mission_id: str) -> Mission:
    if row := tx.execute(_MISSIONS.where(missions.c.id == mission_id, missions.c.account_id == account_id)).first():
        return Mission(*row)
    raise NotFound(f"You have no mission {mission_id}.")


def still_there(tx: Connection, mission_id: str | None) -> str | None:
    """A mission can be deleted while one of its replies is on its way."""
    return mission_id if mission_id and tx.execute(_EXISTS, {"id": mission_id}).first() else None


def recent_missions(tx: Connection, account_id: str, most: int, skip: int = 0) -> list[Mission]:
    titled = _MISSIONS.where(missions.c.account_id == account_id, missions.c.title != "")
    latest = titled.order_by(missions.c.updated_at.desc(), missions.c.id).limit(most).offset(skip)
    return [Mission(*row) for row in tx.execute(latest)]


def rename_mission(tx: Connection, mission_id: str, title: str) -> None:
    tx.execute(update(missions).where(missions.c.id == mission_id).values(title=title))


def chosen_for(tx: Connection, mission_id: str) -> set[str]:
    """The ids of the tables that were chosen for it."""
    return loads(set[str], tx.scalar(_CHOSEN, {"id": mission_id}) or "[]")


def set_chosen(tx: Connection, mission_id: str, table_ids: set[str]) -> None:
    tx.execute(update(missions).where(missions.c.id == mission_id).values(chosen=dumps(table_ids)))


def delete_mission(tx: Connection, mission_id: str) -> None:
    """Its turns, results, buttons and feedback go with it."""
    tx.execute(delete(missions).where(missions.c.id == mission_id))


def mission_on(tx: Connection, account_id: str, thread: str) -> str | None:
    mission_id: str | None = tx.scalar(_ON_THREAD, {"account_id": account_id, "thread": thread})
    return mission_id


def put_on_thread(tx: Connection, account_id: str, thread: str, mission_id: str) -> None:
    upsert(tx, threads, account_id=account_id, thread=thread, mission_id=mission_id)


def leave_thread(tx: Connection, account_id: str, thread: str) -> None:
    tx.execute(delete(threads).where(threads.c.account_id == account_id, threads.c.thread == thread))
