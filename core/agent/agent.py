"""The model loop: ask, run the tools it calls, and stop as soon as there is an answer."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.access.quoting import quoted_by
from core.actions.action import Call, Outcome
from core.actions.plan import Waiting
from core.actions.registry import Registry
from core.actions.runner import Runner
from core.agent.advice import advice_for
from core.agent.checking import Checker, repair_request
from core.agent.figures import without
from core.agent.history import recallable, tool_result
from core.agent.model import Completion, ToolCall
from core.agent.models import Models
from core.agent.prompt import build_prompt, question
from core.agent.toolbox import MORE_TOOLS, Toolbox
from core.agent.tools import Step, describe, read_call
from core.agent.work import Conclusion, Setting, Work
from core.errors import Refusal
from core.missions.results import Result, results_of_turn
from core.missions.turns import ModelMessage, save_turn
from core.rendering.reply import Reply
from core.store.database import Database
from core.workspace.reader import Reader

_EMPTY = (
    "\nThis found nothing, so it was not shown. Check the filter values and dates. "
    "If nothing is the true answer, say so, and say what you looked for."
)
_DOUBTFUL = "\nThis was not shown, because of the doubt above. Correct the query, or repeat it if it is right."
_TOO_LONG = "The model's answer ran past its length limit. Ask for less at a time."
_PLAN_CHARACTERS = 600
_GIVEN_CHARACTERS = 5_000
_RUN_IT: ModelMessage = {"role": "user", "content": "[Do not write SQL in your reply. Call run_sql with it.]"}
_MARKDOWN = re.compile(r"\*\*|^#+ |^```\w*$\n?|`", re.MULTILINE)
_NUDGE: ModelMessage = {"role": "user", "content": "[Your reply was empty. Call a tool, or answer.]"}


@dataclass(frozen=True)
class _Done:
    text: str
    step: Step | None = None
    outcome: Outcome | None = None


class Agent:
    def __init__(self, db: Database, models: Models, registry: Registry, runner: Runner, reader: Reader) -> None:
        self._db = db
        self._models = models
        self._registry = registry
        self._runner = runner
        self._reader = reader

    async def has_model(self, call: Call) -> bool:
        return await self._models.serve(call)

    async def answer(self, call: Call, work: Work, setting: Setting) -> Conclusion:
        call = await self._models.focused(call)
        view, limits = call.view, call.view.options.agent
        history = recallable(view, setting.earlier)
        chosen = [visible.name for table_id, visible in view.catalog.visible.items() if table_id in call.chosen]
        about = " ".join([setting.hearsay, *(turn.text for turn in (*history[-2:], work.turn))])
        prompt = await build_prompt(self._reader, view, about, call.chosen, setting.audience)
        before = [prompt.message, *(message for turn in history for message in turn.transcript)]
        toolbox = Toolbox(self._registry.open_to(view), call, work.turn.text)
        checker = Checker(
            self._db,
            history,
            f"{work.turn.text} {setting.hearsay} {view.calendar.today.year}",
            prompt.message["content"],
        )

        if work.turn.transcript and view.is_cleared(work.turn.footprint):  # carrying on after a restart
            work.results = await self._db.read(results_of_turn, work.turn.id)
        else:
            work.turn = replace(
                work.turn, transcript=(question(view, work.turn.text, setting.hearsay, chosen),), footprint=frozenset()
            )
        advice = await self._db.read(advice_for, call, work.turn.text, setting.audience)
        work.saw(prompt.footprint, advice.footprint, setting.footprint, *(turn.footprint for turn in history))

        while work.turn.model_calls < limits.max_steps:
            call.report("Analysing")
            work.turn = replace(work.turn, model_calls=work.turn.model_calls + 1)
            messages = [*before, *advice.added_to(work.turn.transcript)]
            completion = await self._models.complete(call, messages, toolbox.schemas(messages), limits)
            act = (
                self._act(call, work, completion, toolbox, checker)
                if completion.calls
                else _from_words(call, work, completion, checker)
            )
            if conclusion := await act:
                return conclusion
            await self._db.write(save_turn, work.turn)
            if work.cards:
                call = await self._models.focused(await self._runner.afresh(call))
        raise Refusal(f"I did not reach an answer in {limits.max_steps} steps. Try a narrower question.")

    async def _act(
        self, call: Call, work: Work, completion: Completion, toolbox: Toolbox, checker: Checker
    ) -> Conclusion | None:
        if completion.cut_off:  # a DELETE that lost its WHERE is still valid SQL
            raise Refusal(_TOO_LONG)
        if work.turn.model_calls == 1 and completion.text:
            await self._show_plan(call, without(completion.text, await checker.faults(completion.text, [])), work)
        latest = work.results[-1].id if work.results else call.result_id
        call = replace(call, by_agent=True, context=work.turn.footprint, result_id=latest)
        done = await asyncio.gather(
            *(self._use(call, work, tool_call, toolbox, checker) for tool_call in completion.calls)
        )
        # A call and its result enter the transcript together, so that it is valid wherever the turn ends.
        work.add(completion.message, *(tool_result(c.id, d.text) for c, d in zip(completion.calls, done, strict=True)))
        for outcome in (d.outcome for d in done if d.outcome):
            work.saw(outcome.footprint)
            if isinstance(outcome, Result):
                work.results.append(outcome)
            else:
                reply = outcome.card if isinstance(outcome, Waiting) else outcome
                checker.given.append(describe(outcome, _GIVEN_CHARACTERS))
                work.files += reply.files if not reply.card else ()
                work.cards += [reply] if reply.card else []
        return _from_calls(done)

    async def _show_plan(self, call: Call, plan: str, work: Work) -> None:
        if plan := plan[:_PLAN_CHARACTERS]:
            call.show_plan(Reply(text=plan, footprint=work.turn.footprint))
            await self._runner.note(replace(call, by_agent=True), "plan", plan, work.turn.footprint)

    async def _use(self, call: Call, work: Work, tool_call: ToolCall, toolbox: Toolbox, checker: Checker) -> _Done:
        if tool_call.name == MORE_TOOLS:
            return _Done("Loaded.")
        try:
            step = read_call(tool_call, toolbox.tools)
            if step.asks and await checker.faults(str(step.request.arguments.get("question")), work.results):
                raise Refusal("That question states a figure that no result supports.")
            outcome = await self._runner.run(replace(call, final=step.ending.final), step.request)
            if isinstance(outcome, Result):
                if step.ending.final and await checker.is_invented(outcome, work.results):
                    raise Refusal("That reads no table, so its figures come from nowhere. Query the data.")
                outcome = await checker.vetted(outcome, work.results)
        except Refusal as refusal:
            work.saw(quoted_by(refusal))
            return _Done(f"Error: {refusal}")
        text = describe(outcome, call.view.options.agent.max_result_characters)
        # Shown its doubts once, the model may stand by a query. The person is then shown them too.
        if step.ending.final and isinstance(outcome, Result) and outcome.sql not in (r.sql for r in work.results):
            if _found_nothing(outcome):
                return _Done(text + _EMPTY, None, outcome)
            if outcome.doubts:
                return _Done(text + _DOUBTFUL, None, outcome)
        return _Done(text, step, outcome)


async def _from_words(call: Call, work: Work, completion: Completion, checker: Checker) -> Conclusion | None:
    limits = call.view.options.agent
    if completion.cut_off:
        raise Refusal(_TOO_LONG)
    if not completion.text:
        if work.turn.transcript.count(_NUDGE) >= limits.max_retries:
            raise Refusal("The model gave no answer. Try again, or put it another way.")
        work.add(_NUDGE)
        return None
    if "```" in completion.text and not work.results and not re.search(r"sql|query", work.turn.text, re.IGNORECASE):
        if work.repaired:
            raise Refusal("The model wrote a query but did not run it. It may not be able to use tools.")
        work.repaired = True
        work.add(completion.message, _RUN_IT)
        return None
    faults = await checker.faults(completion.text, work.results)
    if faults and not work.repaired and work.turn.model_calls < limits.max_steps:
        work.repaired = True
        work.add(completion.message, repair_request(faults))
        return None
    prose = without(completion.text, faults) if faults else completion.text
    shown = None
    for result in work.results:
        shown = shown if await checker.is_invented(result, work.results) else result
    if not (prose or shown):
        raise Refusal("I could not find figures in the data to support an answer. Try asking more specifically.")
    work.add(completion.message | {"content": prose or "(Sayso showed the result in its own words.)"})
    return Conclusion(shown, prose=_MARKDOWN.sub("", prose).strip(), cut=bool(faults))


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


def _found_nothing(result: Result) -> bool:
    """No rows, or one row of only zeros and NULLs: what a misspelt filter value gives."""
    rows = result.rows.rows
    return not rows or (
        len(rows) == 1 and all(cell is None or re.fullmatch(r"0(\.0*)?", str(cell)) for cell in rows[0])
    )
