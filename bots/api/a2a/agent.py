"""One request to one published schedule. The answer is a message and never a task, so there is nothing to keep."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any, NoReturn

from a2a.helpers import get_message_text, new_message
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.server.request_handlers.response_helpers import build_error_response
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.types import ListTasksRequest, ListTasksResponse, Message, SendMessageRequest
from a2a.utils import errors
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from bots.api.a2a.parts import MEDIA_TYPES, parts_of
from bots.api.failures import describe
from bots.api.service import Service
from core.actions.action import Call, Request
from scheduler.published import Called

_NO_TASKS = "This agent answers with a message, and has no tasks."
_NO_PUSH = "Sayso sends no push notifications. The answer comes in the response."


class Agent(RequestHandler):
    def __init__(self, service: Service, call: Call, schedule_id: str) -> None:
        self._service = service
        self._call = call
        self._schedule_id = schedule_id

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        dispatcher = JsonRpcDispatcher(self, enable_v0_3_compat=True)
        try:
            response = await dispatcher.handle_requests(HttpRequest(scope, receive))
        except UnicodeEncodeError:  # from echoing an id with half a surrogate pair in it
            response = JSONResponse(build_error_response(None, errors.InvalidRequestError("That is not Unicode.")))
        await response(scope, receive, send)

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, _context: ServerCallContext) -> Message:
        _check(params)
        wanted = _wanted(params)
        arguments = {"schedule": self._schedule_id, "text": get_message_text(params.message)}
        try:
            called = await self._service.run(self._call, Request("call_published", arguments))
            assert isinstance(called, Called)
            parts = await asyncio.to_thread(parts_of, called, wanted)
        except Exception as error:  # the SDK would send the caller any exception's own words
            status, document = describe(error)
            kind = errors.InternalError if status >= 500 else errors.InvalidParamsError
            raise kind(document.error.message, {"code": document.error.code}) from None
        message = new_message(parts, context_id=params.message.context_id or called.mission_id)
        message.metadata.update({"mission": called.mission_id, "reported": called.brief is not None})
        return message

    async def on_list_tasks(self, _params: ListTasksRequest, _context: ServerCallContext) -> ListTasksResponse:
        return ListTasksResponse()

    async def on_get_extended_agent_card(self, _params: object, _context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("There is no more to this agent than its card says.")

    async def _no_task(self, *_args: Any, **_named: Any) -> NoReturn:
        raise errors.TaskNotFoundError(_NO_TASKS)

    async def _no_push(self, *_args: Any, **_named: Any) -> NoReturn:
        raise errors.PushNotificationNotSupportedError(_NO_PUSH)

    def _no_stream(self, *_args: Any, **_named: Any) -> AsyncGenerator[NoReturn]:
        raise errors.UnsupportedOperationError("This agent does not stream. Use SendMessage.")

    on_get_task = on_cancel_task = _no_task
    on_message_send_stream = on_subscribe_to_task = _no_stream
    on_create_task_push_notification_config = on_delete_task_push_notification_config = _no_push
    on_get_task_push_notification_config = on_list_task_push_notification_configs = _no_push


def _check(params: SendMessageRequest) -> None:
    if params.configuration.HasField("task_push_notification_config"):
        raise errors.PushNotificationNotSupportedError(_NO_PUSH)
    if params.message.task_id:
        raise errors.TaskNotFoundError(_NO_TASKS)
    if not all(part.HasField("text") for part in params.message.parts):
        raise errors.ContentTypeNotSupportedError("This agent takes only text, and no files or parameters.")


def _wanted(params: SendMessageRequest) -> list[str]:
    """Clients write "text" and "text/*" as well as "text/plain"."""
    accepted = {mode.lower().removesuffix("/*") for mode in params.configuration.accepted_output_modes} or {"*"}
    if wanted := [each for each in MEDIA_TYPES if accepted & {"*", each, each.partition("/")[0]}]:
        return wanted
    raise errors.ContentTypeNotSupportedError(f"This agent gives {', '.join(MEDIA_TYPES)}. Accept at least one.")
