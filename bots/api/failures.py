"""The one shape of an error: {"error": {"code", "message"}}."""

import logging
import math

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError
from sqlalchemy.exc import OperationalError

from bots.api.documents import ErrorDocument, Problem
from bots.api.route import document_response
from core.actions.runner import WENT_WRONG, faults_of
from core.errors import Fault, Forbidden, NotFound, Refusal, TooLarge, TooMany, Unauthorised, Unavailable
from core.faults import DATABASE_AWAY, unavailable

log = logging.getLogger(__name__)

CODES = {
    400: "invalid",
    401: "unauthorised",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    413: "too_large",
    422: "refused",
    429: "too_many",
    500: "failed",
    503: "unavailable",
}
_STATUSES = {
    Unauthorised: 401,
    Forbidden: 403,
    NotFound: 404,
    TooLarge: 413,
    TooMany: 429,
    Fault: 500,
    Unavailable: 503,
}


@web.middleware
async def in_one_shape(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        return error_response(error)


def error_response(error: Exception) -> web.Response:
    status, document = describe(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, TooMany):
        headers["Retry-After"] = str(math.ceil(error.seconds))
    if isinstance(error, web.HTTPMethodNotAllowed):
        headers["Allow"] = error.headers["Allow"]
    return document_response(document, status, headers)


def describe(error: Exception) -> tuple[int, ErrorDocument]:
    error = unavailable(error) or error
    match error:
        case Refusal():
            status, message = next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 422), str(error)
        case ValidationError():
            status, message = 400, faults_of(error)
        case web.HTTPRequestEntityTooLarge():
            status, message = 413, "A request may be 1 MB at most. Send a file to /api/v1/uploads."
        case web.HTTPClientError():
            status, message = error.status, f"{error.reason}. The routes are listed at /api/v1/openapi.json."
        case web.RequestPayloadError() | ConnectionError():
            status, message = 400, "The request was cut short, or is not encoded as its headers say."
        case OperationalError():
            status, message = 503, DATABASE_AWAY
        case _:
            log.error("A request failed", exc_info=error)
            status, message = 500, WENT_WRONG
    return status, ErrorDocument(error=Problem(code=CODES.get(status, "invalid"), message=message))
