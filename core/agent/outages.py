"""Tells the admins once that a model is failing, however many people and replicas run into it."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, update

from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.linking.links import reachable
from core.rendering.reply import Reply
from core.store.database import insert_new
from core.store.schema import notes

_CALM = timedelta(minutes=30)
"""A provider that comes and goes is one outage, until it has answered for this long."""
_CALMING = update(notes).where(notes.c.key == bindparam("outage"), notes.c.expires_at.is_(None))


def note_failure(tx: Connection, model: str, why: str, now: datetime) -> None:
    key = f"outage:{model}"
    tx.execute(delete(notes).where(notes.c.key == key, notes.c.expires_at < now))
    if not insert_new(tx, notes, key=key, value=b""):
        tx.execute(update(notes).where(notes.c.key == key).values(expires_at=None))
        return
    notice = Reply(text=f"Calls to {model} are failing. `sayso model check` tests it.", findings=(why,))
    for account_id, admin in reachable(tx, roles=["admin"]).items():
        post(tx, Outgoing(reply=notice, place=Place.direct(admin), asker=admin, account_id=account_id))


def note_answer(tx: Connection, model: str, now: datetime) -> None:
    tx.execute(_CALMING, {"outage": f"outage:{model}", "expires_at": now + _CALM})
