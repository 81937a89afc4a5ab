"""Opening, listing and exporting briefs and dashboards, each run as the person who asks."""

from typing import Annotated, Any

from pydantic import Field, InstanceOf, JsonValue

from core.actions.action import ANY_CASE, Action, Arguments, Call, Command
from core.errors import NotFound
from core.features.briefs.brief import Brief
from core.features.briefs.composer import Composer
from core.features.briefs.exports import PageFormat, as_file
from core.features.briefs.keeping import need
from core.features.briefs.outline import find_by_id, open_to, outline_of
from core.features.briefs.shelf import Kind, Stored, put_on_show
from core.features.results import RENDER_SECONDS
from core.rendering.drawing import draw_grid
from core.rendering.drawing.panel import Panel
from core.rendering.exhibit import LIMITED
from core.rendering.formats import counted
from core.rendering.pages.sheet import lone_figure
from core.rendering.reply import Button, Fact, Menu, Reply
from core.store.database import Database
from core.workers import Workers

KIND = "(?P<kind>brief|dashboard)"
_LISTED = 20
_NOT_A_NAME = r"(?!(?:me|us|of|on|for|about|with|showing|summary|overview|answer|description)\b)"
_NONE_YET: dict[Kind, str] = {
    "brief": "There are no briefs yet. Ask some questions, then say “brief”.",
    "dashboard": "There are no dashboards yet. Ask a question, then say “pin to NAME”.",
}


class OfKind(Arguments):
    kind: Annotated[Kind, ANY_CASE] | None = None


class Named(OfKind):
    name: str = ""
    """The one that this mission last showed, if left out."""


class Open(Named):
    id: str | None = Field(None, pattern=r"^[\w-]+$")
    """For programs: exactly this one, which may be an export."""


class Opened(Reply):
    """Carries the brief itself, for a caller that lays it out in a way of its own."""

    stored: InstanceOf[Stored] = Field(exclude=True)
    brief: InstanceOf[Brief] = Field(exclude=True)


class Export(Named):
    format: Annotated[PageFormat, ANY_CASE] = "html"


class Showing:
    def __init__(self, db: Database, composer: Composer, workers: Workers) -> None:
        self._db = db
        self._composer = composer
        self._workers = workers

    def actions(self) -> list[Action[Any]]:
        opening = rf"(?:(?:open|show|refresh) )?{KIND} {_NOT_A_NAME}(?P<name>[^\n?]+)"
        exporting = rf"export (?:the |this )?{KIND}(?: (?P<name>.+?))??(?: (?:as|to) (?P<format>html|markdown))?"
        listing = Command("briefs", f"{KIND}s", "Your briefs; “dashboards” lists those")
        return [
            Action("list_briefs", OfKind, self.list_all, command=listing),
            Action("open_brief", Open, self.open, command=Command("dashboard NAME", opening, "Open one, or a brief")),
            Action("export_brief", Export, self.export, command=Command("", exporting, "")),
        ]

    async def list_all(self, call: Call, arguments: OfKind) -> Reply:
        kind = arguments.kind or "brief"
        if not (found := await self._db.read(open_to, call.view, kind)):
            return Reply(text=_NONE_YET[kind])
        listed = [(stored, outline_of(stored)) for stored in found[:_LISTED]]
        options = tuple(Button(label=o.title, action="open_brief", arguments={"name": s.id}) for s, o in listed)
        return Reply(
            text=f"{counted(len(found), kind)} that you can open:",
            facts=tuple(Fact(label=outline.title, value=_standing(call, stored)) for stored, outline in listed),
            footer=(f"The first {_LISTED} are listed. Open any with “{kind} NAME”",) * (len(found) > _LISTED),
            menus=(Menu(label="Open", options=options),),
            footprint=frozenset().union(*(outline.context for _, outline in listed)),
        )

    async def open(self, call: Call, arguments: Open) -> Reply:
        if not arguments.id:
            return await self.show(call, await self._db.read(need, call, arguments.name, arguments.kind))
        if not (stored := await self._db.read(find_by_id, call.view, arguments.id)):
            raise NotFound("There is no brief with that id that you can open.")
        brief = await self._run(call, stored)
        return Opened(**dict(brief.reply), stored=stored, brief=brief)

    async def show(self, call: Call, stored: Stored) -> Reply:
        await self._db.write(put_on_show, call, stored.id)
        brief = await self._run(call, stored)
        about: dict[str, JsonValue] = {"name": stored.id}
        refresh = Button(label="Refresh", action="open_brief", arguments=about)
        page = Button(label="HTML", action="export_brief", arguments=about)
        if stored.kind == "dashboard":
            return (await self._as_grid(brief)).but(buttons=(refresh, page))
        more = (
            Button(label="Markdown", action="export_brief", arguments=about | {"format": "markdown"}),
            Button(label="Save as a dashboard", action="brief_to_dashboard", arguments=about),
            *[Button(label="Share", action="share_brief", arguments=about)] * (not stored.shared),
        )
        return brief.reply.but(buttons=(refresh, page), menus=(Menu(label="More", options=more),))

    async def export(self, call: Call, arguments: Export) -> Reply:
        stored = await self._db.read(need, call, arguments.name, arguments.kind)
        brief = await self._run(call, stored)
        file = as_file(brief, arguments.format, wide=stored.kind == "dashboard")
        # Private, as the words inside a file escape the check for names that an audience may not know.
        return Reply(text=f"{file.name} has the figures as of now.", files=(file,), footprint=brief.reply.footprint)

    async def _run(self, call: Call, stored: Stored) -> Brief:
        outline, kind = outline_of(stored), stored.kind
        return await self._composer.compose(call, outline, commentary=kind == "brief", tiled=kind != "export")

    async def _as_grid(self, brief: Brief) -> Reply:
        panels = [
            Panel(each.title, each.reply, each.result.shape, lone_figure(each.result.rows, each.result.shape))
            for each in brief.all_sections
        ]
        limited = any(result.provenance.filtered for result in brief.results)
        subtitle = " · ".join([brief.when, *[LIMITED] * limited])
        image = await self._workers.call(RENDER_SECONDS, draw_grid, brief.title, subtitle, panels)
        return brief.reply.but(text="\n".join((brief.title, *brief.notes)), image=image, findings=(), details=())


def _standing(call: Call, stored: Stored) -> str:
    return f"{'Shared' if stored.shared else 'Private'} · changed {call.view.when(stored.updated_at)} · {stored.id}"
