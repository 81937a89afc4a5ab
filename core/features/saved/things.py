"""A saved thing as it is stored, and the one effect by which it is made, replaced, shared or deleted."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, or_, select

from core.access.policy import Footprint
from core.actions.plan import Decision, Effect
from core.actions.recipes import Recipe
from core.errors import Refusal
from core.store.columns import dumps, loads
from core.store.schema import saved
from core.workspace.view import View


@dataclass(frozen=True)
class Saved:
    id: str
    account_id: str
    email: str
    name: str
    recipe: Recipe | None = None
    prompt: str = ""
    shared: bool = False

    @property
    def footprint(self) -> Footprint:
        return self.recipe.footprint if self.recipe else frozenset()

    def is_open_to(self, view: View) -> bool:
        if self.account_id != view.account.id:
            return self.shared and (not self.recipe or self.recipe.is_open_to(view))
        return not self.recipe or view.is_cleared(self.recipe.context)


def folded(name: str) -> str:
    return name.casefold()


def within_reach(tx: Connection, account_id: str) -> list[Saved]:
    """A person's own, then those that others share. Whoever calls this checks `is_open_to`."""
    found = select(saved.c.about).where(or_(saved.c.account_id == account_id, saved.c.shared)).order_by(saved.c.name)
    return sorted((loads(Saved, about) for about in tx.scalars(found)), key=lambda each: each.account_id != account_id)


class SavedChange(Effect):
    name = "saved"

    before: Saved | None = None
    after: Saved | None = None
    done: str

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        _swap(tx, self.before, self.after)
        return self.done

    def undo(self, tx: Connection, decision: Decision) -> str:
        _swap(tx, self.after, self.before)
        return "It is back as it was." if self.before else "It is no longer saved."


def _swap(tx: Connection, old: Saved | None, new: Saved | None) -> None:
    thing = old or new
    assert thing
    slot = (saved.c.account_id == thing.account_id, saved.c.name == folded(thing.name))
    about = tx.scalar(select(saved.c.about).where(*slot))
    if (loads(Saved, about) if about else None) != old:
        raise Refusal("What is saved under that name has changed since.")
    tx.execute(delete(saved).where(*slot))
    if new:
        row = {"account_id": new.account_id, "name": folded(new.name), "shared": new.shared, "about": dumps(new)}
        tx.execute(insert(saved), row)
