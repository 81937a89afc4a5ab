"""What a program can do, whichever way it comes in."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace
from typing import Any, Literal

from sqlalchemy import Connection

from bots.api import telling
from bots.api.documents import (
    ActionDocument,
    AnswerDocument,
    MissionDocument,
    MissionSummary,
    OutcomeDocument,
    Page,
    ResultDocument,
    TurnDocument,
)
from core.actions.action import Action, Call, Outcome, Prompt, Request, Stage
from core.actions.approval import find_approvals
from core.actions.gate import check_rights
from core.actions.plan import Waiting
from core.actions.registry import Registry
from core.actions.runner import Runner
from core.clock import Clock
from core.conversation.conversation import Conversation
from core.conversation.desk import Desk
from core.errors import NotFound
from core.features.briefs.outline import open_to
from core.features.briefs.shelf import Kind, Stored
from core.features.briefs.showing import Opened
from core.features.deciding import resumption
from core.features.uploads.feature import Uploads
from core.features.uploads.holding import Dropped
from core.linking.tokens import covers
from core.missions.missions import own_mission, recent_missions, start_mission
from core.missions.results import Result
from core.missions.said import exchange_of, exchanges_in
from core.missions.turns import Turn
from core.rendering.reply import File, Reply
from core.store.database import Database
from core.store.schema import approvals
from core.workspace.view import Views

ROWS_IN_A_MISSION = 100
"""Of each result, where many are sent together."""


class Service:
    def __init__(
        self,
        db: Database,
        views: Views,
        registry: Registry,
        runner: Runner,
        conversation: Conversation,
        desk: Desk,
        uploads: Uploads,
        clock: Clock,
    ) -> None:
        self._db = db
        self._views = views
        self.registry = registry
        self._runner = runner
        self._conversation = conversation
        self._desk = desk
        self._uploads = uploads
        self._clock = clock

    async def ask(self, call: Call, text: str, mission_id: str | None = None, *, full: bool = False) -> AnswerDocument:
        return await self.answer(call, await self._ended(await self.begin(call, text, mission_id)), full=full)

    async def begin(self, call: Call, text: str, mission_id: str | None = None) -> Turn:
        return await self._desk.queue(call, text, mission_id)

    def follow(self, turn_id: str) -> AsyncGenerator[Stage]:
        return self._desk.follow(turn_id)

    async def answer(
        self, call: Call, turn_id: str, *, full: bool = False, most_rows: int | None = None
    ) -> AnswerDocument:
        def load(tx: Connection) -> AnswerDocument:
            if not (exchange := exchange_of(tx, turn_id)):
                raise NotFound("That mission has been deleted.")
            own_mission(tx, call.view.account.id, exchange.mission_id)
            now = replace(call, view=self._views.of(tx, call.view.account.id))
            return telling.answer_document(tx, now, exchange, full=full, most_rows=most_rows)

        return await self._db.read(load)

    async def latest_turn(self, call: Call, mission_id: str) -> str:
        def find(tx: Connection) -> str:
            if latest := exchanges_in(tx, own_mission(tx, call.view.account.id, mission_id).id, 1):
                return latest[0].turn_id
            raise NotFound("Nothing has been asked in that mission.")

        return await self._db.read(find)

    async def missions(self, call: Call, limit: int = 20, offset: int = 0) -> "Page[MissionSummary]":
        found = await self._db.read(recent_missions, call.view.account.id, limit + 1, offset)
        items = [MissionSummary(**vars(mission)) for mission in found[:limit]]
        return Page[MissionSummary](items=items, next=offset + limit if found[limit:] else None)

    async def mission(
        self, call: Call, mission_id: str, limit: int = 10, offset: int = 0, *, full: bool = False
    ) -> MissionDocument:
        def load(tx: Connection) -> MissionDocument:
            mission, turns = own_mission(tx, call.view.account.id, mission_id), []
            found = exchanges_in(tx, mission.id, limit + 1, offset)
            for each in found[:limit]:
                answer = telling.answer_document(tx, call, each, full=full, most_rows=ROWS_IN_A_MISSION)
                turns.append(
                    TurnDocument(**dict(answer), id=each.turn_id, question=each.question, asked_at=each.asked_at)
                )
            return MissionDocument(**vars(mission), turns=turns, next=offset + limit if found[limit:] else None)

        document = await self._db.read(load)
        await self._runner.note(call, "get_mission", mission_id, frozenset())
        return document

    async def result(self, call: Call, result_id: str, limit: int | None = None, offset: int = 0) -> ResultDocument:
        return ResultDocument.of(await self._result(call, result_id), offset=offset, limit=limit)

    async def result_file(self, call: Call, result_id: str, kind: Literal["csv", "xlsx", "png"]) -> File:
        if kind != "png":
            attached = await self._runner.run(call, Request("attach_file", {"result": result_id, "format": kind}))
            assert isinstance(attached, Reply)
            return attached.files[0]
        result = replace(await self._result(call, result_id), as_table=False)
        if not (image := (await self._conversation.show(call, result)).image):
            raise NotFound("That result has no chart: it is one figure, or a list.")
        return File(name=image.name, content=image.png, media_type="image/png")

    async def briefs(self, call: Call, kind: Kind | None) -> list[Stored]:
        await self._runner.run(call, Request("list_briefs", {}))  # for its gate and its audit
        return await self._db.read(open_to, call.view, kind)

    async def brief(self, call: Call, brief_id: str) -> Opened:
        opened = await self._runner.run(call, Request("open_brief", {"id": brief_id}))
        assert isinstance(opened, Opened)
        return opened

    def actions(self, call: Call) -> list[ActionDocument]:
        """Those that this person may run with this token."""
        usable = [action for action in self.registry.open_to(call.view) if covers(call.origin.rights, action.rights)]
        return [self.describe(action) for action in usable]

    def describe(self, action: Action[Any]) -> ActionDocument:
        about = action.tool.description if action.tool else action.command.summary if action.command else ""
        return ActionDocument(
            name=action.name,
            topic=self.registry.topics[action.name],
            about=about,
            role=action.role,
            rights=action.rights,
            arguments=action.arguments.model_json_schema(),
        )

    async def act(
        self,
        call: Call,
        action: str,
        arguments: Mapping[str, Any],
        mission_id: str | None = None,
        *,
        draw: bool = False,
        full: bool = False,
        most_rows: int | None = None,
    ) -> OutcomeDocument:
        """`draw` gives a result its headline and chart."""
        if mission_id:
            call = replace(call, mission_id=(await self._db.read(own_mission, call.view.account.id, mission_id)).id)
        outcome = await self.run(call, Request(action, dict(arguments)))
        if isinstance(outcome, Result):
            drawn = await self._conversation.show(call, outcome) if draw else None
            return telling.result_document(outcome, drawn, full=full, most_rows=most_rows)
        if isinstance(outcome, Waiting):
            return telling.reply_document(call, outcome.card, waiting=True, full=full)
        if isinstance(outcome, Prompt):
            return telling.reply_document(call, Reply(text=f"That is a question, so ask it: {outcome.text}"), full=full)
        document = telling.reply_document(call, outcome, full=full)
        if action == "approve" and (turn_id := await self._carry_on(call, str(arguments["approval"]))):
            return document.model_copy(update={"answer": await self.answer(call, turn_id, full=full)})
        return document

    async def run(self, call: Call, request: Request) -> Outcome:
        """For a protocol that has documents of its own."""
        async with self._db.shift.attending():
            return await self._runner.run(call, request)

    async def upload(self, call: Call, file: Dropped, mission_id: str | None, *, full: bool) -> AnswerDocument:
        """The file's tables become the mission's chosen data."""
        check_rights(call.origin, "write")
        account_id = call.view.account.id
        if mission_id:
            await self._db.read(own_mission, account_id, mission_id)
        mission_id = mission_id or await self._db.write(start_mission, account_id, self._clock())
        async with self._db.shift.attending():
            received = await self._uploads.fetch(replace(call, mission_id=mission_id), file)
        return telling.upload_document(call, mission_id, received, full=full)

    async def _result(self, call: Call, result_id: str) -> Result:
        result = await self._runner.run(call, Request("get_result", {"result": result_id}))
        assert isinstance(result, Result)
        return result

    async def _carry_on(self, call: Call, approval_id: str) -> str | None:
        """A mission in chat carries on there, and someone else's is not the approver's to see."""
        (given,) = await self._db.read(find_approvals, approvals.c.id == approval_id.lower())
        text = await self._db.read(resumption, given)
        if not text or given.origin.place or given.account_id != call.view.account.id:
            return None
        if not call.origin.token_id:
            return (await self._desk.answer_here(call, text, given.mission_id, typed=False)).turn.id
        return await self._ended(await self._desk.queue(call, text, given.mission_id, typed=False))

    async def _ended(self, turn: Turn) -> str:
        """Its id, once it has ended."""
        async for _ in self.follow(turn.id):
            pass
        return turn.id
