"""Routes for asking, and for missions and their results."""

import contextlib
import time
from collections.abc import AsyncGenerator
from functools import partial
from typing import Any, Literal

from aiohttp import web
from pydantic import Field

from bots.api.documents import AnswerDocument, Document, MissionDocument, MissionSummary, Page, ResultDocument
from bots.api.failures import describe
from bots.api.route import Id, Incoming, Inputs, Paging, Route, Sent, document_response
from bots.api.service import Service
from core.actions.action import Stage
from core.conversation.conversation import MOST_CHARACTERS
from core.data.files import ReadOptions
from core.delivery.inbox import Attachment
from core.features.uploads.holding import Dropped

EVENTS = "text/event-stream"

_FILES: dict[Literal["csv", "xlsx", "png"], str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "png": "image/png",
}
_QUIET_SECONDS = 10
"""Proxies close a stream that says nothing for long."""


class Full(Inputs):
    full: bool = False
    """Also send each chart and file, and the answer laid out for a person."""


class Question(Full):
    text: str = Field(min_length=1, max_length=MOST_CHARACTERS)
    """A question, or a chat command."""
    wait: bool = True
    """If false, the reply is 202 at once, and the answer is fetched from the mission."""


class OfMission(Full):
    mission: Id


class FollowUp(Question, OfMission):
    pass


class Turns(OfMission, Paging):
    pass


class OfResult(Inputs):
    result: Id


class SomeRows(OfResult):
    limit: int = Field(1000, ge=1, le=100_000)
    offset: int = Field(0, ge=0, le=1_000_000)


class Upload(Full):
    name: str = Field(min_length=1, max_length=255)
    """Its ending gives the format, and the rest names the table."""
    mission: Id | None = None
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = Field(None, max_length=40)


class Progress(Document):
    mission: str
    stage: Stage


class Missions:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[Route[Any]]:
        answer, one = (AnswerDocument, EVENTS), "/missions/{mission}"
        return [
            Route("POST", "/missions", "Ask a question, in a new mission", Question, self.ask, answer, "inputs"),
            Route("GET", "/missions", "List your missions", Paging, self.list_missions, (Page[MissionSummary],)),
            Route("GET", one, "Get a mission and its turns", Turns, self.get_mission, (MissionDocument,)),
            Route("POST", f"{one}/turns", "Carry a mission on", FollowUp, self.carry_on, answer, "inputs"),
            Route("GET", f"{one}/events", "Follow its latest turn to the answer", OfMission, self.follow, (EVENTS,)),
            Route("GET", "/results/{result}", "Get a result's rows", SomeRows, self.get_result, (ResultDocument,)),
            *(
                Route("GET", f"/results/{{result}}/{kind}", f"Get a result as {kind.upper()}", OfResult, get, (media,))
                for kind, media in _FILES.items()
                for get in [partial(self.get_file, kind)]
            ),
            Route(
                "POST", "/uploads", "Make a file a table of your own", Upload, self.upload, (AnswerDocument,), "bytes"
            ),
        ]

    async def ask(self, incoming: Incoming, question: Question, mission_id: str | None = None) -> Sent:
        call, text = incoming.call, question.text
        if EVENTS in incoming.request.headers.get("Accept", ""):
            turn = await self._service.begin(call, text, mission_id)
            return await self._stream(incoming, turn.mission_id, turn.id, question.full)
        if question.wait:
            return await self._service.ask(call, text, mission_id, full=question.full)
        turn = await self._service.begin(call, text, mission_id)
        return document_response(await self._service.answer(call, turn.id), 202)

    async def carry_on(self, incoming: Incoming, follow_up: FollowUp) -> Sent:
        return await self.ask(incoming, follow_up, follow_up.mission)

    async def follow(self, incoming: Incoming, of: OfMission) -> Sent:
        return await self._stream(
            incoming, of.mission, await self._service.latest_turn(incoming.call, of.mission), of.full
        )

    async def list_missions(self, incoming: Incoming, page: Paging) -> Sent:
        return await self._service.missions(incoming.call, page.limit, page.offset)

    async def get_mission(self, incoming: Incoming, turns: Turns) -> Sent:
        return await self._service.mission(incoming.call, turns.mission, turns.limit, turns.offset, full=turns.full)

    async def get_result(self, incoming: Incoming, rows: SomeRows) -> Sent:
        return await self._service.result(incoming.call, rows.result, rows.limit, rows.offset)

    async def get_file(self, kind: Literal["csv", "xlsx", "png"], incoming: Incoming, of: OfResult) -> Sent:
        return await self._service.result_file(incoming.call, of.result, kind)

    async def upload(self, incoming: Incoming, upload: Upload) -> Sent:
        request = incoming.request
        if request.content_type.startswith("multipart/"):
            raise web.HTTPBadRequest(reason="Send the file itself as the body, as curl's --data-binary does")

        async def content() -> AsyncGenerator[bytes]:
            async for block in request.content.iter_any():
                yield block

        options = ReadOptions(upload.dates, upload.decimal, upload.encoding)
        dropped = Dropped(Attachment(upload.name, size=request.content_length or 0), content, options)
        return await self._service.upload(incoming.call, dropped, upload.mission, full=upload.full)

    async def _stream(self, incoming: Incoming, mission_id: str, turn_id: str, full: bool) -> web.StreamResponse:
        """Events named `progress`, then one `answer` or `error`. The turn goes on if the caller leaves."""
        stream = web.StreamResponse(headers={"Content-Type": EVENTS, "X-Accel-Buffering": "no"})

        async def send(name: str, document: Document) -> None:
            await stream.write(f"event: {name}\ndata: {document.model_dump_json()}\n\n".encode())

        with contextlib.suppress(ConnectionError):
            await stream.prepare(incoming.request)
            try:
                told, told_at = None, time.monotonic()
                async with contextlib.aclosing(self._service.follow(turn_id)) as stages:
                    async for stage in stages:
                        if stage != told or time.monotonic() - told_at > _QUIET_SECONDS:
                            await send("progress", Progress(mission=mission_id, stage=stage))
                            told, told_at = stage, time.monotonic()
                await send("answer", await self._service.answer(incoming.call, turn_id, full=full))
            except Exception as error:
                await send("error", describe(error)[1])
        return stream
