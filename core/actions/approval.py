"""An approval as it is stored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, select

from core.actions.origin import Origin
from core.actions.plan import Deciders
from core.linking.account import Role
from core.rendering.reply import Reply
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import approvals
from core.workspace.rules import DialKind

State = Literal["waiting", "given", "automatic", "declined", "expired", "out of date", "cancelled", "undone"]

LANDED: tuple[State, ...] = ("given", "automatic")


@dataclass(frozen=True)
class Approval:
    id: str
    account_id: str
    email: str
    origin: Origin
    mission_id: str | None
    turn_id: str | None
    action: str
    role: Role
    kind: DialKind
    deciders: Deciders
    always_ask: bool
    effect_name: str
    effect: str
    preview: Reply
    created_at: datetime
    expires_at: datetime
    resumes_agent: bool = False
    """Whether the model has more to do once this is decided."""
    state: State = "waiting"
    note: str = ""
    """What came of it, or why nothing did."""
    settled_by: str | None = None
    """An account's e-mail address."""
    settled_at: datetime | None = None


def save_approval(tx: Connection, approval: Approval) -> None:
    searched = ("id", "account_id", "mission_id", "turn_id", "kind", "effect_name", "state", "created_at", "expires_at")
    upsert(tx, approvals, about=dumps(approval), **{name: getattr(approval, name) for name in searched})


def find_approvals(tx: Connection, *conditions: ColumnElement[bool], most: int | None = None) -> list[Approval]:
    """Newest first. Whoever calls this checks who may see them."""
    found = select(approvals.c.about).where(*conditions).order_by(approvals.c.number.desc()).limit(most)
    return [loads(Approval, about) for about in tx.scalars(found)]
