"""The model loop: ask, run the tools it calls, and stop as soon as there is an answer."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.access.policy import Footprint
from core.actions.action import Action, Call, Outcome, Tool
from core.actions.origin import SCHEDULED
from core.actions.plan import Waiting
from core.actions.registry import Registry
from core.actions.runner import Runner
from core.agent.history import recallable, tool_result
from core.agent.model import Completion, Model, ToolCall
from core.agent.prompt import build_prompt, question
from core.agent.tools import Step, describe, read_call, tool_schema
from core.delivery.audience import Audience
from core.errors import Refusal
from core.missions.results import Result, results_of_turn
from core.missions.turns import ModelMessage, Status, Turn, save_turn
from core.rendering.reply import File, Reply
from core.store.database import Database
from core.workspace.reader import Reader

_SUSPECT = (
    "\nThis found nothing, so it was not shown. Check the filter values and dates. "
    "If nothing is the true answer, say so, and say what you looked for."
)
_NUDGE: ModelMessage = {"role": "user", "content": "[Your reply was empty. Call a tool, or answer.]"}


@dataclass
class Work:
    """A turn in progress. It outlives a failure or a Stop, so that what was spent is still recorded."""

    turn: Turn
    results: list[Result] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    cards: list[Reply] = field(default_factory=list)
    """Of what waits for approval, or went ahead by itself. The person sees each, whatever the model says."""

    def add(self, *messages: ModelMessage) -> None:
        self.turn = replace(self.turn, transcript=(*self.turn.transcript, *messages))

    def saw(self, *footprints: Footprint) -> None:
        self.turn = replace(self.turn, footprint=self.turn.footprint.union(*footprints))


@dataclass(frozen=True)
class Setting:
    earlier: Sequence[Turn]
    hearsay: str
    """What others said, that the question may be about."""
    footprint: Footprint
    """Of the hearsay."""
    audience: Audience | None


@dataclass(frozen=True)
class Conclusion:
    shown: Outcome | None
    prose: str = ""
    follow_ups: tuple[str, ...] = ()
    status: Status = "answered"


@dataclass(frozen=True)
class _Done:
    text: str
    step: Step | None = None
    outcome: Outcome | None = None


class Agent:
    def __init__(self, db: Database, model: Model, registry: Registry, runner: Runner, reader: Reader) -> None:
        self._db = db
        self._model = model
        self._registry = registry
        self._runner = runner
        self._reader = reader

    async def answer(self, call: Call, work: Work, setting: Setting) -> Conclusion:
        view, limits = call.view, call.view.options.agent
        history = recallable(view, setting.earlier)
        about = " ".join([setting.hearsay, *(turn.text for turn in (*history[-2:], work.turn))])
        prompt = await build_prompt(self._reader, view, about, setting.audience)
        before = [prompt.message, *(message for turn in history for message in turn.transcript)]
        actions = [action for action in self._registry.open_to(view) if _is_offered(action, call)]
        schemas, tools = [tool_schema(a) for a in actions], {a.name: a.tool for a in actions if a.tool}

        if work.turn.transcript and view.is_cleared(work.turn.footprint):  # carrying on after a restart
            work.results = await self._db.read(results_of_turn, work.turn.id)
        else:
            work.turn = replace(
                work.turn, transcript=(question(view, work.turn.text, setting.hearsay),), footprint=frozenset()
            )
        work.saw(prompt.footprint, setting.footprint, *(turn.footprint for turn in history))

        while work.turn.model_calls < limits.max_steps:
            call.report("Analysing")
            work.turn = replace(work.turn, model_calls=work.turn.model_calls + 1)
            completion = await self._model.complete([*before, *work.turn.transcript], schemas, limits)
            if conclusion := await self._act(call, work, completion, tools):
                return conclusion
            await self._db.write(save_turn, work.turn)
            if work.cards:
                call = await self._runner.afresh(call)
        raise Refusal(f"I did not reach an answer in {limits.max_steps} steps. Try a narrower question.")

    async def _act(self, call: Call, work: Work, completion: Completion, tools: dict[str, Tool]) -> Conclusion | None:
        if not completion.calls:
            return _from_words(call, work, completion)
        latest = work.results[-1].id if work.results else call.result_id
        call = replace(call, by_agent=True, context=work.turn.footprint, result_id=latest)
        done = await asyncio.gather(*(self._use(call, tool_call, tools) for tool_call in completion.calls))
        # A call and its result enter the transcript together, so that it is valid wherever the turn ends.
        work.add(completion.message, *(tool_result(c.id, d.text) for c, d in zip(completion.calls, done, strict=True)))
        for outcome in (d.outcome for d in done if d.outcome):
            work.saw(outcome.footprint)
            if isinstance(outcome, Result):
                work.results.append(outcome)
            else:
                reply = outcome.card if isinstance(outcome, Waiting) else outcome
                work.files += reply.files if not reply.card else ()
                work.cards += [reply] if reply.card else []
        return _from_calls(done)

    async def _use(self, call: Call, tool_call: ToolCall, tools: dict[str, Tool]) -> _Done:
        try:
            step = read_call(tool_call, tools)
            outcome = await self._runner.run(replace(call, final=step.ending.final), step.request)
        except Refusal as refusal:
            return _Done(f"Error: {refusal}")
        text = describe(outcome, call.view.options.agent.max_result_characters)
        if step.ending.final and _found_nothing(outcome):
            return _Done(text + _SUSPECT, None, outcome)
        return _Done(text, step, outcome)


def _is_offered(action: Action[Any], call: Call) -> bool:
    """In a scheduled run, nobody is there to answer a question."""
    asks_in_vain = action.tool and action.tool.ends_turn == "always" and call.origin.way == SCHEDULED
    return bool(action.tool) and not asks_in_vain and (action.kind == "read" or not call.reads_only)


def _from_words(call: Call, work: Work, completion: Completion) -> Conclusion | None:
    if completion.cut_off:
        raise Refusal("The model's answer ran past its length limit. Ask for less at a time.")
    if not completion.text:
        if work.turn.transcript.count(_NUDGE) >= call.view.options.agent.max_retries:
            raise Refusal("The model gave no answer. Try again, or put it another way.")
        work.add(_NUDGE)
        return None
    work.add(completion.message)
    return Conclusion(work.results[-1] if work.results else None, prose=completion.text)


def _from_calls(done: Sequence[_Done]) -> Conclusion | None:
    if waiting := [each.outcome for each in done if isinstance(each.outcome, Waiting)]:
        answers = [d.outcome for d in done if isinstance(d.outcome, Result) and d.step and d.step.ending.final]
        return Conclusion(answers[-1] if answers else waiting[-1], status="waiting")
    for each in done:
        if each.step and each.step.asks:
            return Conclusion(each.outcome, status="question")
    match done:
        case [_Done(step=Step(ending=ending), outcome=outcome)] if ending.final:
            return Conclusion(outcome, follow_ups=ending.follow_ups)
    return None


def _found_nothing(outcome: Outcome) -> bool:
    """No rows, or one row of only zeros and NULLs: what a misspelt filter value gives."""
    if not isinstance(outcome, Result):
        return False
    rows = outcome.rows.rows
    return not rows or (
        len(rows) == 1 and all(cell is None or re.fullmatch(r"0(\.0*)?", str(cell)) for cell in rows[0])
    )
