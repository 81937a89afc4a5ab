"""A route, declared once. Its handler's inputs and the OpenAPI document both come from its models."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter

from bots.api.door import Door
from core.actions.action import Call
from core.rendering.reply import File

JSON = "application/json"

Id = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]


class Inputs(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)


class Paging(Inputs):
    limit: int = Field(20, ge=1, le=100)
    offset: int = Field(0, ge=0, le=1_000_000)


In = TypeVar("In", bound=Inputs)

Sent = BaseModel | File | web.StreamResponse


@dataclass(frozen=True)
class Incoming:
    request: web.Request
    admitted: Call | None

    @property
    def call(self) -> Call:
        assert self.admitted, "only a route that needs a token has a caller"
        return self.admitted


@dataclass(frozen=True)
class Route(Generic[In]):
    method: Literal["GET", "POST"]
    path: str
    """Under /api/v1. Each name in braces is a field of `inputs`."""
    summary: str
    inputs: type[In]
    handler: Callable[[Incoming, In], Awaitable[Sent]]
    gives: tuple[type[BaseModel] | str, ...]
    """A document, or a media type."""
    body: Literal["inputs", "json", "bytes"] | None = None
    """With "inputs", those not in the path are a JSON object. Else they are in the query, and the handler reads it."""
    needs_token: bool = True

    async def serve(self, door: Door, request: web.Request) -> web.StreamResponse:
        call = await door.admit(bearer(request), "api") if self.needs_token else None
        if not call:
            door.admit_stranger(address_of(request))
        given = await json_object(request) if self.body == "inputs" else dict(request.query)
        sent = await self.handler(Incoming(request, call), self.inputs.model_validate(given | request.match_info))
        if isinstance(sent, File):
            saving = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(sent.name, safe='')}"}
            return web.Response(body=sent.content, content_type=sent.media_type, headers=saving)
        return sent if isinstance(sent, web.StreamResponse) else document_response(sent)


BEHIND_PROXY = web.AppKey("behind_proxy", bool)
_OBJECT = TypeAdapter(dict[str, JsonValue], config=ConfigDict(defer_build=True))


def document_response(document: BaseModel, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(text=document.model_dump_json(), status=status, content_type=JSON, headers=headers)


async def json_object(request: web.Request) -> dict[str, Any]:
    return _OBJECT.validate_json(await request.read() or b"{}")


def bearer(request: web.Request) -> str:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def address_of(request: web.Request) -> str:
    """Sayso has no TLS of its own, so an https address means a proxy, and the last hop is that proxy's word."""
    hops = ",".join(request.headers.getall("X-Forwarded-For", [])) if request.config_dict[BEHIND_PROXY] else ""
    return hops.rpartition(",")[2].strip()[:60] or request.remote or "unknown"
