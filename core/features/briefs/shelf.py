"""Stored briefs, dashboards and exports, and which one each mission last showed."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, func, or_, select

from core.actions.action import Call
from core.missions.missions import still_there
from core.store.database import upsert
from core.store.schema import briefs, briefs_on_show, turns

Kind = Literal["brief", "dashboard"]
StoredKind = Literal[Kind, "export"]
"""An export is what a notebook or an app runs. It is never edited, and is found by its id alone."""


@dataclass(frozen=True)
class Stored:
    id: str
    account_id: str
    kind: StoredKind
    name: str
    """Its title, folded."""
    outline: str
    shared: bool
    updated_at: datetime


def store(tx: Connection, stored: Stored) -> None:
    upsert(tx, briefs, **asdict(stored))


def remove(tx: Connection, brief_id: str) -> None:
    tx.execute(delete(briefs).where(briefs.c.id == brief_id))


def by_id(tx: Connection, brief_id: str) -> Stored | None:
    row = tx.execute(select(briefs).where(briefs.c.id == brief_id)).first()
    return Stored(**row._mapping) if row else None


def stored_for(tx: Connection, account_id: str, name: str | None = None) -> list[Stored]:
    """The person's own, and then the shared ones, whether or not their access covers them."""
    own = briefs.c.account_id == account_id
    found = select(briefs).where(or_(own, briefs.c.shared), briefs.c.kind != "export")
    found = found.order_by(own.desc(), briefs.c.updated_at.desc(), briefs.c.id)
    if name is not None:
        found = found.where(or_(briefs.c.name == name, briefs.c.id == name))
    return [Stored(**row._mapping) for row in tx.execute(found)]


def exports_of(tx: Connection, account_id: str) -> list[Stored]:
    found = select(briefs).where(briefs.c.account_id == account_id, briefs.c.kind == "export")
    return [Stored(**row._mapping) for row in tx.execute(found.order_by(briefs.c.updated_at.desc(), briefs.c.id))]


def put_on_show(tx: Connection, call: Call, brief_id: str) -> None:
    if still_there(tx, call.mission_id) and by_id(tx, brief_id):
        last = tx.scalar(select(func.max(turns.c.number)).where(turns.c.mission_id == call.mission_id))
        upsert(tx, briefs_on_show, mission_id=call.mission_id, brief_id=brief_id, after_turn=last or 0)


def on_show(tx: Connection, call: Call, *, latest: bool = False) -> Stored | None:
    """With `latest`, only if the mission has shown no result since."""
    row = tx.execute(select(briefs_on_show).where(briefs_on_show.c.mission_id == call.mission_id)).first()
    if not row:
        return None
    later = (turns.c.mission_id == call.mission_id, turns.c.number > row.after_turn, turns.c.result_id.is_not(None))
    if latest and tx.scalar(select(turns.c.id).where(*later).limit(1)):
        return None
    stored = by_id(tx, row.brief_id)
    return stored if stored and (stored.shared or stored.account_id == call.view.account.id) else None
