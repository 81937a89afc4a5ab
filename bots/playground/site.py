"""The playground's page, and the routes that it calls."""

import asyncio
import contextlib
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError

from bots.playground.events import Events, Pressed, Typed
from bots.playground.guard import guard
from bots.playground.history import History
from bots.playground.posts import Post
from bots.playground.roster import CHANNELS, PEOPLE, Person
from bots.playground.tray import Tray
from core.delivery.inbox import Inbox
from core.errors import Refusal

STARTERS = (
    "Revenue by month in the last 24 months",
    "Top 5 countries by revenue last year",
    "Refund rate by month in the last 12 months",
    "Revenue by category last year as a pie chart",
    "Weekly business review",
)

_PAGE = Path(__file__).with_name("page")
_POSTS = TypeAdapter(list[Post])


def build_site(history: History, inbox: Inbox, tray: Tray, model_name: str | None) -> web.Application:
    events = Events(history, inbox, tray)
    sockets: set[web.WebSocketResponse] = set()

    async def page(_request: web.Request) -> web.FileResponse:
        return web.FileResponse(_PAGE / "index.html")

    async def setup(_request: web.Request) -> web.Response:
        people, channels = ([asdict(each) for each in roster.values()] for roster in (PEOPLE, CHANNELS))
        return web.json_response({"people": people, "channels": channels, "starters": STARTERS, "model": model_name})

    async def say(request: web.Request) -> web.Response:
        await events.say(_person(request), Typed.model_validate_json(await request.read()))
        return web.Response(status=204)

    async def attach(request: web.Request) -> web.Response:
        if request.content_length is None:
            raise web.HTTPLengthRequired
        name = request.query.get("name", "")
        return web.Response(text=await tray.put(name, request.content_length, request.content.iter_any()))

    async def press(request: web.Request) -> web.Response:
        await events.press(_person(request), Pressed.model_validate_json(await request.read()))
        return web.Response(status=204)

    async def posts(request: web.Request) -> web.WebSocketResponse:
        person, socket = _person(request), web.WebSocketResponse()
        await socket.prepare(request)
        sockets.add(socket)
        feeding = asyncio.create_task(_feed(socket, history, person))
        try:
            await socket.receive()  # the page says nothing here, so this ends when it leaves
        finally:
            feeding.cancel()
            sockets.remove(socket)
        return socket

    async def download(request: web.Request) -> web.Response:
        if not (file := history.files.get(request.match_info["token"])):
            raise web.HTTPNotFound(text="That file is gone. Ask for it again.")
        disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
        return web.Response(
            body=file.content, headers={"Content-Type": file.media_type, "Content-Disposition": disposition}
        )

    async def hang_up(_site: web.Application) -> None:
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in sockets))

    site = web.Application()
    guard(site)
    site.middlewares.append(_in_plain_words)
    site.on_shutdown.append(hang_up)
    site.add_routes(
        [
            web.get("/", page),
            web.static("/page", _PAGE),
            web.get("/setup", setup),
            web.post("/people/{person}/messages", say),
            web.post("/people/{person}/clicks", press),
            web.get("/people/{person}/posts", posts),
            web.post("/files", attach),
            web.get("/files/{token}", download),
        ]
    )
    return site


async def _feed(socket: web.WebSocketResponse, history: History, person: Person) -> None:
    """The first frame is the whole history. Each later one holds a new or rewritten post."""
    with history.watch(person) as (posts, later), contextlib.suppress(ConnectionError):
        while True:
            await socket.send_str(_POSTS.dump_json(posts).decode())
            posts = [await later.get()]


def _person(request: web.Request) -> Person:
    if person := PEOPLE.get(request.match_info["person"]):
        return person
    raise Refusal("There is no such person in the playground. Reload the page.")


@web.middleware
async def _in_plain_words(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        raise web.HTTPBadRequest(text=str(refusal)) from None
    except ValidationError:
        raise web.HTTPBadRequest(text="That message is empty or cannot be read. Type it again.") from None
    except web.HTTPRequestEntityTooLarge:
        raise web.HTTPBadRequest(text="That message is too long. Shorten it.") from None
