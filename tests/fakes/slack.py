"""A strict Slack on loopback: Socket Mode and the Web API, for the real SDK to talk to."""

import asyncio
import contextlib
import itertools
import json
import time
from collections import defaultdict
from html import escape
from importlib.resources import files

from aiohttp import WSMsgType, web

from bots.web import listening
from tests.fakes import block_kit
from tests.fakes.chat import Seen, until
from tests.fakes.slack_api import BOT, TEAM, SlackError, WebApi

BOT_TOKEN, APP_TOKEN = "xoxb-test", "xapp-test"
MANIFEST = json.loads(files("bots.slack").joinpath("manifest.json").read_text())

# Method -> (the scope it needs, calls allowed in a minute). Some also need a scope for the kind of conversation.
METHODS = {
    "auth.test": (None, 1000),
    "apps.connections.open": (None, 1000),
    "users.info": ("users:read", 100),
    "users.list": ("users:read", 20),
    "views.open": (None, 100),
    "conversations.open": ("im:write", 50),
    "conversations.info": (None, 50),
    "conversations.members": (None, 100),
    "conversations.history": (None, 50),
    "conversations.replies": (None, 50),
    "chat.postMessage": ("chat:write", 600),
    "chat.update": ("chat:write", 50),
    "chat.delete": ("chat:write", 50),
    "files.getUploadURLExternal": ("files:write", 100),
    "files.completeUploadExternal": ("files:write", 100),
    "views.publish": (None, 100),
}


class FakeSlack:
    name = "slack"

    def __init__(self, rate_limits=True):
        self.api = WebApi(scopes=set(MANIFEST["oauth_config"]["scopes"]["bot"]))
        self.calls = []
        self.faults = defaultdict(list)
        """Method -> what its next calls get: an error code, an HTTP status, or "lost" (done, but never answered)."""
        self.downloads = []
        """The names of the attached files that were fetched."""
        self._attached = {}
        self.answers_pings = True
        self.sockets = []
        self.connections = 0
        self._wires = {}
        self._rate_limits = rate_limits
        self._recent = defaultdict(list)
        self._tickets = set()
        self._acks = {}
        self._ids = itertools.count(1)

    @contextlib.asynccontextmanager
    async def running(self):
        site = web.Application(client_max_size=200 << 20)
        site.router.add_route("*", "/api/{method}", self._call)
        site.router.add_post("/upload/{id}", self._upload)
        site.router.add_get("/files-pri/{id}", self._download)
        site.router.add_get("/socket/{ticket}", self._socket)
        async with listening(site, "127.0.0.1", 0) as address:
            self.api.address = address
            self.environment = {
                "SLACK_BOT_TOKEN": BOT_TOKEN,
                "SLACK_APP_TOKEN": APP_TOKEN,
                "SLACK_API_URL": f"{address}/api/",
                "SLACK_FILES_ORIGIN": address,
            }
            yield self
        assert not self.api.offences

    async def connected(self, _address=None):
        await until(lambda: self.sockets)

    # The workspace

    def add_person(self, name, email=None, guest=False, outsider=False):
        user_id = f"U{name.upper()}"
        self.api.users[user_id] = {
            "id": user_id,
            "name": name,
            "team_id": "TOTHER" if outsider else TEAM,
            "is_restricted": guest,
            "profile": {"email": email, "display_name": name},
        }
        return user_id

    def identity(self, person):
        return "slack", TEAM, person

    def add_channel(self, name, members, private=False, shared=False):
        channel_id = f"C{name.upper()}"
        self.api.channels[channel_id] = {
            "id": channel_id,
            "name": name,
            "is_channel": True,
            "is_private": private,
            "is_ext_shared": shared,
            "members": [*members, BOT],
        }
        return channel_id

    def join(self, channel, person):
        self.api.channels[channel]["members"].append(person)

    def leave(self, channel, person):
        self.api.channels[channel]["members"].remove(person)

    def remove_sayso(self, channel):
        self.leave(channel, BOT)

    def fail_images(self):
        self.faults["files.getUploadURLExternal"] = ["file_uploads_disabled"] * 99

    def rate_limit_next_post(self):
        self.faults["chat.postMessage"].append(429)

    def drop_sockets(self):
        """With no goodbye, as when a network fails."""
        for socket in self.sockets:
            self._wires[id(socket)].abort()

    # What people do

    async def say(self, person, text, channel=None, thread=None, mention=True, deliveries=1, attach=None, **extra):
        """Returns the thread that the message is in, or starts. `attach` has each file's content by its name."""
        if attach:
            extra |= {"subtype": "file_share", "files": [self.attachment(*file) for file in attach.items()]}
        typed = escape(text, quote=False)
        message = {"type": "message", "user": person, "team": self.api.users[person]["team_id"], **extra}
        message |= {"text": f"<@{BOT}> {typed}" if channel and mention else typed} | (
            {"thread_ts": thread} if thread else {}
        )
        where = channel or self.api.direct_channel(person)
        event = self.api.store(where, message) | {"channel": where}
        kinds = [{"channel_type": "channel" if channel else "im"}] + [{"type": "app_mention"}] * bool(
            channel and mention
        )
        for attempt in range(deliveries):
            for kind in kinds:
                await self.event(event | kind, attempt)
        return thread or event["ts"]

    def attachment(self, name, content):
        self._attached[file_id := f"F{next(self._ids)}"] = name, content
        address = f"{self.api.address}/files-pri/{file_id}"
        return {"id": file_id, "name": name, "title": name, "size": len(content), "url_private": address}

    async def event(self, event, attempt=0):
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self._ids)}", "event": event}
        return await self.deliver(
            "events_api", payload, retry_attempt=attempt, retry_reason="timeout" if attempt else ""
        )

    async def command(self, person, text, channel):
        payload = {"command": "/sayso", "text": text, "user_id": person, "team_id": TEAM, "channel_id": channel}
        return await self.deliver("slash_commands", payload | {"trigger_id": f"t{next(self._ids)}"})

    async def click(self, person, seen, label, on=None):
        """With `on`, the button of `seen` is reported as if it were on that other message."""
        on = on or seen
        message = {"ts": on.id} | ({"thread_ts": on.thread} if on.thread else {})
        where = (
            {"channel": {"id": on.conversation}, "message": message} if on.conversation else {"view": {"type": "home"}}
        )
        action = seen.buttons[label] | {"action_ts": self.api.new_ts()}
        await self.interact(person, {"type": "block_actions", "actions": [action], **where})

    async def interact(self, person, payload):
        who = {"user": {"id": person, "team_id": self.api.users[person]["team_id"]}, "team": {"id": TEAM}}
        self.api.triggers.add(trigger := f"t{next(self._ids)}")
        await self.deliver("interactive", payload | who | {"trigger_id": trigger})

    async def deliver(self, kind, payload, **extra):
        """Send an envelope, and return its acknowledgement."""
        envelope_id = f"e{next(self._ids)}"
        self._acks[envelope_id] = asyncio.get_running_loop().create_future()
        envelope = {"envelope_id": envelope_id, "type": kind, "payload": payload, **extra}
        await self.sockets[-1].send_json(envelope | {"accepts_response_payload": kind != "events_api"})
        return await asyncio.wait_for(self._acks[envelope_id], 30)

    # What people see

    def direct(self, person):
        return self.posted(self.api.direct_channel(person))

    def home(self, person):
        return self._seen(None, {"ts": "home", "blocks": self.api.homes[person]})

    def posted(self, channel):
        return [self._seen(channel, m) for m in self.api.messages[channel] if m["user"] == BOT]

    def written_at(self, seen):
        message = next(message for message in self.api.messages[seen.conversation] if message["ts"] == seen.id)
        return message.get("edited_at", float(seen.id))

    def _seen(self, channel, message):
        blocks = message.get("blocks") or []
        image = next((block for block in blocks if block["type"] == "image"), None)
        shared = {file["title"]: self.api.files[file["id"]]["content"] for file in message.get("files", ())}
        return Seen(
            message["ts"],
            channel,
            message.get("thread_ts"),
            self.api.words(message),
            block_kit.controls(blocks),
            image and self.api.files[image["slack_file"]["id"]]["content"],
            image["alt_text"] if image else "",
            shared,
            message.get("earlier", []),
        )

    # The wire

    async def _call(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        self.calls.append(method)
        fault = self.faults[method].pop(0) if self.faults[method] else None
        if fault == 429 or self._over_limit(method):
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"})
        if isinstance(fault, int):
            return web.Response(status=fault, text="<html>Server error</html>", content_type="text/html")
        try:
            if fault not in (None, "lost"):
                raise SlackError(fault)
            answer = {"ok": True, **self._perform(method, request.headers.get("Authorization", ""), arguments)}
        except SlackError as error:
            answer = {"ok": False, "error": str(error)}
        if fault == "lost":
            answer = {"ok": False, "error": "internal_error"}
        return web.json_response(answer, headers={"X-OAuth-Scopes": ",".join(sorted(self.api.scopes))})

    def _perform(self, method, authorization, arguments):
        if method not in METHODS:
            raise SlackError("unknown_method")
        if authorization != f"Bearer {APP_TOKEN if method == 'apps.connections.open' else BOT_TOKEN}":
            known = authorization.removeprefix("Bearer ") in (APP_TOKEN, BOT_TOKEN)
            raise SlackError("not_allowed_token_type" if known else "invalid_auth")
        if method == "apps.connections.open":
            self._tickets.add(ticket := str(next(self._ids)))
            return {"url": f"{self.api.address.replace('http', 'ws')}/socket/{ticket}"}
        self.api.need(METHODS[method][0])
        return getattr(self.api, method.replace(".", "_"))(**arguments)

    def _over_limit(self, method):
        now = time.monotonic()
        self._recent[method] = [at for at in self._recent[method] if at > now - 60] + [now]
        return self._rate_limits and len(self._recent[method]) > METHODS.get(method, (None, 1000))[1]

    async def _upload(self, request):
        self.api.files[request.match_info["id"]]["content"] = await request.read()
        return web.Response(text="OK")

    async def _download(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.api.scopes:
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        name, content = self._attached[request.match_info["id"]]
        self.downloads.append(name)
        return web.Response(body=content)

    async def _socket(self, request):
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        self._wires[id(socket)] = request.transport
        self.connections += 1
        with contextlib.suppress(ConnectionError):
            async for frame in socket:
                if frame.type == WSMsgType.PING and self.answers_pings:
                    await socket.pong(frame.data)
                elif frame.type == WSMsgType.TEXT:
                    ack = json.loads(frame.data)
                    if not (awaited := self._acks[ack["envelope_id"]]).done():
                        awaited.set_result(ack)
        self.sockets = [other for other in self.sockets if other is not socket]
        return socket
