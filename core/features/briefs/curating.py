"""Making and editing briefs, pinning to dashboards, and sharing and deleting both."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.actions.plan import Plan
from core.actions.recipes import Recipe
from core.clock import Clock
from core.errors import Refusal
from core.features.briefs import editing, keeping
from core.features.briefs.composer import Composer
from core.features.briefs.outline import (
    MOST_PARTS,
    Outline,
    as_title,
    find_stored,
    mission_outline,
    open_to,
    outline_of,
)
from core.features.briefs.shelf import Stored, on_show, put_on_show
from core.features.briefs.showing import KIND, Named, Showing
from core.features.results import OfResult, open_result
from core.rendering.reply import Button, Menu, Reply
from core.semantic.compiler import compile_query
from core.semantic.query import MetricQuery
from core.store.database import Database

_OFFERED = 10


class Edit(Arguments):
    do: Literal["make", "add", "drop", "move", "rename", "parts", "show"] = "make"
    part: str = Field("", max_length=200, description='To drop or move: "2", "second chart", or words of its title.')
    to: str = Field("first", pattern=rf"^(?:{editing.ORDINAL}|\d\d?)$", description="first, last or a number")
    title: str = Field("", max_length=500)
    result: str | None = Field(None, description="To add: a result's id. The latest, if left out.")
    query: SkipJsonSchema[MetricQuery | None] = None


class Pin(OfResult):
    name: str = Field("", max_length=500)


class Unpin(Named):
    part: str = Field(max_length=200)


class Copy(Named):
    title: str = Field("", max_length=500)


class Curating:
    def __init__(self, db: Database, composer: Composer, showing: Showing, clock: Clock) -> None:
        self._db = db
        self._composer = composer
        self._showing = showing
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        making = r"(?:(?:make|create|write) (?:me )?a |turn this into a )?brief(?: this)?(?: called (?P<title>.+))?"
        copying = r"save (?:it |this |the brief |brief (?P<name>.+?) )?as a dashboard(?: (?:called )?(?P<title>.+))?"
        named = rf"(?:the |this )?{KIND}(?: (?P<name>[^\n]+))?"
        tool = Tool(
            "Make a brief of this mission's results, or edit the brief or dashboard last shown.",
            "if final",
            cues="brief|dashboard|report|pin\\b",
            starters=("dashboard",),
        )
        make = Command("brief", making, "Turn this mission into a brief")
        pinning = r"pin(?: it| this| that)?(?: to (?!(?-i:an?) )(?P<name>[^\n?]+))?"
        pin = Command("pin to NAME", pinning, "Pin the last result")
        unpin = Command("", r"unpin (?P<part>.+?)(?: from (?P<name>.+))?", "", {"kind": "dashboard"})
        share, delete = Command("", f"share {named}", ""), Command("", f"delete {named}", "")
        effects = (keeping.Rewrite,)
        return [
            Action("brief", Edit, self.edit, kind="create", command=make, tool=tool, effects=effects),
            Action("pin", Pin, self.pin, kind="create", command=pin, effects=effects),
            Action("unpin", Unpin, self.unpin, kind="change", command=unpin, effects=effects),
            Action("brief_to_dashboard", Copy, self.copy, kind="create", command=Command("", copying, "")),
            Action("share_brief", Named, self.share, kind="publish", command=share, effects=effects),
            Action("delete_brief", Named, self.delete, kind="change", command=delete, effects=effects),
        ]

    async def edit(self, call: Call, edit: Edit) -> Reply | Plan:
        if edit.do == "make":
            return await self._after_editing(call, await self._make(call, as_title(edit.title)))
        stored = await self._db.read(keeping.need, call, "")
        if edit.do == "show":
            return await self._showing.show(call, stored)
        if edit.do == "parts":
            return await self._parts(call, stored)
        changed = await self._change(call, stored, await self._edited(call, outline_of(stored), edit))
        return changed if isinstance(changed, Plan) else await self._after_editing(call, changed)

    async def pin(self, call: Call, pin: Pin) -> Reply | Plan:
        part = Recipe.of(await open_result(self._db, call, pin, with_rows=False))
        if not pin.name and (choice := await self._choice_of_dashboard(call, pin)):
            return choice
        name = as_title(pin.name) or "My dashboard"
        if stored := await self._db.read(find_stored, call, name, "dashboard"):
            pinned = await self._change(call, stored, editing.added(outline_of(stored), part))
        elif name.startswith("b_"):  # an id, from a button
            raise Refusal("That dashboard is no longer there. Say “pin to NAME” to start another.")
        else:
            outline = Outline(title=name, parts=(part,))
            pinned = await self._db.write(keeping.create, call.view, "dashboard", outline, self._clock())
        words = "Pinned to" if stored else "Pinned to a new dashboard,"
        return pinned if isinstance(pinned, Plan) else _told(pinned, words)

    async def unpin(self, call: Call, unpin: Unpin) -> Reply | Plan:
        stored = await self._db.read(keeping.need, call, unpin.name, unpin.kind)
        outline = await self._edited(call, outline_of(stored), Edit(do="drop", part=unpin.part))
        changed = await self._change(call, stored, outline)
        return changed if isinstance(changed, Plan) else _told(changed, "Unpinned from")

    async def copy(self, call: Call, copy: Copy) -> Reply:
        outline = outline_of(await self._db.read(keeping.need, call, copy.name))
        parts = tuple(part for part in outline.parts if part.is_open_to(call.view))
        outline = outline.but(title=as_title(copy.title) or outline.title, parts=parts)
        stored = await self._db.write(keeping.create, call.view, "dashboard", outline, self._clock())
        return await self._showing.show(call, stored)

    async def share(self, call: Call, named: Named) -> Plan:
        stored = await self._db.read(keeping.need, call, named.name, named.kind)
        if stored.shared:
            raise Refusal(f"That {stored.kind} is shared already.")
        if not all(part.is_open_to(call.view) for part in outline_of(stored).parts):
            raise Refusal("Your access no longer covers all of it. Save it as a dashboard, and share that.")
        return keeping.plan_to_publish(call.view, stored, replace(stored, shared=True))

    async def delete(self, call: Call, named: Named) -> Plan:
        stored = await self._db.read(keeping.need, call, named.name, named.kind)
        keeping.check_may_change(call.view, stored)
        return keeping.plan_to_delete(stored)

    async def _make(self, call: Call, title: str) -> Stored:
        latest = await self._db.read(on_show, call, latest=True)
        if latest and latest.kind == "brief" and not title and not call.by_agent:  # nothing was asked since
            return await self._db.read(keeping.need, call, latest.id)
        if not (outline := await self._db.read(mission_outline, call)):
            raise Refusal("There is nothing to put in a brief yet. Ask a question or two first.")
        if len(outline.parts) > MOST_PARTS:
            raise Refusal(f"A brief holds {MOST_PARTS} results, and this mission has more. Say “new” to start afresh.")
        outline = outline.but(title=title, context=call.context) if title else outline
        stored = await self._db.write(keeping.create, call.view, "brief", outline, self._clock())
        await self._db.write(put_on_show, call, stored.id)
        return stored

    async def _edited(self, call: Call, outline: Outline, edit: Edit) -> Outline:
        if edit.do == "rename":
            return outline.but(title=as_title(edit.title), context=call.context)
        if edit.do == "add" and edit.query:
            title = compile_query(edit.query, call.view.layer, call.view.calendar).shape.title
            return editing.added(outline, Recipe(title, edit.query, context=call.context))
        if edit.do == "add":
            result = await open_result(self._db, call, OfResult(result=edit.result), with_rows=False)
            return editing.added(outline, Recipe.of(result))
        shown = await self._as_shown(call, outline)
        part = editing.pointed_at(edit.part, shown).part
        if edit.do == "drop":
            return editing.dropped(outline, part)
        return editing.moved(outline, part, editing.destination(edit.to, shown))

    async def _change(self, call: Call, stored: Stored, outline: Outline) -> Stored | Plan:
        keeping.check_may_change(call.view, stored)
        changed = keeping.holding(stored, outline)
        if stored.shared:
            return keeping.plan_to_publish(call.view, stored, changed)
        await self._db.write(keeping.rewrite, stored, changed, self._clock())
        return changed

    async def _after_editing(self, call: Call, stored: Stored) -> Reply:
        """A model that has more to do needs only the list of parts."""
        more_to_do = call.by_agent and not call.final
        return await (self._parts if more_to_do else self._showing.show)(call, stored)

    async def _parts(self, call: Call, stored: Stored) -> Reply:
        outline = outline_of(stored)
        shown = await self._as_shown(call, outline)
        parts = tuple(f"{number}. {each.title} ({each.noun})" for number, each in enumerate(shown, 1))
        footprint = outline.context.union(*(outline.parts[each.part].footprint for each in shown))
        return _told(stored, "These are the parts of").but(findings=parts, footprint=footprint)

    async def _as_shown(self, call: Call, outline: Outline) -> list[editing.Shown]:
        """Only running it tells which parts come out as charts."""
        try:
            brief = await self._composer.compose(call, outline, commentary=False)
        except Refusal:
            brief = None
        return editing.as_shown(call.view, outline, brief)

    async def _choice_of_dashboard(self, call: Call, pin: Pin) -> Reply | None:
        found = await self._db.read(open_to, call.view, "dashboard")
        found = [each for each in found if not each.shared or call.view.account.has_role("builder")][:_OFFERED]
        if not found:
            return None
        about = pin.model_dump(mode="json") | {"result": pin.result or call.result_id}
        options = tuple(
            Button(label=outline_of(d).title, action="pin", arguments=about | {"name": d.id}) for d in found
        )
        return Reply(
            text="Which dashboard? For a new one, say “pin to NAME”.",
            menus=(Menu(label="Pin to", options=options),),
            footprint=frozenset().union(*(outline_of(each).context for each in found)),
        )


def _told(stored: Stored, words: str) -> Reply:
    outline = outline_of(stored)
    button = Button(label="Open", action="open_brief", arguments={"name": stored.id})
    return Reply(text=f"{words} “{outline.title}”.", buttons=(button,), footprint=outline.context)
