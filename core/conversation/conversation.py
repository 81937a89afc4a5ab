"""One turn: a command, a plain question, or else the agent. Every way in comes through here."""

import logging
import re
import time
from collections.abc import Coroutine, Sequence
from dataclasses import replace

from core.actions.action import Call, Outcome, Prompt, Request
from core.actions.gate import check_way_in
from core.actions.plan import Waiting
from core.actions.registry import Registry
from core.actions.runner import WENT_WRONG, Runner
from core.agent.agent import Agent
from core.agent.history import retell, said
from core.agent.model import ModelFailure
from core.agent.work import Conclusion, Setting, Work
from core.conversation.agent_reply import in_the_models_words
from core.conversation.answer import Answer, ended
from core.conversation.attached import take_in
from core.conversation.background import Background
from core.conversation.default_period import with_default_period
from core.conversation.plain_questions import is_new_question, read_plainly, why_unread
from core.conversation.presenter import Presenter
from core.conversation.resuming import changes_made
from core.conversation.stopping import Stopped, unless_stopped
from core.delivery.audience import Audience
from core.delivery.audiences import Audiences
from core.delivery.inbox import ABOUT_QUOTED
from core.errors import Forbidden, NotUnderstood, Refusal
from core.events import TurnEnded, emit
from core.faults import unavailable
from core.features.briefs.instructions import read_instruction
from core.features.choosing import chosen_tables
from core.features.guidance import samples
from core.features.memory.hearing import hear
from core.features.results import FILE_FORMAT
from core.features.uploads.documents import read_documents
from core.features.uploads.feature import Uploads
from core.features.uploads.holding import Dropped
from core.logs import tag
from core.missions.memory import preferences_of
from core.missions.results import Result
from core.missions.turns import Turn
from core.rendering.reply import Button, Reply
from core.store.database import Database
from core.store.sealing import WITHHELD
from core.workspace.reader import Reader

log = logging.getLogger(__name__)

MOST_CHARACTERS = 40_000

_NO_MODEL = "No model is set up, so I can answer only commands and plain questions about defined metrics."
_HELD_A_KEY = (
    "That looked like it held an API key or a password, so I did not store it or send it to a model. Revoke it with "
    "its provider, and delete your message. To use a key of your own, say “model key”."
)
_AS_FILE = re.compile(rf"[ ,](?:as|in|to) {FILE_FORMAT}\W?$", re.IGNORECASE)


class Conversation:
    def __init__(
        self,
        db: Database,
        registry: Registry,
        runner: Runner,
        reader: Reader,
        presenter: Presenter,
        audiences: Audiences,
        agent: Agent,
        uploads: Uploads,
    ) -> None:
        self._db = db
        self._registry = registry
        self._runner = runner
        self._reader = reader
        self._presenter = presenter
        self._audiences = audiences
        self._agent = agent
        self._uploads = uploads

    async def take_turn(
        self, call: Call, turn: Turn, quoted: str = "", files: Sequence[Dropped] = (), *, resumed: bool = False
    ) -> Answer:
        """Always ends in an answer or a plain failure."""
        work = Work(turn, resumed=resumed)
        call = replace(call, remark=work.remarks.append)
        about_files: list[Reply] = []
        tag(turn=turn.id, account=call.view.account.id)
        began = time.monotonic()
        answering = (
            self._answer_with_files(call, work, files, about_files) if files else self._answer(call, work, quoted)
        )
        answer = await self._to_its_end(call, work, answering, quoted)
        emit(TurnEnded(call.origin.way, work.kind, answer.turn.status, time.monotonic() - began, work.turn.model_calls))
        if not files:
            return answer
        return replace(answer, reply=answer.reply.but(exposure="asker"), cards=(*about_files, *answer.cards))

    async def _to_its_end(
        self, call: Call, work: Work, answering: Coroutine[None, None, Answer], quoted: str
    ) -> Answer:
        turn = work.turn
        try:
            return await unless_stopped(self._db, turn.id, answering)
        except Stopped:
            reply = Reply(text="Stopped.", exposure="anyone")
        except ModelFailure as failure:
            retry = Button(label="Retry", says=turn.text, arguments={"result": call.result_id or ""})
            reply = Reply(text=str(failure), buttons=(retry,) if failure.is_outage and not quoted else ())
        except Refusal as refusal:
            reply = Reply(text=str(refusal))
        except Exception as error:
            log.exception("A turn failed")
            reply = Reply(text=str(unavailable(error) or WENT_WRONG), exposure="anyone")
        return ended(work, reply, "failed")

    async def investigate(self, call: Call, turn: Turn, audience: Audience | None = None) -> Answer:
        """A turn that nobody typed, so its text is only ever a question for the model, never a command."""
        if not await self._agent.has_model(call):
            raise Refusal("Investigating afresh needs a model, and none is set up.")
        work = Work(turn)
        return await self._from_agent(
            call, work, await self._agent.answer(call, work, Setting((), "", call.context, audience))
        )

    async def run(self, call: Call, request: Request) -> Reply:
        """One action outside any turn, as for a button."""
        try:
            return await self.show(call, await self._runner.run(call, request))
        except Refusal as refusal:
            return Reply(text=str(refusal))

    async def show(self, call: Call, outcome: Outcome) -> Reply:
        return await self._show(await self._with_preferences(call), outcome)

    async def _answer_with_files(self, call: Call, work: Work, files: Sequence[Dropped], ahead: list[Reply]) -> Answer:
        """What is put in `ahead` is sent before the reply, however the turn ends."""
        question = work.turn.text.strip()
        attached = await take_in(self._uploads, call, files, question)
        last = attached.holding_up or (None if question else attached.received[-1])
        ahead += [each.reply for each in attached.received if each is not last]
        if not last:
            return await self._answer(replace(await self._runner.afresh(call), show_plan=lambda _plan: None), work, "")
        if last.status == "answered":
            work.turn = replace(work.turn, text=question or files[-1].name)
            work.add({"role": "user", "content": "[Sent a file.]"}, said("It is among the chosen data now."))
        return ended(work, last.reply, last.status)

    async def _answer(self, call: Call, work: Work, quoted: str) -> Answer:
        text = work.turn.text.strip()
        if text == WITHHELD:
            raise Refusal(_HELD_A_KEY)
        if len(text) > MOST_CHARACTERS:
            raise Refusal(f"That message is longer than {MOST_CHARACTERS:,} characters, which is the most I read.")
        check_way_in(call.view.account, call.view.options.policy, call.origin)
        if work.resumed and (made := await changes_made(self._runner, call, work)):
            return made
        background = await self._db.read(Background.load, call, work.turn)
        previous = background.previous.id if background.previous else None
        call = replace(call, result_id=previous, chosen=background.chosen, preferences=background.preferences)
        no_model = _NO_MODEL
        command = None if quoted else await self._read_command(call, text)
        if not command and call.own_words and (heard := hear(text, call.view.calendar)).wishes:
            noted = await self._runner.run(call, Request("note_preferences", {}))
            if not heard.rest and not quoted:
                return ended(work, await self._show(call, noted), "answered")
            text = heard.rest or ABOUT_QUOTED
            call, work.turn = replace(call, own_words=text), replace(work.turn, text=text)
            call = await self._with_preferences(call)
            command = None if quoted else await self._read_command(call, text)
        if command and (obeyed := await self._obey(call, command, text, background)):
            if not isinstance(obeyed, Prompt):
                return await self._without_model(call, work, command, obeyed)
            text, no_model = obeyed.text, obeyed.otherwise or _NO_MODEL
            call, work.turn = replace(call, reads_only=obeyed.reads_only), replace(work.turn, text=text)
        return await self._answer_question(call, work, background, text, quoted, no_model)

    async def _answer_question(
        self, call: Call, work: Work, background: Background, text: str, quoted: str, no_model: str
    ) -> Answer:
        work.kind = "plain"
        as_file = _AS_FILE.search(text)
        plain = text[: as_file.start()] if as_file else text
        if quoted:  # someone else's message is read as a question, never as a command, and only if nothing was added
            plain = quoted if text == ABOUT_QUOTED else ""
        if plain and (request := await read_plainly(self._reader, call.view, plain, background)):
            if (period := call.preferences.period) and await is_new_question(self._reader, call.view, plain, request):
                request = with_default_period(call, request, period)
            outcome = await self._runner.run(call, request)
            return await self._without_model(call, work, request, outcome, as_file["format"] if as_file else None)
        if not await self._agent.has_model(call):
            why = await why_unread(self._reader, call.view, plain, background) or no_model
            return ended(work, Reply(text=why, suggestions=samples(call.view, has_model=False)), "failed")
        return await self._ask_agent(call, work, background, text, quoted)

    async def _ask_agent(self, call: Call, work: Work, background: Background, text: str, quoted: str) -> Answer:
        work.kind = "agent"
        call = replace(call, chosen=await chosen_tables(self._db, call.view, background.chosen, text))
        place = call.origin.place
        audience = await self._audiences.of(place) if place and not place.person else None
        documents, footprint = await read_documents(self._reader, call.view, background.chosen, background.earlier)
        hearsay = "\n".join(filter(None, [background.for_model(quoted), *documents]))
        setting = Setting(background.earlier, hearsay, background.footprint | footprint, audience)
        return await self._from_agent(call, work, await self._agent.answer(call, work, setting))

    async def _with_preferences(self, call: Call) -> Call:
        return replace(call, preferences=await self._db.read(preferences_of, call.view.account.id))

    async def _read_command(self, call: Call, text: str) -> Request | None:
        return await read_instruction(self._db, self._reader, call, text) or self._registry.read_command(text)

    async def _obey(self, call: Call, command: Request, text: str, background: Background) -> Outcome | None:
        """None if it only looked like a command, and is a plain question or one for the model."""
        try:
            return await self._runner.run(call, command)
        except (NotUnderstood, Forbidden) as refusal:
            if isinstance(refusal, Forbidden) and not self._registry.is_loose(command):
                raise
            if await self._agent.has_model(call) or await read_plainly(self._reader, call.view, text, background):
                return None
            raise

    async def _without_model(
        self, call: Call, work: Work, request: Request, outcome: Outcome, file_format: str | None = None
    ) -> Answer:
        reply = await self._show(call, outcome)
        if not isinstance(outcome, Result):
            return ended(work, reply, "waiting" if isinstance(outcome, Waiting) else "answered")
        if file_format:
            attached = await self.run(call, Request("attach_file", {"result": outcome.id, "format": file_format}))
            reply = reply.but(files=attached.files)
        work.results.append(outcome)
        work.turn = replace(work.turn, transcript=retell(call.view, work.turn.text, request, outcome))
        work.saw(outcome.footprint)
        return ended(work, reply, "answered", outcome, verified=outcome.query is not None)

    async def _from_agent(self, call: Call, work: Work, conclusion: Conclusion) -> Answer:
        shown = conclusion.shown
        call = await self._with_preferences(call) if work.remarks else call  # the model may just have kept one
        reply = await self._show(call, shown, conclusion.follow_ups) if shown else Reply(text="", exposure="cleared")
        reply = in_the_models_words(self._registry, call, work, conclusion, reply)
        result = shown if isinstance(shown, Result) else None
        verified = bool(result and result.query and not conclusion.prose)
        return ended(work, reply, conclusion.status, result, verified=verified)

    async def _show(self, call: Call, outcome: Outcome, follow_ups: Sequence[str] = ()) -> Reply:
        if isinstance(outcome, Result):
            return await self._presenter.present(call, outcome, follow_ups)
        return outcome.card if isinstance(outcome, Waiting) else outcome
