"""Puts questions to the model as one person, read-only, and marks its answers."""

import contextlib
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace

from core.actions.action import Call, Request
from core.actions.examples import Example, all_examples, is_same_question
from core.actions.runner import Runner
from core.agent.spending import spent_on_turn
from core.clock import Clock
from core.conversation.answer import Answer
from core.conversation.conversation import Conversation
from core.data.rows import Rows
from core.errors import Refusal
from core.evaluation.cases import Case
from core.evaluation.matching import matches
from core.evaluation.report import Mark, Report
from core.missions.missions import delete_mission, start_mission
from core.missions.results import Result
from core.missions.turns import Turn, start_turn
from core.rendering.formats import counted
from core.rendering.reply import Reply
from core.store.database import Database

_DECLINING = re.compile(
    r"\bno (?:\w+ )?data\b|\b(?:cannot|can['’]t|unable to) (?:be )?answer"
    r"|\b(?:do|does)(?: not|n['’]t) (?:have|hold|contain|include|cover)\b[^.]*\b(?:data|information)\b",
    re.IGNORECASE,
)


class Examiner:
    def __init__(self, db: Database, runner: Runner, conversation: Conversation, clock: Clock) -> None:
        self._db = db
        self._runner = runner
        self._conversation = conversation
        self._clock = clock

    async def verified_cases(self, call: Call) -> list[Case]:
        examples = await self._db.read(all_examples)
        return [Case.of(example) for example in reversed(examples) if example.is_open_to(call.view)]

    async def examine(self, call: Call, cases: Sequence[Case], on_mark: Callable[[Mark], None]) -> Report:
        """All gold queries run first, so that a broken one is found before any token is spent."""
        calls = [_at(replace(call, reads_only=True), case) for case in cases]
        golds = [await self._gold(each, case) for each, case in zip(calls, cases, strict=True)]
        examples, marks = await self._db.read(all_examples), []
        for each, case, gold in zip(calls, cases, golds, strict=True):
            withheld = frozenset(example.id for example in examples if _gives_away(example, case))
            marks.append(await self._mark(replace(each, withheld=withheld), case, gold))
            on_mark(marks[-1])
        return Report(marks)

    async def _gold(self, call: Call, case: Case) -> list[Rows]:
        async with self._turn(call, case.question) as turn:
            try:
                outcomes = [await self._runner.run(replace(call, turn_id=turn.id), each) for each in case.accepted]
            except Refusal as refusal:
                raise Refusal(f"The gold query of {case.name} does not run as this person. {refusal}") from None
        gold = [outcome.rows for outcome in outcomes if isinstance(outcome, Result)]
        if any(rows.truncated for rows in gold):
            raise Refusal(f"The gold query of {case.name} gives more rows than Sayso keeps. Narrow the question.")
        return gold

    async def _mark(self, call: Call, case: Case, gold: Sequence[Rows]) -> Mark:
        async with self._turn(call, f"{case.question}\n{case.instructions}".strip()) as turn:
            started = time.perf_counter()
            try:
                call = replace(call, mission_id=turn.mission_id, turn_id=turn.id)
                answer = await self._conversation.investigate(call, turn)
            except Refusal as refusal:
                answer = Answer(replace(turn, status="failed"), Reply(text=str(refusal)))
            seconds = time.perf_counter() - started
            spent = await self._db.read(spent_on_turn, turn.id)
        shown = next((result for result in answer.results if result.id == answer.turn.result_id), None)
        return Mark(
            name=case.name,
            question=case.question,
            answerable=bool(gold),
            fault=_fault(answer, shown, gold, case.ordered),
            said=answer.reply.text,
            sql=shown.sql if shown else "",
            model_calls=spent.calls,
            input_tokens=spent.input_tokens,
            output_tokens=spent.output_tokens,
            cost=None if spent.unpriced_calls else spent.dollars,
            seconds=seconds,
        )

    @contextlib.asynccontextmanager
    async def _turn(self, call: Call, text: str) -> AsyncIterator[Turn]:
        """In a mission of its own, which takes its results with it when it goes."""
        mission_id = await self._db.write(start_mission, call.view.account.id, self._clock())
        try:
            yield await self._db.write(start_turn, mission_id, text, self._clock())
        finally:
            await self._db.write(delete_mission, mission_id)


def _at(call: Call, case: Case) -> Call:
    if not case.as_of:
        return call
    zone = call.view.calendar.now.tzinfo
    now = case.as_of.astimezone(zone) if case.as_of.tzinfo else case.as_of.replace(tzinfo=zone)
    return replace(call, view=replace(call.view, calendar=replace(call.view.calendar, now=now)))


def _gives_away(example: Example, case: Case) -> bool:
    same_query = _essence(example.recipe.request()) in map(_essence, case.accepted)
    return same_query or is_same_question(example.question, case.question)


def _essence(request: Request) -> object:
    if sql := request.arguments.get("sql"):
        return re.findall(r"[^\s;\"]", sql.casefold())
    return {name: value for name, value in request.arguments.items() if name not in ("chart", "as_table")}


def _fault(answer: Answer, shown: Result | None, gold: Sequence[Rows], ordered: bool) -> str:
    if answer.turn.status != "answered":
        return "It failed." if answer.turn.status == "failed" else "It asked a question back."
    if not gold:
        return "" if _DECLINING.search(answer.reply.text) else "It should have said that it has no data on that."
    if not shown:
        return "It gave no result."
    if any(matches(rows, shown.rows, ordered=ordered) for rows in gold):
        return ""
    if any(matches(rows, shown.rows, ordered=False) for rows in gold):
        return "The rows are right, but in the wrong order."
    if shown.rows.row_count == gold[0].row_count:
        return "The values differ from the gold query's."
    return f"It gave {counted(shown.rows.row_count, 'row')}, and the gold query {gold[0].row_count:,}."
