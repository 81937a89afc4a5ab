"""Turns for programs and terminals, which collect their answers rather than have them posted."""

import contextlib
from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection, bindparam, func, select

from core.actions.action import Call, Stage
from core.actions.origin import Origin
from core.clock import Clock
from core.conversation.answer import MOST_ATTEMPTS, Answer, given_up, keep
from core.conversation.conversation import Conversation
from core.errors import Refusal, TooMany, Unavailable
from core.features.uploads.holding import Dropped
from core.missions.missions import own_mission, start_mission
from core.missions.turns import Turn, load_turn, start_turn
from core.store.columns import dumps, loads
from core.store.database import Database, notify, woken
from core.store.dispatcher import Commit
from core.store.jobs import Job, enqueue
from core.store.schema import jobs, turns
from core.workspace.view import View, Views

QUESTIONS = "question"

MOST_AT_ONCE = 20
_POLL_SECONDS = 0.5
_KEPT = "Sayso is restarting. The question is kept, and its answer will be in the mission {0.mission_id}."
_STATUS = select(turns.c.status).where(turns.c.id == bindparam("id"))
_UNDER_WAY = select(func.count()).where(
    jobs.c.kind == QUESTIONS, jobs.c.finished_at.is_(None), jobs.c.key.startswith(bindparam("account"))
)


@dataclass(frozen=True)
class _Question:
    turn_id: str
    account_id: str
    origin: Origin
    typed: bool


class Desk:
    def __init__(self, db: Database, views: Views, conversation: Conversation, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._conversation = conversation
        self._clock = clock
        self._stages: dict[str, Stage] = {}

    async def answer_here(
        self, call: Call, text: str, mission_id: str | None = None, *, typed: bool = True, files: Sequence[Dropped] = ()
    ) -> Answer:
        """For a command on the server's own machine, where no server need be running."""
        turn = await self._db.write(self._begin, call, text, mission_id)
        answer = await self._take(call, turn, typed, files)
        await self._db.write(self._end, answer)
        return answer

    async def queue(self, call: Call, text: str, mission_id: str | None = None, *, typed: bool = True) -> Turn:
        """As a job, so that a mission's turns keep their order, and the answer outlives a restart or a lost caller."""

        def store(tx: Connection) -> Turn:
            account_id = call.view.account.id
            if tx.execute(_UNDER_WAY, {"account": account_id}).scalar_one() >= MOST_AT_ONCE:
                raise TooMany(f"You have {MOST_AT_ONCE} questions under way, which is the most.", seconds=5)
            turn = self._begin(tx, call, text, mission_id)
            question = _Question(turn.id, account_id, call.origin, typed)
            enqueue(tx, QUESTIONS, f"{account_id} {turn.id}", dumps(question), lane=f"in {turn.mission_id}")
            return turn

        return await self._db.write_first(store)

    async def follow(self, turn_id: str) -> AsyncGenerator[Stage]:
        """What the turn is doing, at each change and at least twice a second, until it ends."""
        with self._db.listen(_moved(turn_id)) as moved, self._db.listen(_ended(turn_id)) as ended:
            while not ended.is_set() and (turn_id in self._stages or await self._db.read(_is_running, turn_id)):
                if self._db.shift.phase == "over":
                    raise Unavailable(_KEPT.format(await self._db.read(load_turn, turn_id)))
                yield self._stages.get(turn_id, "Analysing")
                await woken(moved, _POLL_SECONDS)

    async def on_question(self, job: Job) -> Commit | None:
        question = loads(_Question, job.payload)
        with self._working_on(question.turn_id):
            turn, view = await self._db.read(self._load, question)
            if not turn:  # its mission was deleted meanwhile
                return None
            if isinstance(view, Refusal):
                return partial(self._end, answer=given_up(turn, str(view)))
            if job.tries > MOST_ATTEMPTS:
                return partial(self._end, answer=given_up(turn))

            def report(stage: Stage) -> None:
                self._stages[turn.id] = stage
                self._db.wake(_moved(turn.id))

            call = Call(view, question.origin, report=report)
            return partial(self._end, answer=await self._take(call, turn, question.typed, resumed=job.attempts > 1))

    @contextlib.contextmanager
    def _working_on(self, turn_id: str) -> Iterator[None]:
        self._stages[turn_id] = "Analysing"
        try:
            yield
        finally:
            self._stages.pop(turn_id, None)

    async def _take(
        self, call: Call, turn: Turn, typed: bool, files: Sequence[Dropped] = (), *, resumed: bool = False
    ) -> Answer:
        # Only a person's own words can state a preference. Keeping one is a write, and through MCP a model is talking.
        own_words = turn.text if typed and call.origin.rights != "read" and call.origin.way != "mcp" else ""
        call = replace(call, mission_id=turn.mission_id, turn_id=turn.id, own_words=own_words)
        return await self._conversation.take_turn(call, turn, files=files, resumed=resumed)

    def _begin(self, tx: Connection, call: Call, text: str, mission_id: str | None) -> Turn:
        account_id, now = call.view.account.id, self._clock()
        mission_id = own_mission(tx, account_id, mission_id).id if mission_id else start_mission(tx, account_id, now)
        return start_turn(tx, mission_id, text, now)

    def _load(self, tx: Connection, question: _Question) -> tuple[Turn | None, View | Refusal]:
        turn = load_turn(tx, question.turn_id)
        try:
            return turn, self._views.of(tx, question.account_id)
        except Refusal as refusal:
            return turn, refusal

    def _end(self, tx: Connection, answer: Answer) -> None:
        keep(tx, answer, self._clock(), for_collection=True)
        notify(tx, _moved(answer.turn.id))
        notify(tx, _ended(answer.turn.id))


def _is_running(tx: Connection, turn_id: str) -> bool:
    return bool(tx.scalar(_STATUS, {"id": turn_id}) == "running")


def _ended(turn_id: str) -> str:
    return f"end of {turn_id}"


def _moved(turn_id: str) -> str:
    return f"progress of {turn_id}"
