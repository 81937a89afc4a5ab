"""Serves the MCP and A2A SDKs, which speak ASGI, on the aiohttp server's one port."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from importlib import import_module
from types import ModuleType
from typing import Any

from aiohttp import web

from bots.api.route import address_of

Message = MutableMapping[str, Any]
App = Callable[[Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]], Awaitable[None]]


async def imported(module: str) -> ModuleType:
    """Each SDK takes about a second and tens of megabytes, so it is loaded when first called, and off the loop."""
    return await asyncio.to_thread(import_module, module)


async def serve_asgi(app: App, request: web.Request) -> web.StreamResponse:
    """The body is read whole, so aiohttp's limit on its size holds."""
    unread: list[Message] = [{"type": "http.request", "body": await request.read(), "more_body": False}]
    response, over = web.StreamResponse(), asyncio.Event()

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await over.wait()
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        try:
            if message["type"] == "http.response.start":
                response.set_status(message["status"])
                response.headers.extend((name.decode(), value.decode("latin-1")) for name, value in message["headers"])
                await response.prepare(request)
            elif message["type"] == "http.response.body":
                await response.write(message.get("body", b""))
                if not message.get("more_body"):
                    over.set()
        except ConnectionError:
            over.set()

    scope = {
        "type": "http",
        "asgi": {"version": "3.0"},
        "http_version": "1.1",
        "method": request.method,
        "scheme": request.scheme,
        "path": request.path,
        "raw_path": request.rel_url.raw_path.encode(errors="surrogateescape"),
        "query_string": request.rel_url.raw_query_string.encode(errors="surrogateescape"),
        "root_path": "",
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
        "client": (address_of(request), 0),
    }
    await app(scope, receive, send)
    return response
