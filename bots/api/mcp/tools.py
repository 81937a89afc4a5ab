"""The tools: five for missions, and seven that are views of the registry's actions."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mcp.types import CallToolResult, Tool, ToolAnnotations
from pydantic import Field

from bots.api.documents import FileDocument
from bots.api.mcp import content
from bots.api.route import Id, Inputs, Paging
from bots.api.service import Service
from core.actions.action import Call
from core.conversation.conversation import MOST_CHARACTERS

ROWS = 100

Report = Callable[[float, float | None, str], Awaitable[None]]


class Question(Inputs):
    question: str = Field(min_length=1, max_length=MOST_CHARACTERS)
    """In plain words, such as: revenue by region last month."""


class FollowUp(Inputs):
    mission: Id
    """The `mission` of an earlier answer."""
    question: str = Field(min_length=1, max_length=MOST_CHARACTERS)
    """Such as: and by product? Or the reply to what Sayso asked."""


class Turns(Inputs):
    mission: Id
    limit: int = Field(5, ge=1, le=20)
    offset: int = Field(0, ge=0, le=1_000_000)
    """The `next` of the page before."""


class SomeRows(Inputs):
    result: Id
    """The `id` of a result."""
    limit: int = Field(ROWS, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1_000_000)
    """The `next` of the page before."""
    chart: bool = False
    """Also draw the whole result, as an image."""


@dataclass(frozen=True)
class Entry:
    title: str
    description: str
    inputs: type[Inputs] | None = None
    """With none, it is the action of the same name, and takes that action's arguments."""


_DRAWN = ("query_metric", "run_sql")
_ROWS_AND_CHART = f"Returns the first {ROWS} rows, the SQL and the sources; and an image if `chart` is given."
_ENTRIES = {
    "ask_data_agent": Entry(
        "Ask Sayso",
        "Ask a question about the company's data in plain words. Sayso picks the metrics or writes the SQL. Returns "
        "the answer, its rows, SQL, sources and chart, and a `mission` id for follow-ups. Status `question` means that "
        "Sayso asks something back: reply with continue_mission.",
        Question,
    ),
    "continue_mission": Entry(
        "Ask a follow-up",
        "Ask a follow-up in an earlier mission, which remembers its questions and results. Returns the same as "
        "ask_data_agent.",
        FollowUp,
    ),
    "get_mission": Entry(
        "Read a mission",
        "A mission's questions and answers, newest first, with the first rows of each result. Also collects an answer "
        "whose call timed out.",
        Turns,
    ),
    "get_result": Entry(
        "Read a result",
        "More rows of an earlier result, or its chart. The query is not run again.",
        SomeRows,
    ),
    "list_missions": Entry("List missions", "The person's missions (conversations with Sayso), newest first.", Paging),
    "search_catalog": Entry("Search the catalog", "Find tables, columns, metrics and dimensions by name or meaning."),
    "list_tables": Entry("List tables", "The tables that the person can see, with their sizes and descriptions."),
    "describe_table": Entry(
        "Describe a table", "A table's columns, with their types, descriptions and typical values."
    ),
    "look_up_values": Entry("Look up values", "A column's values, to see how one is spelled before filtering on it."),
    "list_metrics": Entry(
        "List metrics", "The company's defined metrics, and the dimensions that split or filter them."
    ),
    "query_metric": Entry(
        "Query metrics",
        f"Work out defined metrics, as named by list_metrics. Prefer this to SQL wherever it fits. {_ROWS_AND_CHART}",
    ),
    "run_sql": Entry(
        "Run SQL",
        f"Run one DuckDB query on the tables that list_tables names, under the person's access. {_ROWS_AND_CHART}",
    ),
}
_WRITING = " It can also change tables: status is then `waiting` for approval, unless the person lets that go ahead."


class Tools:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.schemas: dict[str, dict[str, Any]] = {
            name: (entry.inputs or service.registry.get(name).arguments).model_json_schema()
            for name, entry in _ENTRIES.items()
        }

    def open_to(self, call: Call) -> list[Tool]:
        actions = {action.name for action in self._service.registry.open_to(call.view)}
        writers = ["ask_data_agent", "continue_mission", *["run_sql"] * ("change_data" in actions)]
        return [
            self._tool(name, entry, writes=name in writers and call.origin.rights != "read")
            for name, entry in _ENTRIES.items()
            if entry.inputs or name in actions
        ]

    async def run(self, call: Call, name: str, arguments: Mapping[str, Any], report: Report) -> CallToolResult:
        inputs = _ENTRIES[name].inputs
        match inputs.model_validate(arguments) if inputs else None:
            case Question(question=question):
                return await self._ask(call, question, None, report)
            case FollowUp(question=question, mission=mission):
                return await self._ask(call, question, mission, report)
            case Turns() as turns:
                return content.of_mission(await self._service.mission(call, turns.mission, turns.limit, turns.offset))
            case SomeRows() as some:
                return await self._rows(call, some)
            case Paging() as paging:
                return content.of_page(await self._service.missions(call, paging.limit, paging.offset))
        if name in _DRAWN:  # presented for the footer, which names the limits of the person's access; drawn if asked
            arguments = {"as_table": "chart" not in arguments, **arguments}
        return content.of_outcome(await self._service.act(call, name, arguments, draw=name in _DRAWN, most_rows=ROWS))

    async def _ask(self, call: Call, question: str, mission_id: str | None, report: Report) -> CallToolResult:
        turn, steps = await self._service.begin(call, question, mission_id), 0
        async for stage in self._service.follow(turn.id):
            await report(steps := steps + 1, None, f"{stage}, in mission {turn.mission_id}")
        return content.of_answer(await self._service.answer(call, turn.id, full=True, most_rows=ROWS))

    async def _rows(self, call: Call, some: SomeRows) -> CallToolResult:
        result = await self._service.result(call, some.result, some.limit, some.offset)
        drawn = [await self._service.result_file(call, some.result, "png")] if some.chart else []
        return content.of_rows(result, some.offset, [FileDocument.of(f.name, f.media_type, f.content) for f in drawn])

    def _tool(self, name: str, entry: Entry, *, writes: bool) -> Tool:
        return Tool(
            name=name,
            title=entry.title,
            description=entry.description + _WRITING * (writes and name != "continue_mission"),
            input_schema=self.schemas[name],
            annotations=ToolAnnotations(read_only_hint=not writes, open_world_hint=False),
        )
