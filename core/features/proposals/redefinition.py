"""The effect of an accepted proposal, and the record that each one leaves."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, select

from core.access.policy import Footprint
from core.actions.plan import Decision, Effect
from core.errors import Refusal
from core.features.proposals.breakage import check_holds_together
from core.features.proposals.glossary import Glossary
from core.rendering.formats import listed
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import redefinitions
from core.workspace.stored import save_workspace


@dataclass(frozen=True)
class Change:
    """One definition before and after, in words that outlast its tables."""

    kind: str
    name: str
    verb: str
    lines: tuple[str, ...]
    subjects: tuple[str, ...]
    """The names that its history is found under."""
    footprint: Footprint

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Accepted:
    """Kept for good, whatever becomes of the approval and its mission."""

    id: str
    changes: tuple[Change, ...]
    proposed_by: str
    accepted_by: str
    accepted_at: datetime
    undone_by: str | None = None
    undone_at: datetime | None = None


class Redefinition(Effect):
    name = "redefinition"

    before: Glossary
    after: Glossary
    changes: tuple[Change, ...]

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        self._move(tx, decision, self.before, self.after)
        emails = decision.asker.account.email, decision.decider.account.email
        _record(tx, Accepted(decision.approval_id, self.changes, *emails, decision.now))
        return "It now holds for everyone."

    def undo(self, tx: Connection, decision: Decision) -> str:
        self._move(tx, decision, self.after, self.before)
        about = tx.execute(select(redefinitions.c.about).where(redefinitions.c.id == decision.approval_id)).scalar_one()
        _record(tx, replace(loads(Accepted, about), undone_by=decision.decider.account.email, undone_at=decision.now))
        return "The definitions are as they were before."

    def _move(self, tx: Connection, decision: Decision, start: Glossary, end: Glossary) -> None:
        workspace = decision.asker.workspace
        current = Glossary.in_rules(workspace.rules)
        keys = self.before.by_key | self.after.by_key
        if moved := [
            change.label
            for key, change in zip(keys, self.changes, strict=True)
            if current.by_key.get(key) != start.by_key.get(key)
        ]:
            raise Refusal(f"The {listed(moved)} {'has' if len(moved) == 1 else 'have'} changed since.")
        new = current.patched(start, end)
        check_holds_together(current, new, decision.asker)
        save_workspace(tx, workspace, replace(workspace, rules=new.put_in(workspace.rules)), decision.now)


def all_accepted(tx: Connection) -> list[Accepted]:
    """Newest first. Whoever calls this checks who may see each change."""
    newest_first = select(redefinitions.c.about).order_by(redefinitions.c.number.desc())
    return [loads(Accepted, about) for about in tx.scalars(newest_first)]


def _record(tx: Connection, accepted: Accepted) -> None:
    upsert(tx, redefinitions, id=accepted.id, about=dumps(accepted))
