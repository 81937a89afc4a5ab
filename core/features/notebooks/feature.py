"""Exporting a mission, and listing and deleting one's exports."""

import secrets
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call, Command
from core.clock import Clock
from core.errors import NotFound, Refusal
from core.features.briefs.outline import MOST_PARTS, Outline, mission_outline, outline_of
from core.features.briefs.shelf import Stored, exports_of, remove, store
from core.features.notebooks.files import TARGETS, Format, fill_in, how_to_run
from core.rendering.formats import counted
from core.rendering.reply import Button, Fact, Menu, Reply
from core.settings import Settings
from core.store.database import Database

_LISTED = 20
_EXPORTING = (
    r"export (?:(?:it|this|(?:this |the )?mission) |(?:mission )?(?P<mission>m_[0-9a-f]+) )?(?:(?:as|to) )?(?:an? )?"
    r"(?:jupyter (?=notebook))?(?P<format>notebook|jupyter|streamlit|dash|gradio)(?: app)?[.!]?"
)


def _as_format(said: object) -> str:
    return str(said).lower().replace("jupyter", "notebook")


class Export(Arguments):
    format: Annotated[Format, BeforeValidator(_as_format)] = "notebook"
    mission: str | None = Field(None, pattern=r"^\w+$")
    """This thread's, if left out."""


class OfExport(Arguments):
    id: str


class Notebooks:
    def __init__(self, db: Database, settings: Settings, clock: Clock) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        export = Command("export as notebook", _EXPORTING, "Take this mission with you; or as streamlit, dash, gradio")
        listing = Command("", "(?:list|list my|my) exports", "")
        delete = Command("", r"delete (?:export )?(?P<id>x_[0-9a-f]+)", "")
        return [
            Action("export_mission", Export, self.export, kind="create", command=export),
            Action("list_exports", Arguments, self.list_all, command=listing),
            Action("delete_export", OfExport, self.delete, kind="change", command=delete),
        ]

    async def export(self, call: Call, arguments: Export) -> Reply:
        if arguments.mission:
            call = replace(call, mission_id=arguments.mission.lower())
        if not (whole := await self._db.read(mission_outline, call)):
            raise Refusal(
                "There is nothing to export yet. Ask a question first, or say “export mission ID as notebook”."
            )
        outline = whole.but(parts=whole.parts[-MOST_PARTS:])
        export_id = await self._db.write(_keep, call.view.account.id, outline, self._clock())
        server = self._settings.public_url
        file = fill_in(arguments.format, outline.title, server, export_id)
        runs = counted(len(outline.parts), "result")
        runs = runs if outline == whole else f"the latest {len(outline.parts)} of {len(whole.parts)} results"
        return Reply(
            text=f"{file.name} is a {TARGETS[arguments.format].noun} that fetches {runs} afresh. To run it:",
            code=f"sayso login {server}\n{how_to_run(arguments.format, file.name)}",
            findings=(
                "It holds no data and no token. Instead of signing in, you can set SAYSO_TOKEN; read-only is enough.",
                "Whoever you give it to runs it with their own access. "
                f"If that covers it, they see its queries and its title, “{outline.title}”.",
                "It works until you delete it. Say “my exports” to see yours.",
            ),
            files=(file,),
            footprint=outline.context,
        )

    async def list_all(self, call: Call, _arguments: Arguments) -> Reply:
        view = call.view
        if not (found := await self._db.read(exports_of, view.account.id)):
            return Reply(text="You have no exports. Ask some questions, then say “export as notebook”.")
        outlines = {each.id: outline_of(each) for each in found[:_LISTED]}
        # One whose title they may no longer read is still listed, so that they can delete it.
        readable = {id_: outline for id_, outline in outlines.items() if view.is_cleared(outline.context)}
        listed = [(readable[e.id].title if e.id in readable else "Beyond your access", e) for e in found[:_LISTED]]
        options = tuple(Button(label=title, action="delete_export", arguments={"id": e.id}) for title, e in listed)
        return Reply(
            text=f"You have {counted(len(found), 'export')}. Say “delete export ID” to stop one's files from working.",
            facts=tuple(Fact(label=title, value=f"{view.when(e.updated_at)} · {e.id}") for title, e in listed),
            footer=(f"The latest {_LISTED} are listed",) * (len(found) > _LISTED),
            menus=(Menu(label="Delete", options=options),),
            footprint=frozenset().union(*(outline.context for outline in readable.values())),
        )

    async def delete(self, call: Call, arguments: OfExport) -> Reply:
        await self._db.write(_delete, call.view.account.id, arguments.id.lower())
        return Reply(text="Deleted. Its notebooks and apps no longer fetch anything, whoever has them.")


def _keep(tx: Connection, account_id: str, outline: Outline, now: datetime) -> str:
    """The same questions keep their id, so that one deletion stops every file that was made of them."""
    same = (each.id for each in exports_of(tx, account_id) if outline_of(each) == outline)
    export_id = next(same, f"x_{secrets.token_hex(16)}")  # longer than other ids, as knowing it is a permission
    store(tx, Stored(export_id, account_id, "export", "", outline.model_dump_json(), False, now))
    return export_id


def _delete(tx: Connection, account_id: str, export_id: str) -> None:
    if export_id not in (each.id for each in exports_of(tx, account_id)):
        raise NotFound("You have no export with that id. Say “my exports” to see yours.")
    remove(tx, export_id)
