"""Sends a file as Teams wants it: a card asks for consent, and the bytes then go to the person's OneDrive."""

import logging
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from bots.teams.activities import Activity, at
from bots.teams.connector import Json
from bots.teams.messages import attached, text_message
from bots.teams.onedrive import OneDrive
from bots.teams.sender import Sender
from core.clock import system_clock
from core.delivery.place import Place
from core.delivery.platform import Envelope, Undeliverable
from core.rendering.reply import File
from core.store.database import Database
from core.store.dispatcher import Commit, TryLater
from core.store.jobs import Job, enqueue
from core.store.notes import drop_note, get_note, put_note

log = logging.getLogger(__name__)

CONSENT = "fileConsent/invoke"
DECISIONS = "teams file"

_ON_OFFER = timedelta(days=1)
_MOST_ATTEMPTS = 5


class Decision(BaseModel):
    """What a person pressed on a consent card. It comes from their client, so none of it is taken on trust."""

    model_config = ConfigDict(frozen=True, validate_by_name=True)

    place: Place
    card_id: str | None
    action: Literal["accept", "decline"] = at("value", "action", default=...)
    offer: str = at("value", "context", "offer", default=...)
    upload_url: str = at("value", "uploadInfo", "uploadUrl")
    content_url: str = at("value", "uploadInfo", "contentUrl")
    name: str = at("value", "uploadInfo", "name")
    unique_id: str = at("value", "uploadInfo", "uniqueId")
    file_type: str = at("value", "uploadInfo", "fileType")

    @classmethod
    def read(cls, activity: Activity) -> "Decision":
        return cls.model_validate({"place": activity.place, "card_id": activity.reply_to_id, "value": activity.value})


def store_decision(tx: Connection, decision: Decision) -> None:
    """Only the first press on a card counts."""
    enqueue(tx, DECISIONS, f"{_key(decision.place, decision.offer)} {decision.card_id}", decision.model_dump_json())


class Files:
    def __init__(self, db: Database, sender: Sender, onedrive: OneDrive) -> None:
        self._db = db
        self._sender = sender
        self._onedrive = onedrive

    async def offer(self, envelope: Envelope, file: File) -> None:
        if not envelope.place.person:
            raise Undeliverable("Teams takes files only in a personal chat")
        if await self._sender.receipt(envelope) is not None:
            return
        await self._db.write(_hold, _key(envelope.place, envelope.key), file)
        context = {"offer": envelope.key}
        content = {
            "description": "Allow it within a day, and it is saved to your OneDrive.",
            "sizeInBytes": len(file.content),
            "acceptContext": context,
            "declineContext": context,
        }
        await self._sender.put(Envelope(envelope.place, envelope.key), _file_card("consent", file.name, content))

    async def settle(self, job: Job) -> Commit:
        decision = Decision.model_validate_json(job.payload)
        key = _key(decision.place, decision.offer)
        envelope = Envelope(decision.place, job.key, maybe_sent_since=job.created_at if job.attempts > 1 else None)
        try:
            if await self._sender.receipt(envelope) is None:
                await self._sender.put(envelope, await self._outcome(decision, key, job.attempts))
            if decision.card_id:
                await self._sender.remove(decision.place, decision.card_id)
        except Undeliverable as error:
            log.warning("A file's card could not be delivered: %s", error)
        return lambda tx: drop_note(tx, key)

    async def _outcome(self, decision: Decision, key: str, attempts: int) -> Json:
        file = await self._db.read(_held, key)
        if decision.action == "decline":
            return text_message(f"I did not send {file.name if file else 'the file'}. Ask again if you want it.")
        if not file:
            return text_message("That file is no longer on offer. Ask for it again.")
        try:
            if file.content:
                await self._onedrive.upload(decision.upload_url, file.content)
                # An upload address works once, so a later attempt must see that nothing is left to upload.
                await self._db.write(_hold, key, file.model_copy(update={"content": b""}))
        except (Undeliverable, TryLater) as error:
            if isinstance(error, TryLater) and attempts < _MOST_ATTEMPTS:
                raise
            return text_message(f"I could not save {file.name} to your OneDrive: {error}. Ask for it again.")
        content = {"uniqueId": decision.unique_id, "fileType": decision.file_type}
        return _file_card("info", decision.name or file.name, content, contentUrl=decision.content_url)


def _key(place: Place, offer: str) -> str:
    """A file is kept under its recipient, so nobody else's consent can find it."""
    return f"teams file {place.conversation} {offer}"


def _hold(tx: Connection, key: str, file: File) -> None:
    put_note(tx, key, file.model_dump_json().encode(), system_clock() + _ON_OFFER)


def _held(tx: Connection, key: str) -> File | None:
    note = get_note(tx, key)
    return File.model_validate_json(note) if note else None


def _file_card(kind: str, name: str, content: Json, **more: str) -> Json:
    content_type = f"application/vnd.microsoft.teams.card.file.{kind}"
    return attached({"contentType": content_type, "name": name, "content": content, **more})
