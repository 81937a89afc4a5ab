"""Small things that an adapter must remember across restarts, such as where a conversation is reached."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, select

from core.store.database import upsert
from core.store.schema import notes

_NOTE = select(notes.c.value).where(notes.c.key == bindparam("key"))


def put_note(tx: Connection, key: str, value: bytes, expires_at: datetime | None = None) -> None:
    upsert(tx, notes, key=key, value=value, expires_at=expires_at)


def get_note(tx: Connection, key: str) -> bytes | None:
    value: bytes | None = tx.scalar(_NOTE, {"key": key})
    return value


def drop_note(tx: Connection, key: str) -> None:
    tx.execute(delete(notes).where(notes.c.key == key))


def purge_notes(tx: Connection, now: datetime) -> None:
    tx.execute(delete(notes).where(notes.c.expires_at < now))
