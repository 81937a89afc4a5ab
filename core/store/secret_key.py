"""Which secret key is in force. The database says, so that all replicas change over in one transaction."""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from core.store.columns import dumps, loads
from core.store.notes import get_note, put_note

KEY_LOCK = "secret key"
"""Held by whoever stores something sealed, and by a rotation."""

_NOTE = "secret key"


@dataclass(frozen=True)
class KeyRecord:
    check: str
    """Tells the key from any other, and gives nothing of it away."""
    lasting: str | None = None
    """The lasting keys, sealed, once they are no longer those that the key in force leads to."""


def key_for(secret_key: bytes, purpose: str) -> bytes:
    """Each use has a key of its own, so that losing one gives away no other."""
    return hmac.digest(secret_key, purpose.encode(), "sha256")


def check_of(secret_key: bytes) -> str:
    return key_for(secret_key, "check").hex()[:32]


def matching(secret_keys: Iterable[bytes], check: str) -> bytes | None:
    return next((key for key in secret_keys if check_of(key) == check), None)


def key_record(tx: Connection) -> KeyRecord | None:
    note = get_note(tx, _NOTE)
    return loads(KeyRecord, note.decode()) if note else None


def save_key_record(tx: Connection, record: KeyRecord) -> None:
    put_note(tx, _NOTE, dumps(record).encode())
