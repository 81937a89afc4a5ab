"""`use`: the data that a mission is about."""

import contextlib
import re
from typing import Any

from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call, Command
from core.errors import NotUnderstood, Refusal
from core.features.briefs.outline import Outline, open_to, outline_of
from core.missions.missions import chosen_for, set_chosen
from core.rendering.formats import listed
from core.rendering.reply import Reply
from core.store.database import Database
from core.workspace.chosen import tables_named, tables_of_metrics
from core.workspace.sight import spoken_form
from core.workspace.view import View


class Use(Arguments):
    names: str = ""


class Choosing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        command = Command(
            "use NAMES",
            r"use(?:\s+(?P<names>.{1,300}))?",
            "Choose tables, metrics or dashboards for this mission",
            is_loose=True,
        )
        return [Action("use", Use, self.use, command=command)]

    async def use(self, call: Call, arguments: Use) -> Reply:
        view = call.view
        if not call.mission_id:
            raise Refusal("`use` chooses data for a mission. Say it in a conversation.")
        if arguments.names.lower() in ("nothing", "everything", "all"):
            await self._db.write(set_chosen, call.mission_id, set())
        elif arguments.names:
            names = [name for name in re.split(r",\s*(?:and )?| and ", arguments.names) if name.strip()]
            chosen = await self._db.read(
                lambda tx: {table for name in names for table in _tables_meant(tx, view, name)}
            )
            await self._db.write(set_chosen, call.mission_id, chosen)
        ids = await self._db.read(chosen_for, call.mission_id)
        if not (tables := [visible.name for table_id, visible in view.catalog.visible.items() if table_id in ids]):
            return Reply(
                text="No data is chosen, so I look through all that you can see. Choose some with “use NAMES”."
            )
        return Reply(
            text=f"This mission uses {listed(tables, most=20)}. I will say if I need more. “use all” ends that."
        )


async def chosen_tables(db: Database, view: View, in_use: frozenset[str], text: str) -> frozenset[str]:
    """Those set with `use`, and those that this message names."""
    chosen = in_use | tables_named(view, text)
    if "dashboard" in text.lower():
        spoken = f" {spoken_form(text)} "
        chosen |= {
            table
            for each in await db.read(_dashboards, view)
            if f" {spoken_form(each.title)} " in spoken
            for table in _tables_of(view, each)
        }
    return frozenset(chosen & view.catalog.visible.keys())


def _tables_meant(tx: Connection, view: View, name: str) -> set[str]:
    name = name.strip().strip('"“”')
    with contextlib.suppress(Refusal):
        return {view.catalog.find(name).table.id}
    with contextlib.suppress(Refusal):
        return tables_of_metrics(view.layer, [view.layer.metric(name).name])
    title = re.sub(r"^(the )?(dashboard )?| dashboard$", "", spoken_form(name))
    for dashboard in _dashboards(tx, view):
        if spoken_form(dashboard.title) == title:
            return _tables_of(view, dashboard)
    raise NotUnderstood(f"There is no table, metric or dashboard named {name}.")


def _dashboards(tx: Connection, view: View) -> list[Outline]:
    return [outline_of(stored) for stored in open_to(tx, view, "dashboard")]


def _tables_of(view: View, outline: Outline) -> set[str]:
    metrics = [name for part in outline.parts if part.query for name in part.query.metrics]
    return tables_of_metrics(view.layer, metrics).union(*(part.table_ids for part in outline.parts))
