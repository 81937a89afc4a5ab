"""Sources in chat. A builder reaches only what an admin allowed, and is shown no value, count or error of the data."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from core.access.policy import Read
from core.actions.action import Action, Arguments, Call, Command
from core.actions.plan import Plan
from core.data.origins.origin import Busy
from core.errors import Refusal
from core.features.admin.feature import ADMINS_ONLY
from core.features.sources.browsing import PAGE, contents, page_of
from core.features.sources.changes import AddSource, RemoveSource, check_new, is_granted, source_named, without_source
from core.features.sources.checks import last_check
from core.features.sources.refreshing import AlreadyRefreshing, Refresher
from core.rendering.formats import counted
from core.rendering.reply import Button, Fact, Reply
from core.store.database import Database
from core.workers import in_background
from core.workspace.allowed import reach_for, reach_of
from core.workspace.file import validated
from core.workspace.rules import Source
from core.workspace.source_status import kind_of, status_of
from core.workspace.sources import Copier
from core.workspace.view import View

_NAME = r"(?P<name>[\w-]+)"
_PLACE = r"(?P<place>\"[^\"]+\"|\S+)"
_INCLUDE = r"(?: include (?P<include>[^\s,]+(?:, ?[^\s,]+)*))?"
_SETTINGS = (
    r"(?: dates (?P<dates>\S+))?(?: decimal (?P<decimal>\S+))?(?: (?P<live>live))?(?: refresh (?P<refresh>[^\n]+))?"
)
_ADD = "source add NAME PLACE"


class Named(Arguments):
    name: str


class Looking(Arguments):
    place: str = ""
    include: str = ""
    page: int = Field(1, ge=1)


class Adding(Arguments):
    name: str
    place: str
    include: str = ""
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    live: str = ""
    refresh: str | None = None


class Sources:
    def __init__(self, db: Database, copier: Copier, refresher: Refresher, home: Path) -> None:
        self._db = db
        self._copier = copier
        self._refresher = refresher
        self._home = home

    def actions(self) -> list[Action[Any]]:
        listing = Command("sources", "sources|source list", "Sources, and how to add one")
        browse = Command("", rf"source browse(?: {_PLACE})??{_INCLUDE}(?: page (?P<page>\d+))?", "")
        add = Command("", f"source add {_NAME} {_PLACE}{_INCLUDE}{_SETTINGS}", "")
        refresh, remove = (Command("", f"source {verb} {_NAME}", "") for verb in ("refresh", "remove"))
        return [
            Action("list_sources", Arguments, self.list_all, "builder", command=listing),
            Action("browse_source", Looking, self.browse, "builder", command=browse),
            Action("add_source", Adding, self.add, "builder", "create", add, effects=(AddSource,)),
            Action("refresh_source", Named, self.refresh, "builder", "change", refresh),
            Action("remove_source", Named, self.remove, "builder", "change", remove, effects=(RemoveSource,)),
        ]

    async def list_all(self, call: Call, _arguments: Arguments) -> Reply:
        view = call.view
        is_admin, known = view.account.role == "admin", _known_to(view)
        return Reply(
            text=f"{counted(len(known), 'source')}.",
            facts=tuple(Fact(label=name, value=status_of(view.workspace, name, in_full=is_admin)) for name in known),
            footer=(f"source browse · {_ADD} · source refresh NAME · source remove NAME",),
            footprint=_footprint(view),
        )

    async def browse(self, call: Call, looking: Looking) -> Reply:
        view, allowed = call.view, call.view.options.allowed
        if looking.place:
            source = self._source(view, "browsed", looking.place, {"include": _patterns(looking.include)})
            reach = reach_for(source, view.workspace.rules, self._home)
            with _discreetly(view, looking.place):
                lines = await contents(self._copier, source, reach)
        elif not (lines := [*allowed.connections, *allowed.folders, *allowed.hosts]):
            raise Refusal("No admin has opened a folder, host or connection yet. They do so under `allowed`.")
        page = page_of(lines, looking.page)
        more = Button(label="Next", action="browse_source", arguments=looking.model_dump() | {"page": looking.page + 1})
        return Reply(
            text=f"In {looking.place}:" if looking.place else "Look into one of these with `source browse PLACE`:",
            code="\n".join(page.lines),
            footer=(page.caption, f"{_ADD} include PATTERN"),
            buttons=() if page.is_last else (more,),
            footprint=_footprint(view),
        )

    async def add(self, call: Call, adding: Adding) -> Plan:
        view, workspace = call.view, call.view.workspace
        settings = adding.model_dump(include={"dates", "decimal", "refresh"})
        settings |= {"include": _patterns(adding.include), "live": bool(adding.live)}
        source = self._source(view, adding.name, adding.place, settings)
        check_new(workspace.rules, adding.name, source)
        self._copier.check_timetables(source)
        reach = reach_for(source, workspace.rules, self._home)
        with _discreetly(view, adding.place), in_background():
            copied = await self._copier.copy(adding.name, source, workspace.tables, reach)
        names = [table.name for table in copied.tables.values()]
        taken = {table.name.lower() for table in workspace.tables.values() if not table.is_private}
        clashes = not taken.isdisjoint(map(str.lower, names))
        findings = [
            "Only admins can read them until they are granted.",
            *(["Whoever sees two tables of one name must then write it as source.table."] if clashes else []),
            *(copied.notes[:10] if view.account.role == "admin" else ()),
        ]
        card = Reply(
            text=f"Add the source {adding.name}: {counted(len(names), 'table')} from {adding.place}, {kind_of(source)}",
            code="\n".join([*names[:PAGE], *([f"and {len(names) - PAGE:,} more"] if names[PAGE:] else [])]),
            findings=tuple(findings),
            footprint=ADMINS_ONLY if view.account.role == "admin" else frozenset(),
        )
        effect = AddSource(called=adding.name, source=source, tables=copied.tables)
        return Plan(effect, card, "create", deciders="admin" if clashes else "asker", always_ask=True)

    async def refresh(self, call: Call, named: Named) -> Reply:
        view, name = call.view, _known(call.view, named.name)
        with _discreetly(view, name), in_background():
            seen = await self._db.read(last_check, name)
            refreshed = await self._refresher.refresh(view.workspace, name, seen, whole=False)
        notes = refreshed.notes[:10] if view.account.role == "admin" else ()
        return Reply(text=f"Refreshed {name}.", findings=notes, footprint=_footprint(view))

    async def remove(self, call: Call, named: Named) -> Plan:
        workspace, name = call.view.workspace, _known(call.view, named.name)
        source = workspace.rules.sources[name]
        without_source(workspace, name)
        card = Reply(
            text=f"Remove the source {name}",
            findings=("Its tables go, with their grants, joins and descriptions. This cannot be undone.",),
        )
        is_unused = source.confined and not is_granted(workspace, name)
        effect = RemoveSource(called=name, source=source)
        return Plan(effect, card, "change", deciders="asker" if is_unused else "admin", always_ask=True)

    def _source(self, view: View, name: str, place: str, settings: dict[str, object]) -> Source:
        """A place is a named connection, a URL, or a path, which may start inside an allowed folder."""
        place, allowed = place.strip('"'), view.options.allowed
        reach = reach_of(view.workspace.rules, self._home)
        if url := allowed.connections.get(place.lower()):
            where = {"url": url}
        elif "://" in place:
            where = {"url": reach.url(place)}
        else:
            paths = [folder / place for folder in reach.folders] or [Path(place)]
            where = {"path": str(reach.path(next((path for path in paths if os.path.lexists(path)), paths[0])))}
        return validated({"sources": {name: where | settings | {"confined": True}}}).sources[name]


def _patterns(text: str) -> list[str]:
    return re.findall(r"[^\s,]+", text)


def _known_to(view: View) -> list[str]:
    """A builder knows of the sources that they can read from, and of those added in chat."""
    read = {visible.table.source for visible in view.catalog.visible.values()}
    sources = view.workspace.rules.sources
    return [name for name in sources if view.account.role == "admin" or name in read or sources[name].confined]


def _known(view: View, name: str) -> str:
    return source_named(_known_to(view), name)


def _footprint(view: View) -> frozenset[Read]:
    return ADMINS_ONLY if view.account.role == "admin" else frozenset()


@contextlib.contextmanager
def _discreetly(view: View, what: str) -> Iterator[None]:
    """A reader's complaint may quote a value, and a driver's may name a host."""
    try:
        yield
    except Refusal as refusal:
        if view.account.role == "admin" or isinstance(refusal, AlreadyRefreshing | Busy):
            raise
        raise Refusal(
            f"{what} cannot be read, and the cause may quote data, so only an admin who tries it is shown why. "
            "If its dates or numbers can be read in two ways, add it with `dates day-first` or `decimal comma`."
        ) from None
