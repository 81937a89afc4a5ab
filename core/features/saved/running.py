"""Listing saved things, and running one as the caller."""

from typing import Any

from core.actions.action import Action, Arguments, Call, Command, Prompt, Request
from core.features.catalog import Page
from core.features.saved.naming import QUOTES, called, near, not_saved, only
from core.features.saved.things import Saved, within_reach
from core.rendering.formats import counted, one_line
from core.rendering.reply import Button, Fact, Menu, Reply
from core.semantic.wording import filter_phrase
from core.store.database import Database
from core.workspace.view import View

_PAGE = 25
_SHOWN_SQL = 6000


class OfSaved(Arguments):
    name: str
    """Or its id."""


class Running:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        listing = Command("saved", r"saved(?: (?P<page>\d+))?", "Saved queries and prompts")
        run = Command("run NAME", r"run (?P<name>[^\n]+)", "Run a saved one", is_loose=True)
        return [
            Action("list_saved", Page, self.list_all, command=listing),
            Action("show_saved", OfSaved, self.show, command=Command("", r"show saved (?P<name>[^\n]+)", "")),
            Action("run_saved", OfSaved, self.run, command=run),
        ]

    async def list_all(self, call: Call, arguments: Page) -> Reply:
        view = call.view
        reach = await self._db.read(within_reach, view.account.id)
        things = [each for each in reach if each.is_open_to(view)]
        closed = [each for each in reach if each.account_id == view.account.id and not each.is_open_to(view)]
        ids = ", ".join(each.id for each in closed[:_PAGE])
        footer = (f"Your access no longer covers {ids}. To be rid of one, say “delete saved” and its id",)
        if not things:
            text = "Nothing is saved yet. Press Save under a result, or say “save as NAME”."
            return Reply(text=text, footer=footer if closed else ())
        page = min(arguments.page, -(-len(things) // _PAGE))
        paged = things[(page - 1) * _PAGE :][:_PAGE]
        more = f" Say “saved {page + 1}” for more." if page * _PAGE < len(things) else ""
        return Reply(
            text=f"You can run {counted(len(things), 'saved thing')}.{more}",
            facts=tuple(Fact(label=each.name, value=f"{_gist(each)} · {_whose(each, view)}") for each in paged),
            footer=footer if closed else (),
            menus=(
                Menu(label="Run", options=tuple(_run_button(each.name, each, things, view) for each in paged)),
                Menu(label="Open", options=tuple(_button(f"{e.name}…", "show_saved", e) for e in paged)),
            ),
            footprint=frozenset().union(*(each.recipe.context for each in paged if each.recipe)),
        )

    async def show(self, call: Call, arguments: OfSaved) -> Reply:
        view, things = call.view, await self._open_to(call.view)
        thing = only(arguments.name, things, view)
        own, buttons = thing.account_id == view.account.id, [_run_button("Run", thing, things, view)]
        if own or view.account.role == "admin":
            label, action = ("Stop sharing", "unshare_saved") if thing.shared else ("Share", "share_saved")
            buttons.append(_button(label, action, thing))
        if own:
            buttons.append(_button("Delete", "delete_saved", thing))
        return shown(thing, thing.name).but(
            footer=(_whose(thing, view), thing.id),
            buttons=tuple(buttons),
            footprint=thing.recipe.context if thing.recipe else frozenset(),
        )

    async def run(self, call: Call, arguments: OfSaved) -> Request | Prompt:
        view, name, things = call.view, arguments.name, await self._open_to(call.view)
        if not (called(name, things, view) or near(name, things) or name.startswith((*QUOTES, "s_"))):
            return Prompt(text=f"run {name}", otherwise=not_saved(name, things))  # such as "run rate by month"
        thing = only(name, things, view)
        if thing.recipe:
            return thing.recipe.request()
        return Prompt(text=thing.prompt, reads_only=thing.account_id != view.account.id)

    async def _open_to(self, view: View) -> list[Saved]:
        return [each for each in await self._db.read(within_reach, view.account.id) if each.is_open_to(view)]


def shown(thing: Saved, text: str) -> Reply:
    sql = thing.recipe.sql if thing.recipe else ""
    return Reply(
        text=text,
        code=thing.prompt or (sql if len(sql) <= _SHOWN_SQL else f"{sql[:_SHOWN_SQL]}\n…"),
        findings=(_gist(thing),) if thing.recipe and thing.recipe.query else (),
        footprint=thing.footprint,
    )


def _gist(thing: Saved) -> str:
    if not (recipe := thing.recipe):
        return f"Prompt: {one_line(thing.prompt, 120)}"
    if not (query := recipe.query):
        return f"SQL: {one_line(recipe.title or recipe.sql, 120)}"
    return one_line(", ".join(filter(None, (recipe.title, query.period, *map(filter_phrase, query.filters)))), 300)


def _whose(thing: Saved, view: View) -> str:
    if thing.account_id != view.account.id:
        return f"Shared by {thing.email}"
    return "Shared by you" if thing.shared else "Private"


def _run_button(label: str, thing: Saved, things: list[Saved], view: View) -> Button:
    """It says `run`, so that the answer is a turn which follow-ups can build on."""
    unmistakable = called(thing.name, things, view) == [thing]
    return Button(label=label, says=f"run “{thing.name}”" if unmistakable else f"run {thing.id}")


def _button(label: str, action: str, thing: Saved) -> Button:
    return Button(label=label, action=action, arguments={"name": thing.id})
