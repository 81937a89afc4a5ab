"""Sends replies to Teams. The words arrive whatever happens to the picture or the card."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from dataclasses import replace
from functools import lru_cache

from bots.teams.connector import Refused
from bots.teams.directory import Directory
from bots.teams.files import Files
from bots.teams.messages import card_message, forms_of
from bots.teams.onedrive import OneDrive
from bots.teams.sender import Sender
from core.delivery.budget import Budget
from core.delivery.inbox import Attachment
from core.delivery.place import Place
from core.delivery.platform import Envelope, Profile, Readers
from core.linking.links import Identity
from core.rendering.reply import File, Reply
from core.store.dispatcher import TryLater

SENT_AGAIN = "Sent again, in case the first did not arrive"

_BAD_MESSAGE = (400, 413)
_ROSTER_RETRIES = 3
_SHORT_WAIT_SECONDS = 3


class TeamsPlatform:
    def __init__(self, directory: Directory, sender: Sender, files: Files, onedrive: OneDrive) -> None:
        self._directory = directory
        self._sender = sender
        self._files = files
        self._onedrive = onedrive
        # Teams allows 50 calls a second in all. A conversation, or a whole channel, has 8 in two seconds and 30 a
        # minute over an hour. Progress gets at most half of each.
        self._progress_budget = Budget(burst=20, per_minute=300)
        self._budget_in = lru_cache(maxsize=4096)(lambda _conversation: Budget(burst=4, per_minute=15))

    async def profile(self, person: Identity) -> Profile:
        return await self._directory.profile(person)

    async def readers(self, place: Place) -> Readers:
        """Failing here sends an answer privately, so a short rate limit is waited out instead."""
        for _ in range(_ROSTER_RETRIES):
            try:
                return await self._directory.readers(place)
            except TryLater as later:
                if not later.seconds or later.seconds > _SHORT_WAIT_SECONDS:
                    raise
                await asyncio.sleep(later.seconds)
        return await self._directory.readers(place)

    def takes_files(self, place: Place) -> bool:
        return place.person is not None

    def fetch(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        return self._onedrive.download(attachment)

    async def show_progress(self, envelope: Envelope, reply: Reply) -> str | None:
        budgets = (self._budget_in(envelope.place.person or envelope.place.id), self._progress_budget)
        if not all(budget.spend(first=not envelope.replacing) for budget in budgets):
            return None
        return await self._sender.put(envelope, card_message(reply))

    async def send(self, envelope: Envelope, reply: Reply) -> str:
        if (message_id := await self._sender.receipt(envelope)) is not None:
            return message_id
        if envelope.in_doubt and not envelope.replacing:
            reply = reply.but(footer=(*reply.footer, SENT_AGAIN))
        try:
            return await self._put_richest(envelope, reply)
        except Refused:
            if not envelope.replacing:
                raise
            message_id = await self._put_richest(replace(envelope, replacing=None), reply)
            with contextlib.suppress(TryLater):
                await self._sender.remove(envelope.place, envelope.replacing)
            return message_id

    async def send_file(self, envelope: Envelope, file: File) -> None:
        await self._files.offer(envelope, file)

    async def _put_richest(self, envelope: Envelope, reply: Reply) -> str:
        async for message in forms_of(reply):
            try:
                return await self._sender.put(envelope, message)
            except Refused as refused:
                if refused.status not in _BAD_MESSAGE:
                    raise
                last = refused
        raise last
