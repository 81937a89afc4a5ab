"""The Bot Connector of the fake Teams. Each call refuses what the real one is documented to refuse."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes import teams_cards
from tests.fakes.teams_entra import APP_ID, TENANT

BOT = f"28:{APP_ID}"
CONSENT_CARD, FILE_CARD = (f"application/vnd.microsoft.teams.card.file.{kind}" for kind in ("consent", "info"))

_WRITES_ALLOWED = {1: 7, 2: 8, 30: 60}
"""Seconds -> calls in one conversation. Reads get twice as many."""


class TeamsError(Exception):
    def __init__(self, status, code="", retry_after=None):
        headers = {"Retry-After": str(retry_after)} if retry_after else {}
        self.response = web.json_response({"error": {"code": code}}, status=status, headers=headers)


@dataclass
class Room:
    id: str
    kind: str
    members: list
    name: str | None = None
    team: str | None = None
    channel_type: str | None = None
    installed: bool = True
    messages: dict = field(default_factory=dict)


@dataclass
class Post:
    id: str
    thread: str | None
    activity: dict
    written_at: float
    earlier: list = field(default_factory=list)

    def attachment(self, content_type):
        return next((a for a in self.activity.get("attachments", ()) if a["contentType"] == content_type), None)

    @property
    def card(self):
        return (self.attachment(teams_cards.CARD) or {"content": {"body": []}})["content"]

    @property
    def words(self):
        return self.activity.get("text", "").replace("\u200b", "") or teams_cards.words(self.card)


class Connector:
    def __init__(self, entra, rate_limits, on_consent_card):
        self.people = {}
        self.rooms = {}
        self.calls = []
        self.faults = defaultdict(list)
        """Call -> what the next ones get: an HTTP status, None (no fault), or "lost" (done, but never answered)."""
        self.offences = []
        self.most_bytes = 100_000
        self.counts_images = False
        self.refuses_images = False
        self.page_size = 500
        self._entra = entra
        self._rate_limits = rate_limits
        self._on_consent_card = on_consent_card
        self._recent = defaultdict(list)
        self._last_id = 0

    def routes(self):
        room = "/service/v3/conversations/{address}"
        return [
            web.post("/service/v3/conversations", self._guarded(self._open)),
            web.post(f"{room}/activities", self._guarded(self._post)),
            web.put(f"{room}/activities/{{id}}", self._guarded(self._edit)),
            web.delete(f"{room}/activities/{{id}}", self._guarded(self._delete)),
            web.get(f"{room}/members/{{id}}", self._guarded(self._member)),
            web.get(f"{room}/pagedmembers", self._guarded(self._members)),
            web.get("/service/v3/teams/{address}/conversations", self._guarded(self._channels)),
        ]

    def new_id(self):
        self._last_id = max(time.time_ns() // 1_000_000, self._last_id + 1)
        return str(self._last_id)

    def chat_with(self, person):
        return self.rooms.setdefault(f"a:{person}", Room(f"a:{person}", "personal", [person]))

    def _guarded(self, call):
        name = call.__name__.lstrip("_")

        async def handle(request):
            self.calls.append(name)
            try:
                if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self._entra.bot_tokens:
                    raise TeamsError(401)
                self._count(request)
                fault = self.faults[name].pop(0) if self.faults[name] else None
                if isinstance(fault, int):
                    raise TeamsError(fault, retry_after=1 if fault == 429 else None)
                answer = await call(request)
            except TeamsError as error:
                return error.response
            if fault == "lost":
                return web.Response(status=502, text="<html>Bad gateway</html>", content_type="text/html")
            return web.json_response(answer) if answer else web.Response()

        return handle

    def _count(self, request):
        if not (self._rate_limits and (address := request.match_info.get("address"))):
            return
        now, reading = time.monotonic(), request.method == "GET"
        times = self._recent[address.partition(";")[0], reading]
        for seconds, writes in _WRITES_ALLOWED.items():
            allowed = writes * (2 if reading else 1)
            if len(times) >= allowed and (wait := times[-allowed] + seconds - now) > 0:
                raise TeamsError(429, "Throttled", retry_after=round(wait + 0.01, 2))
        times.append(now)

    def _room(self, request):
        room_id, _, thread = request.match_info["address"].partition(";messageid=")
        room = self.rooms.get(room_id)
        if not room or (thread and room.kind != "channel"):
            raise TeamsError(404, "ConversationNotFound")
        if not room.installed:
            raise TeamsError(403, "MessageWritesBlocked" if room.kind == "personal" else "BotNotInConversationRoster")
        return room, thread or None

    async def _open(self, request):
        wanted = await request.json()
        (member,) = wanted["members"]
        person = next((name for name, p in self.people.items() if member["id"] in (p["id"], p["objectId"])), None)
        if wanted["bot"]["id"] != BOT or wanted["channelData"]["tenant"]["id"] != TENANT or not person:
            raise TeamsError(400, "BadArgument")
        if self.people[person]["tenantId"] != TENANT or not self.chat_with(person).installed:
            raise TeamsError(403, "ForbiddenOperationException")
        return {"id": self.chat_with(person).id}

    async def _post(self, request):
        room, thread = self._room(request)
        post = self._checked(room, Post(self.new_id(), thread, await request.json(), time.time()))
        room.messages[post.id] = post
        if post.attachment(CONSENT_CARD):
            await self._on_consent_card(room, post)
        return {"id": post.id}

    async def _edit(self, request):
        room, old = self._existing(request)
        new = Post(old.id, old.thread, await request.json(), time.time(), [*old.earlier, old.words])
        room.messages[old.id] = self._checked(room, new)
        return {"id": old.id}

    async def _delete(self, request):
        room, post = self._existing(request)
        del room.messages[post.id]

    def _existing(self, request):
        room, _ = self._room(request)
        if request.match_info["id"] not in room.messages:
            raise TeamsError(404, "ActivityNotFoundInConversation")
        return room, room.messages[request.match_info["id"]]

    def _checked(self, room, post):
        activity, text = post.activity, json.dumps(post.activity, ensure_ascii=False)
        pictures = sum(map(len, re.findall(r"data:image/[^\"]+", text)))
        if len(text.encode("utf-16-le")) - 2 * pictures + pictures * self.counts_images > self.most_bytes:
            raise TeamsError(413, "MessageSizeTooBig")
        if pictures and self.refuses_images:
            raise TeamsError(400, "BadArgument")
        if bool(activity.get("text")) == bool(activity.get("attachments")):
            self.offences.append("a message that is empty, or that Teams would split in two")
        if activity.get("text") and (activity.get("textFormat") != "plain" or "://" in activity["text"]):
            self.offences.append("text in which markup or a link comes alive")
        if room.kind != "personal" and (post.attachment(CONSENT_CARD) or post.attachment(FILE_CARD)):
            self.offences.append("a file outside a personal chat")
        if post.attachment(teams_cards.CARD):
            self.offences += teams_cards.offences(post.card)
        return post

    async def _member(self, request):
        room, _ = self._room(request)
        for person in room.members:
            if request.match_info["id"] in (self.people[person]["id"], self.people[person]["objectId"]):
                return self.people[person]
        raise TeamsError(404, "MemberNotFoundInConversation")

    async def _members(self, request):
        room, _ = self._room(request)
        start = int(request.query.get("continuationToken", 0))
        end = start + min(int(request.query.get("pageSize", 200)), self.page_size)
        more = {"continuationToken": str(end)} if end < len(room.members) else {}
        return {"members": [self.people[person] for person in room.members[start:end]], **more}

    async def _channels(self, request):
        channels = [room for room in self.rooms.values() if room.team == request.match_info["address"]]
        return {"conversations": [{"id": c.id, "name": c.name, "type": c.channel_type} for c in channels]}
