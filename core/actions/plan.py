"""What an action returns in place of acting: the exact effect, and a card that shows it."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from core.access.policy import Footprint
from core.linking.account import Role
from core.linking.departures import Departures
from core.rendering.reply import Reply
from core.settings import Settings
from core.workspace.rules import DialKind
from core.workspace.view import View

Deciders = Literal["asker", "builder", "admin"]
"""The person who asked, or anyone with at least that role who is cleared for the card."""


@dataclass(frozen=True)
class Decision:
    """Both views are fresh, and no other approval or workspace change can commit until this one has."""

    approval_id: str
    asker: View
    """For an undo, the person undoing."""
    decider: View
    settings: Settings
    now: datetime
    departures: Departures


class Effect(BaseModel):
    """Stored as JSON until it is decided, so it holds all that it needs: what is approved is exactly what lands."""

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")

    name: ClassVar[str]
    """Stored with it, so never changed."""

    @property
    def can_undo(self) -> bool:
        return False

    @property
    def staged(self) -> tuple[str, ...]:
        """Its files in the folder of tables, which are kept for as long as it waits."""
        return ()

    def apply(self, tx: Connection, decision: Decision) -> str:
        """Runs in the transaction that settles the approval, and says what it did. A Refusal makes it out of date."""
        raise NotImplementedError

    def undo(self, tx: Connection, decision: Decision) -> str:
        """Refuses if what it changed has changed again since."""
        raise NotImplementedError

    def discard(self, settings: Settings) -> None:
        """Clear away what was staged, as it will never land."""
        for file in self.staged:
            (settings.tables_dir / file).unlink(missing_ok=True)


@dataclass(frozen=True)
class Plan:
    effect: Effect
    card: Reply
    """Its text is one line that says what would happen. Its footprint is all that a decider must be cleared for."""
    kind: DialKind
    role: Role = "viewer"
    """What the asker must still be when it is decided, beside their action's own role."""
    deciders: Deciders = "asker"
    always_ask: bool = False


@dataclass(frozen=True)
class Waiting:
    approval_id: str
    card: Reply

    @property
    def footprint(self) -> Footprint:
        return self.card.footprint
