"""Storing briefs and dashboards. One's own change at once; what others can open changes through an approval."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import ClassVar

from sqlalchemy import Connection

from core.access.policy import Footprint, Read
from core.actions.action import Call
from core.actions.plan import Decision, Effect, Plan
from core.actions.recipes import Recipe
from core.errors import NotUnderstood, Refusal
from core.features.briefs.outline import LONGEST_TITLE, Outline, find_stored, outline_of
from core.features.briefs.shelf import Kind, Stored, by_id, remove, store, stored_for
from core.linking.account import Role
from core.rendering.formats import one_line
from core.rendering.reply import Reply
from core.store.columns import new_id
from core.store.database import lock
from core.workspace.view import View

_LOCK = "briefs"


class Rewrite(Effect):
    name: ClassVar[str] = "rewrite_brief"
    before: Stored
    after: Stored | None
    """None to delete it."""
    done: str

    def apply(self, tx: Connection, decision: Decision) -> str:
        rewrite(tx, self.before, self.after, decision.now)
        return self.done


def need(tx: Connection, call: Call, name: str, kind: Kind | None = None) -> Stored:
    if stored := find_stored(tx, call, name, kind):
        return stored
    if not name:
        raise Refusal("There is no brief here yet. Say “brief” to make one of this mission.")
    kind = kind or "brief"
    failure = NotUnderstood if " " in name.strip() else Refusal  # such as "dashboard views last week"
    raise failure(f"You have no {kind} of that name. Say “{kind}s” to see those that you can open.")


def check_may_change(view: View, stored: Stored) -> None:
    if stored.shared and not view.account.has_role("builder"):
        raise Refusal(f"That {stored.kind} is shared, so only a builder can change it.")


def create(tx: Connection, view: View, kind: Kind, outline: Outline, now: datetime) -> Stored:
    """A title that the person has used already gets a number."""
    lock(tx, _LOCK)
    taken = {each.name for each in stored_for(tx, view.account.id) if (each.kind, each.shared) == (kind, False)}
    titles = (f"{one_line(outline.title, LONGEST_TITLE - 5)} ({n})" if n > 1 else outline.title for n in count(1))
    outline = outline.but(title=next(title for title in titles if title.casefold() not in taken))
    stored = holding(Stored(new_id("b"), view.account.id, kind, "", "", False, now), outline)
    store(tx, stored)
    return stored


def holding(stored: Stored, outline: Outline) -> Stored:
    if not outline.title:
        raise Refusal(f"Give the {stored.kind} a name.")
    return replace(stored, name=outline.title.casefold(), outline=outline.model_dump_json())


def rewrite(tx: Connection, before: Stored, after: Stored | None, now: datetime) -> None:
    lock(tx, _LOCK)
    if by_id(tx, before.id) != before:
        raise Refusal(f"That {before.kind} has changed since. Open it and try again.")
    if not after:
        remove(tx, before.id)
        return
    rivals = (each for each in stored_for(tx, after.account_id, after.name) if each.id != after.id)
    if any((each.kind, each.shared) == (after.kind, after.shared) for each in rivals):
        raise Refusal(f"There is a {'shared ' * after.shared}{after.kind} of that name already. Choose another name.")
    store(tx, replace(after, updated_at=now))


def plan_to_publish(view: View, before: Stored, after: Stored) -> Plan:
    outline, is_builder = outline_of(after), view.account.has_role("builder")
    verb, done = ("Change the shared", "Changed.") if before.shared else ("Share the", "Shared.")
    parts = [part for part in outline.parts if part.is_open_to(view)]
    tables = {table_id for part in parts for table_id in _tables_behind(view, part)}
    footprint: Footprint = outline.context.union(map(Read.naming, tables), *(part.footprint for part in parts))
    card = Reply(
        text=f"{verb} {after.kind} “{outline.title}”. Whoever opens it runs it with their own access.",
        findings=tuple(part.title or one_line(part.sql, 80) for part in parts),
        code="\n\n".join(part.sql for part in parts if part.sql),
        footprint=footprint,
    )
    effect = Rewrite(before=before, after=after, done=f"{done} Open it with “{after.kind} {outline.title}”.")
    return Plan(effect, card, "publish", _role(before), "asker" if is_builder else "builder")


def plan_to_delete(stored: Stored) -> Plan:
    outline = outline_of(stored)
    text = f"Delete the {'shared ' * stored.shared}{stored.kind} “{outline.title}”. This cannot be undone."
    effect = Rewrite(before=stored, after=None, done="Deleted. Messages already in chat remain.")
    return Plan(effect, Reply(text=text, footprint=outline.context), "change", _role(stored), always_ask=True)


def _tables_behind(view: View, part: Recipe) -> Iterator[str]:
    """Those that its title could give away, where it has no SQL to tell by."""
    asked = part.analysis or part.query
    for name in asked.metrics if asked else ():
        yield from (each.table_id for each in view.layer.aggregates(view.layer.metric(name)) if each.table_id)
    if part.analysis and part.analysis.table:
        yield view.catalog.find(part.analysis.table).table.id


def _role(stored: Stored) -> Role:
    return "builder" if stored.shared else "viewer"
