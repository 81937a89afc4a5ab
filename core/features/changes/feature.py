"""The actions that change data."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.actions.plan import Plan
from core.features.catalog import OfTable
from core.features.changes.cleaning import plan_cleaning
from core.features.changes.effects import CreateTable, DropTable, PublishTable, WriteTable
from core.features.changes.exporting import ExportFile
from core.features.changes.publishing import plan_publishing
from core.features.changes.writing import Writing
from core.features.queries import SqlText
from core.linking.accounts import all_accounts
from core.rendering.reply import Reply
from core.settings import Settings
from core.store.database import Database
from core.workspace.reader import Reader

_TABLE = r'"?(?P<table>[\w.-]+|(?<=")[^"]{1,300})"?'
_CHANGING = (
    "Change data with one statement: CREATE [OR REPLACE] TABLE my.name AS, INSERT, UPDATE, DELETE, DROP TABLE, or "
    "COPY (query) TO 'name.csv' for the server's export folder. A source's tables are read-only."
)


class Change(Arguments):
    sql: SqlText


class Publishing(Arguments):
    table: str
    group: Annotated[str, AfterValidator(str.lower)] = Field(description="A group's name, or everyone.")


class Changes:
    def __init__(self, db: Database, reader: Reader, settings: Settings) -> None:
        self._db = db
        self._reader = reader
        self._writing = Writing(db, reader, settings)

    def actions(self) -> list[Action[Any]]:
        return [
            Action(
                "change_data",
                Change,
                self.change,
                role="builder",
                kind="change",
                tool=Tool(
                    _CHANGING, "if final", cues="creat|insert|updat|delet|drop|remov|export|chang|add|fix|make|set\\b"
                ),
                effects=(CreateTable, WriteTable, DropTable, ExportFile),
            ),
            Action(
                "clean_table",
                OfTable,
                self.clean,
                role="builder",
                kind="create",
                command=Command(
                    "clean TABLE", rf"clean\s+(?!(?:up|it|this|that)$){_TABLE}", "Make a cleaned copy", is_loose=True
                ),
                tool=Tool(
                    "Make a cleaned copy: spaces, blanks, duplicates, letter case, types.",
                    "if final",
                    cues="clean|tidy|dedup",
                    starters=("clean",),
                ),
                effects=(CreateTable,),
            ),
            Action(
                "publish_table",
                Publishing,
                self.publish,
                role="builder",
                kind="publish",
                command=Command(
                    "publish TABLE to GROUP",
                    rf"publish\s++{_TABLE}\s++to\s++(?P<group>[\w-]+(?: [\w-]+){{0,2}})",
                    "Let a group read a table that you made",
                ),
                tool=Tool("Let a group read a table that this person made.", "if final", cues="publish|share"),
                effects=(PublishTable,),
            ),
        ]

    async def change(self, call: Call, arguments: Change) -> Plan | Reply:
        call.report("Querying")
        return await self._writing.plan(call, arguments.sql)

    async def clean(self, call: Call, arguments: OfTable) -> Plan:
        call.report("Querying")
        return await plan_cleaning(self._reader, call.view, call.view.catalog.find(arguments.table))

    async def publish(self, call: Call, arguments: Publishing) -> Plan:
        table = call.view.catalog.find(arguments.table).table
        return plan_publishing(call.view, await self._db.read(all_accounts), table, arguments.group)
