"""Replaces the secret key. Both keys are held throughout, and one transaction moves everything to the new one."""

import contextlib
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from core.agent.allowed import reseal_keys
from core.data.durable import sync
from core.data.table import Table
from core.data.versions import current_tables
from core.delivery.key_form import reseal_held_keys
from core.errors import Refusal
from core.settings import Settings, make_key
from core.store import audit
from core.store.database import Database, lock
from core.store.lasting_keys import LastingKeys, put_in_force, read_lasting
from core.store.occupancy import IN_USE, ROTATING, alone
from core.store.sealing import Seal
from core.store.secret_key import KEY_LOCK, key_record, matching

_STOP_FIRST = "This changes what `hash` masks show, so stop every Sayso that uses this home first."


@dataclass(frozen=True)
class Rotation:
    sealed: int
    unopened: int
    """Saved keys that were sealed under a secret key that is gone. They stay as they are."""
    stale_tables: tuple[str, ...]
    """Made tables that may hold hashes which no longer match."""


def rotate_key(db: Database, settings: Settings, who: str, now: datetime, *, new_hashes: bool = False) -> Rotation:
    """Run again after it was killed, it carries on with the same new key."""
    with contextlib.ExitStack() as held:
        held.enter_context(alone(settings.home / ROTATING, "The secret key is being rotated already."))
        if new_hashes:
            held.enter_context(alone(settings.home / IN_USE, _STOP_FIRST))
        seal = Seal(settings)
        with db.begin() as tx:
            lock(tx, KEY_LOCK)
            lasting, new = read_lasting(tx, seal), _next_key(settings)
            if new_hashes:
                lasting = replace(lasting, masks=LastingKeys.derived_from(new).masks)
            rotation = _change_over(tx, seal, new, lasting, new_hashes)
            _record(tx, who, now, "with new hashes" if new_hashes else "hashes kept")
        if not settings.given_keys:
            settings.next_key_file.replace(settings.key_file)
            sync(settings.home)
    return rotation


def give_up_key(db: Database, settings: Settings, who: str, now: datetime) -> Rotation:
    """Carries on with the key at hand, when the one in force is lost."""
    with alone(settings.home / IN_USE, _STOP_FIRST), db.begin() as tx:
        return replace_lost_key(tx, settings, who, now)


def replace_lost_key(tx: Connection, settings: Settings, who: str, now: datetime) -> Rotation:
    lock(tx, KEY_LOCK)
    held, record = settings.secret_keys(), key_record(tx)
    if not record or matching(held, record.check):
        raise Refusal("The secret key is not lost: this Sayso has it.")
    _record(tx, who, now, "the old key was lost")
    return _change_over(tx, Seal(settings), held[0], LastingKeys.derived_from(held[0]), new_hashes=True)


def _next_key(settings: Settings) -> bytes:
    if not settings.given_keys:
        make_key(settings.next_key_file)
        sync(settings.home)
    elif not settings.sayso_next_secret_key:
        raise Refusal(
            "The key is set by SAYSO_SECRET_KEY. Set SAYSO_NEXT_SECRET_KEY to the new one, here and on every replica, "
            "restart them, and run this again."
        )
    held = settings.secret_keys()
    if held[-1] == held[0]:
        raise Refusal("SAYSO_NEXT_SECRET_KEY is the same as the present key. Set it to a new one.")
    return held[-1]


def _change_over(tx: Connection, seal: Seal, new: bytes, lasting: LastingKeys, new_hashes: bool) -> Rotation:
    opened: list[bool] = []

    def reseal(sealed: bytes, purpose: str) -> bytes:
        try:
            secret = seal.open(sealed, purpose)
        except Refusal:
            opened.append(False)
            return sealed
        opened.append(True)
        return seal.close(secret, purpose, new)

    reseal_keys(tx, reseal)
    reseal_held_keys(tx, reseal)
    put_in_force(tx, seal, new, lasting)
    stale = sorted(t.full_name for t in current_tables(tx).values() if new_hashes and _was_made_from_hashes(t))
    return Rotation(opened.count(True), opened.count(False), tuple(stale))


def _was_made_from_hashes(table: Table) -> bool:
    return any(
        rule.mask_on(column) == "hash" for read in table.footprint for rule in read.rules for column in read.columns
    )


def _record(tx: Connection, who: str, now: datetime, detail: str) -> None:
    audit.record(tx, audit.Entry(now, who, f"cli:{who}", "rotate_key", detail=detail))
