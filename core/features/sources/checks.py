"""When each source was last looked at, and which replica is looking now. Kept apart from the workspace's revision."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from core.clock import system_clock
from core.store.columns import dumps, loads
from core.store.database import lock
from core.store.notes import drop_note, get_note, put_note

LEASE = timedelta(minutes=2)


@dataclass(frozen=True)
class Check:
    at: datetime | None = None
    whole_at: datetime | None = None
    stamp: str | None = None
    failing_since: datetime | None = None
    leased_until: datetime | None = None


def last_check(tx: Connection, name: str) -> Check:
    return loads(Check, (get_note(tx, f"source {name}") or b"{}").decode())


def save_check(tx: Connection, name: str, check: Check) -> None:
    lock(tx, f"source {name}")
    put_note(tx, f"source {name}", dumps(check).encode())


def forget_check(tx: Connection, name: str) -> None:
    drop_note(tx, f"source {name}")


def claim(tx: Connection, name: str, seen: Check) -> bool:
    """False if another process is at it, or has been since `seen` was read."""
    lock(tx, f"source {name}")
    if last_check(tx, name) != seen or (seen.leased_until and seen.leased_until > system_clock()):
        return False
    renew(tx, name)
    return True


def renew(tx: Connection, name: str) -> None:
    lock(tx, f"source {name}")
    save_check(tx, name, replace(last_check(tx, name), leased_until=system_clock() + LEASE))
