"""The audit: one row for each thing that was done or refused."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, insert, select

from core.store.schema import audit

Verdict = Literal["done", "waiting", "refused", "failed", "stopped"]


@dataclass(frozen=True)
class Entry:
    at: datetime
    who: str
    """An e-mail address, a chat identity that is not linked, or the operator's login."""
    origin: str
    action: str
    outcome: Verdict = "done"
    account_id: str | None = None
    by_agent: bool = False
    turn_id: str | None = None
    arguments: str = "{}"
    sql: str | None = None
    footprint: str = "[]"
    """The tables and columns read and the rules applied, as JSON."""
    detail: str = ""


_ENTRIES = select(*(column for column in audit.c if column.name != "id")).order_by(audit.c.id)


def record(tx: Connection, entry: Entry) -> None:
    tx.execute(insert(audit), vars(entry))


def entries_of_turn(tx: Connection, turn_id: str) -> list[Entry]:
    return [Entry(**row) for row in tx.execute(_ENTRIES.where(audit.c.turn_id == turn_id)).mappings()]
