"""The fake platforms in front of several replicas: each event goes to any of them, until one acknowledges it."""

import asyncio
import contextlib
import itertools

import aiohttp

from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import BOT
from tests.fakes.teams import FakeTeams

_ACK_SECONDS = 3
_FAULTS = ([None, 429, 500, 503, "lost"], [96, 1, 1, 1, 1])


class _Stormy:
    def __init__(self, rng):
        super().__init__(rate_limits=False)
        self.rng = rng
        self.redeliveries = 0
        self._drawn = {}

    def start_failing(self, calls):
        self._drawn = {name: self.rng.choices(*_FAULTS, k=calls) for name in self.FAILING}
        self.wire.faults.update({name: list(faults) for name, faults in self._drawn.items()})

    @property
    def injected(self):
        """Each fault that a call has met, with the call's name."""
        used = {name: faults[: len(faults) - len(self.wire.faults[name])] for name, faults in self._drawn.items()}
        return [(name, fault) for name, faults in used.items() for fault in faults if fault]

    async def _until_acknowledged(self, attempt):
        while True:
            with contextlib.suppress(TimeoutError, ConnectionError, aiohttp.ClientError):
                async with asyncio.timeout(_ACK_SECONDS):
                    if answer := await attempt():
                        return answer
            self.redeliveries += 1
            await asyncio.sleep(1)


class StormySlack(_Stormy, FakeSlack):
    FAILING = (
        *("chat.postMessage", "chat.update", "files.getUploadURLExternal", "files.completeUploadExternal"),
        *("conversations.history", "conversations.replies", "conversations.open", "conversations.members"),
        "users.info",
    )

    @property
    def wire(self):
        return self

    async def deliver(self, kind, payload, **extra):
        async def attempt():
            self.rng.shuffle(self.sockets)
            return self.sockets and await FakeSlack.deliver(self, kind, payload, **extra)

        return await self._until_acknowledged(attempt)

    def now(self):
        return float(self.api.new_ts())

    def since(self, moment, person, channel=None):
        conversation = channel or self.api.direct_channel(person)
        newer = itertools.takewhile(lambda m: float(m["ts"]) > moment, reversed(self.api.messages[conversation]))
        return [self._seen(conversation, message) for message in newer if message["user"] == BOT]


class StormyTeams(_Stormy, FakeTeams):
    FAILING = ("post", "edit", "member", "members", "open")
    replicas = ()

    @property
    def wire(self):
        return self.api

    async def send(self, activity):
        async def attempt():
            await self.connected(self.rng.choice(self.replicas).address)
            status, answer = await self.deliver(activity)
            return status == 200 and [answer]

        return (await self._until_acknowledged(attempt))[0]

    def now(self):
        return float(self.api.new_id())

    def since(self, moment, person, channel=None):
        room = self._room(person, channel)
        return [self._seen(room.id, post) for post in room.messages.values() if float(post.id) > moment]
