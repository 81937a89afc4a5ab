"""Puts one message in a conversation, once. Teams has no idempotency key, and a bot cannot read what it posted."""

import asyncio
import contextlib

from bots.teams.connector import Connector, Json, Refused
from bots.teams.directory import Directory
from bots.teams.references import Conversation
from core.clock import system_clock
from core.delivery.place import Place
from core.delivery.platform import Envelope
from core.store.database import Database
from core.store.dispatcher import GIVE_UP_AFTER
from core.store.notes import get_note, put_note

_SECONDS_TO_FINISH = 5


class Sender:
    def __init__(self, db: Database, connector: Connector, directory: Directory) -> None:
        self._db = db
        self._connector = connector
        self._directory = directory

    async def receipt(self, envelope: Envelope) -> str | None:
        """The id of the message, if an earlier attempt is known to have posted it."""
        note = await self._db.read(get_note, _receipt_key(envelope)) if envelope.maybe_sent_since else None
        return None if note is None else note.decode()

    async def put(self, envelope: Envelope, message: Json) -> str:
        """Rewrite the message that this one replaces, or else post it. Returns its id."""
        conversation = await self._directory.conversation_of(envelope.place)
        try:
            if envelope.replacing:
                await self._connector.edit(conversation, envelope.place.thread, envelope.replacing, message)
                return envelope.replacing
            return await self._post(conversation, envelope, message)
        except Refused as refused:
            if refused.code == "BotNotInConversationRoster":
                await self._directory.forget(envelope.place)
            raise

    async def remove(self, place: Place, message_id: str) -> None:
        with contextlib.suppress(Refused):  # it is gone already, or out of reach
            await self._connector.delete(await self._directory.conversation_of(place), place.thread, message_id)

    async def _post(self, conversation: Conversation, envelope: Envelope, message: Json) -> str:
        async def post_and_note() -> str:
            message_id = await self._connector.post(conversation, envelope.place.thread, message)
            kept_until = system_clock() + 2 * GIVE_UP_AFTER
            await self._db.insist(put_note, _receipt_key(envelope), message_id.encode(), kept_until)
            return message_id

        posting = asyncio.create_task(post_and_note())
        try:
            return await asyncio.shield(posting)
        except asyncio.CancelledError:
            # Sayso is stopping. Without the receipt, it would post this again when it starts.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(posting, _SECONDS_TO_FINISH)
            raise


def _receipt_key(envelope: Envelope) -> str:
    return f"teams receipt {envelope.key} {envelope.place.conversation}"
