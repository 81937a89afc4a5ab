"""What can be done with a result: chart it, download it, and see how it was reached."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection

from core.access.policy import Footprint
from core.actions.action import ANY_CASE, Action, Arguments, Call, Command, Tool
from core.errors import NotFound, Refusal
from core.missions.results import Result, load_result, note_redrawn
from core.missions.turns import was_posted
from core.rendering.chart import Chart, choose_chart
from core.rendering.files import csv_file, xlsx_file
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.store import audit
from core.store.columns import loads
from core.store.database import Database
from core.workers import Workers
from core.workspace.view import View

RENDER_SECONDS = 120

FILE_FORMAT = r"(?:an? )?(?P<format>csv|xlsx|excel)(?: file)?"
FileFormat = Literal["csv", "xlsx", "excel"]


class OfResult(Arguments):
    result: str | None = Field(None, description="A result's id. The latest, if left out.")


class Redraw(OfResult, Chart):
    pass


class Download(OfResult):
    format: Annotated[FileFormat, ANY_CASE]


class Results:
    def __init__(self, db: Database, workers: Workers) -> None:
        self._db = db
        self._workers = workers

    def actions(self) -> list[Action[Any]]:
        return [
            Action(
                "chart_result",
                Redraw,
                self.chart,
                tool=Tool(
                    "Show an earlier result as a chart, or as another chart, without querying again.",
                    "if final",
                    starters=("chart",),
                ),
            ),
            Action(
                "attach_file",
                Download,
                self.download,
                command=Command(
                    "xlsx",
                    rf"(?:(?:export|download|send)(?: it| this| that)? )?(?:as |to |in )?{FILE_FORMAT}",
                    "The last result as an Excel file",
                ),
                tool=Tool(
                    "Attach a result to your reply as a file, if one was asked for.",
                    cues="csv|xlsx|excel|file|download",
                ),
            ),
            Action("get_result", OfResult, partial(open_result, self._db)),
            Action("show_sql", OfResult, self.show_sql),
            Action("show_steps", OfResult, self.show_steps),
        ]

    async def chart(self, call: Call, arguments: Redraw) -> Result:
        result = await open_result(self._db, call, arguments)
        wanted = Chart.model_validate(arguments.model_dump(exclude={"result"}))
        redrawn = replace(result, chart=choose_chart(result.rows, result.shape, wanted), as_table=False)
        if result.account_id == call.view.account.id:
            await self._db.write(note_redrawn, redrawn)
        return redrawn

    async def download(self, call: Call, arguments: Download) -> Reply:
        result = await open_result(self._db, call, arguments)
        rows, shape = result.rows, result.shape
        if arguments.format == "csv":
            file = await self._workers.call(RENDER_SECONDS, csv_file, rows, shape.title)
        else:
            file = await self._workers.call(RENDER_SECONDS, xlsx_file, rows, shape, shape.title)
        holds = (
            f"the first {len(rows.rows):,} of {rows.row_count:,} rows"
            if rows.truncated
            else counted(rows.row_count, "row")
        )
        return _about(result, Reply(text=f"{file.name} has {holds}.", files=(file,)))

    async def show_sql(self, call: Call, arguments: OfResult) -> Reply:
        result = await open_result(self._db, call, arguments, with_rows=False)
        return _about(result, Reply(text="This is the SQL that ran.", code=result.sql))

    async def show_steps(self, call: Call, arguments: OfResult) -> Reply:
        result = await open_result(self._db, call, arguments, with_rows=False)
        if result.account_id != call.view.account.id:
            raise Refusal("Steps are shown only to the person who asked.")
        return await self._db.read(steps_of, call.view, result.turn_id or "", result.footprint)


async def open_result(db: Database, call: Call, arguments: OfResult, *, with_rows: bool = True) -> Result:
    if not (result_id := arguments.result or call.result_id):
        raise Refusal("There is no result here yet. Ask a question first.")
    result = await db.read(load_result, result_id, with_rows=with_rows)
    if not result or not (result.account_id == call.view.account.id or await db.read(was_posted, result_id)):
        raise NotFound("I cannot find that result.")
    call.view.require_clearance(result.footprint)
    return result


def steps_of(tx: Connection, view: View, turn_id: str, context: Footprint = frozenset()) -> Reply:
    entries = audit.entries_of_turn(tx, turn_id)
    footprint = context.union(*(loads(Footprint, entry.footprint) for entry in entries))
    view.require_clearance(footprint)
    by = "The model chose these steps." if any(entry.by_agent for entry in entries) else "No model was needed."
    return Reply(text=by, facts=tuple(_step(n, entry) for n, entry in enumerate(entries, 1)), footprint=footprint)


def _about(result: Result, reply: Reply) -> Reply:
    return reply.but(footprint=result.footprint, exposure="cleared", free_text=result.query is None)


def _step(number: int, entry: audit.Entry) -> Fact:
    arguments = ", ".join(f"{name}: {value}" for name, value in loads(dict[str, Any], entry.arguments).items() if value)
    outcome = entry.detail if entry.outcome == "done" else f"{entry.outcome.capitalize()}. {entry.detail}"
    outcome = f"in {entry.origin}" if entry.action == "post" else outcome
    said = (" ".join(entry.sql.split()) if entry.sql else arguments, outcome)
    return Fact(label=f"{number}. {entry.action.replace('_', ' ').capitalize()}", value=" → ".join(filter(None, said)))
