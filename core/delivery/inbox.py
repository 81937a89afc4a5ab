"""What people say and press. An adapter stores it here before it acknowledges it, and repeats are dropped."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from core.delivery.key_form import hold_key
from core.delivery.place import Place
from core.errors import Unavailable
from core.faults import disk_is_full, unavailable
from core.linking.links import Identity, linked_accounts
from core.rendering.reply import Button
from core.store.columns import dumps, new_id
from core.store.database import Database, keep_short
from core.store.dispatcher import Commit
from core.store.jobs import NewJob, enqueue_all
from core.store.sealing import WITHHELD, Seal, unless_key

log = logging.getLogger(__name__)

MESSAGES = "message"
CLICKS = "click"
DEACTIVATIONS = "deactivation"

STOP = Button(id="stop", label="Stop")
ABOUT_QUOTED = "What does the data say about this?"
"""What a person is taken to ask, when they point at a message and add nothing."""
HOME = "home"
"""The id of a click that an adapter makes up when a person opens or installs Sayso."""


@dataclass(frozen=True)
class Attachment:
    """A file that came with a message. It is fetched only once its sender is known."""

    name: str
    address: str = ""
    size: int = 0
    """In bytes, where the platform says."""
    problem: str = ""
    """What to tell the sender, if the platform does not let Sayso have it."""


@dataclass(frozen=True)
class Message:
    key: str
    """The same whenever the platform delivers this message, and for no other."""
    sender: Identity
    place: Place
    text: str
    mission_id: str | None = None
    result_id: str | None = None
    """With `mission_id`: what a follow-up button was under, which may not be the thread's latest."""
    quoted: str = ""
    """Someone else's message, that this one is about."""
    by_sayso: bool = False
    """True if Sayso wrote it, to carry a mission on."""
    unseen: bool = False
    """True if the question is not on show where the answer will go, as with a slash command or a button."""
    pressed: bool = False
    """True if these are a button's words, which a model may have written."""
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Click:
    key: str
    sender: Identity
    place: Place
    button_id: str


Tell = Callable[[str], Awaitable[object]]
"""Posts these words where an event came from, at once and with nothing stored."""

_NO_ROOM = (
    "The disk that Sayso writes to is full, so I could not take that in. An admin must make room. "
    "If no answer follows, send it again then."
)
_TOLD_FOR_SECONDS = 600

_Batch = list[tuple[Message | Click, Commit | None]]


class Inbox:
    """Events that arrive while one batch is being stored share the next commit, so a burst is acknowledged quickly."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._turnstile = asyncio.Lock()
        self._next: tuple[_Batch, asyncio.Task[None]] | None = None
        self._told: dict[Identity, float] = {}

    async def receive(self, event: Message | Click, first: Commit | None = None, tell: Tell | None = None) -> None:
        """`first` is stored with it, such as the way back to its sender. Unavailable means: do not acknowledge it."""
        if self._next is None:
            batch: _Batch = []
            self._next = batch, asyncio.create_task(self._store(batch))
        batch, storing = self._next
        batch.append((event, first))
        try:
            await asyncio.shield(storing)
        except DBAPIError as error:
            cause = unavailable(error) or Unavailable(f"The state database failed with {type(error.orig).__name__}.")
            log.warning("An event was not stored, so it is not acknowledged: %s", cause)
            if tell and disk_is_full(error):
                await self._say_no_room(event.sender, tell)
            raise cause from None

    async def receive_key(self, click: Click, seal: Seal, model: str, key: str) -> None:
        await self._db.write_first(hold_key, seal, str(click.sender), model, key)
        await self.receive(click)

    async def report_deactivated(self, people: Collection[Identity]) -> None:
        if linked := await self._db.read(linked_accounts, people):
            await self._db.write_first(enqueue_all, [NewJob(DEACTIVATIONS, new_id("left"), dumps(p)) for p in linked])

    async def _say_no_room(self, person: Identity, tell: Tell) -> None:
        """Once, however often the platform delivers the event again."""
        now = time.monotonic()
        if self._told.get(person, now) <= now:
            self._told[person] = now + _TOLD_FOR_SECONDS
            with contextlib.suppress(Exception):
                await tell(_NO_ROOM)

    async def _store(self, batch: _Batch) -> None:
        async with self._turnstile:
            self._next = None
            await self._db.write_first(_store_batch, batch)


def _store_batch(tx: Connection, batch: _Batch) -> None:
    for _, first in batch:
        if first:
            first(tx)
    enqueue_all(tx, [_job(event) for event, _ in batch])
    if len(batch) > 1:  # in a burst, acknowledging comes before answering
        keep_short(tx)


def store_event(tx: Connection, event: Message | Click) -> None:
    enqueue_all(tx, [_job(event)])


def _job(event: Message | Click) -> NewJob:
    """One person's messages in one conversation keep their order. Clicks, and `stop`, wait for nothing."""
    if isinstance(event, Message) and event.text.strip(" .!").lower() in ("stop", "cancel"):
        event = Click(event.key, event.sender, event.place, STOP.id)
    if isinstance(event, Click):
        return NewJob(CLICKS, event.key, dumps(event))
    if WITHHELD in (unless_key(event.text), unless_key(event.quoted)):
        event = replace(event, text=WITHHELD, quoted="")
    return NewJob(MESSAGES, event.key, dumps(event), lane=f"in {event.sender} {event.place.conversation}")
