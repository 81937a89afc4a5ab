"""A key from a private form. It waits, sealed, for the action that keeps it, so it is in no job and no audit entry."""

from datetime import timedelta

from sqlalchemy import Connection, select, update

from core.clock import system_clock
from core.errors import Refusal
from core.store.notes import drop_note, get_note, put_note
from core.store.schema import notes
from core.store.sealing import Reseal, Seal

OPEN_FORM = "enter_key:"
"""Followed by a model's name, the id of a button that an adapter answers with its form."""
KEY_ENTERED = "key_entered"
"""The id of a click that an adapter makes up when that form is sent."""

_HELD = "entered key:"


def hold_key(tx: Connection, seal: Seal, who: str, model: str, key: str) -> None:
    name = _HELD + who
    put_note(tx, name, seal.close_to_store(tx, f"{model} {key.strip()}", name), system_clock() + timedelta(minutes=10))


def take_key(tx: Connection, seal: Seal, who: str) -> tuple[str, str]:
    """The model's name, and the key."""
    name = _HELD + who
    if not (sealed := get_note(tx, name)):
        raise Refusal("No key is waiting to be saved. Say “model key” to enter one.")
    drop_note(tx, name)
    model, _, key = seal.open(sealed, name).partition(" ")
    return model, key


def reseal_held_keys(tx: Connection, reseal: Reseal) -> None:
    for name, sealed in tx.execute(select(notes.c.key, notes.c.value).where(notes.c.key.startswith(_HELD))).all():
        tx.execute(update(notes).where(notes.c.key == name).values(value=reseal(sealed, name)))
