"""A key from a private form. It waits, sealed, for the action that keeps it, so it is in no job and no audit entry."""

from datetime import timedelta

from sqlalchemy import Connection

from core.clock import system_clock
from core.errors import Refusal
from core.store.notes import drop_note, get_note, put_note
from core.store.sealing import Seal

OPEN_FORM = "enter_key:"
"""Followed by a model's name, the id of a button that an adapter answers with its form."""
KEY_ENTERED = "key_entered"
"""The id of a click that an adapter makes up when that form is sent."""


def hold_key(tx: Connection, seal: Seal, who: str, model: str, key: str) -> None:
    name = f"entered key:{who}"
    put_note(tx, name, seal.close(f"{model} {key.strip()}", name), system_clock() + timedelta(minutes=10))


def take_key(tx: Connection, seal: Seal, who: str) -> tuple[str, str]:
    """The model's name, and the key."""
    name = f"entered key:{who}"
    if not (sealed := get_note(tx, name)):
        raise Refusal("No key is waiting to be saved. Say “model key” to enter one.")
    drop_note(tx, name)
    model, _, key = seal.open(sealed, name).partition(" ")
    return model, key
