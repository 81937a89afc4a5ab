"""From a statement that writes to the plan that would land it."""

import asyncio
from dataclasses import replace

from core.access.made import inherited
from core.actions.action import Call
from core.actions.plan import Plan
from core.data.change import Staged, Statement
from core.data.table import MY, Table
from core.errors import Refusal
from core.features.changes.cards import card, samples, tally, why_admin
from core.features.changes.creating import check_name_is_free, plan_table
from core.features.changes.effects import DropTable, WriteTable
from core.features.changes.exporting import ExportFile, check_absent, destination
from core.features.changes.rights import beyond_readers, check_controls, check_may_write, kept_footprint, namesake
from core.features.changes.standing import Standing, check_keeps_columns, check_unused
from core.linking.accounts import all_accounts
from core.rendering.formats import counted
from core.rendering.reply import Reply
from core.settings import Settings
from core.store.database import Database
from core.workspace.reader import Reader
from core.workspace.view import View

_DOING = {"insert": "Add to", "update": "Update", "delete": "Delete from", "replace": "Replace"}


class Writing:
    def __init__(self, db: Database, reader: Reader, settings: Settings) -> None:
        self._db = db
        self._reader = reader
        self._settings = settings

    async def plan(self, call: Call, sql: str) -> Plan | Reply:
        view, statement = call.view, await self._reader.read_statement(sql)
        if statement.verb == "export":
            return await self._export(view, statement)
        if statement.verb == "create" or not (table := _target(view, statement)):
            if statement.verb == "drop":
                return Reply(text=f"There is no table named {'.'.join(statement.target)}, so nothing was changed.")
            return await self._create(call, statement)
        if statement.verb == "drop":
            return _drop(view, statement, table)
        check_may_write(view, table)
        return await self._write(call, statement, table)

    async def _stage(self, call: Call, statement: Statement) -> Staged:
        """A value that the model spelled out may be anything that it was shown."""
        staged = await self._reader.stage(call.view, statement)
        return replace(staged, footprint=staged.footprint | call.context) if statement.spells_values else staged

    async def _create(self, call: Call, statement: Statement) -> Plan | Reply:
        *schema, name = statement.target
        if [part.lower() for part in schema] not in ([], [MY]):
            raise Refusal(f"A new table is private at first. Call it my.{name}, and publish it afterwards.")
        if statement.if_needed and namesake(call.view.workspace, MY, name, call.view.account.id):
            return Reply(text=f"You have a table my.{name} already, so nothing was changed.")
        check_name_is_free(call.view, name)
        return plan_table(call.view, name, await self._stage(call, statement), statement.sql)

    async def _write(self, call: Call, statement: Statement, table: Table) -> Plan | Reply:
        view, workspace, replacing = call.view, call.view.workspace, statement.verb == "replace"
        staged = await self._stage(call, statement)
        seen = table.id in view.catalog.visible
        shown = staged.footprint | (table.in_full if seen else frozenset())
        if not (staged.difference or replacing):
            self._reader.discard(staged)
            return card(f"That changes no rows of {table.full_name}, so there is nothing to do.", "", shown)
        reads = kept_footprint(workspace, staged.footprint, "")
        accounts = [] if table.is_private else await self._db.read(all_accounts)
        lifted = beyond_readers(workspace, accounts, table, reads)
        kept = kept_footprint(workspace, reads - lifted, table.id)
        after = replace(
            table,
            file=staged.file,
            columns=staged.columns,
            row_count=staged.row_count,
            loaded_at=view.calendar.now,
            footprint=kept if replacing else inherited(table.footprint | kept),
        )
        try:
            check_keeps_columns(workspace, table, after)
        except Refusal:
            self._reader.discard(staged)
            raise
        difference = replace(staged.difference, removed=table.row_count * seen) if replacing else staged.difference
        preview = card(
            f"{_DOING[statement.verb]} {table.full_name}: {tally(difference)}.",
            statement.sql,
            shown,
            why_admin(view, "who read this table", lifted),
            facts=samples(staged),
        )
        return Plan(
            WriteTable(before=table, after=after, unlifted=reads - lifted),
            preview,
            "change",
            deciders="admin" if lifted else "asker",
            always_ask=statement.verb in ("delete", "replace"),
        )

    async def _export(self, view: View, statement: Statement) -> Plan | Reply:
        folder, path = await asyncio.to_thread(destination, view.workspace.rules, self._settings, statement.target[0])
        await asyncio.to_thread(check_absent, path)
        staged = await self._reader.stage(view, statement)
        if not staged.row_count:
            self._reader.discard(staged)
            return card("That query gives no rows, so there is nothing to export.", "", staged.footprint)
        preview = card(
            f"Export {counted(staged.row_count, 'row')} to {folder}/{path.name}.",
            statement.sql,
            staged.footprint,
            "Whoever can open that folder can read the file, and an export cannot be undone.",
            facts=samples(staged, "Row"),
        )
        return Plan(ExportFile(file=staged.file, folder=folder, path=path), preview, "change")


def _target(view: View, statement: Statement) -> Table | None:
    """None where the statement allows for there being no such table."""
    *schema, name = statement.target
    try:
        return view.catalog.resolve(statement.target).table
    except Refusal:
        if statement.verb not in ("drop", "replace"):
            raise
        # One's own table can be dropped or replaced even when its data may no longer be seen.
        if [part.lower() for part in schema] in ([], [MY]) and (
            own := namesake(view.workspace, MY, name, view.account.id)
        ):
            return own
        if statement.verb == "drop" and not statement.if_needed:
            raise
        return None


def _drop(view: View, statement: Statement, table: Table) -> Plan:
    check_controls(view, table)
    check_unused(view.workspace, table)
    standing, seen = Standing.of(view.workspace, table), table.id in view.catalog.visible
    preview = card(
        f"Drop {table.full_name}" + (f": {counted(table.row_count, 'row')} removed." if seen else "."),
        statement.sql,
        table.in_full if seen else frozenset(),
        "Others read it. They lose it, and any tables that they made from it." if standing.grants else "",
    )
    return Plan(DropTable(before=standing), preview, "change", always_ask=True)
