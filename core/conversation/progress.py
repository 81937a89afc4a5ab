"""One message, edited in place, that says what a slow turn is doing."""

import asyncio
import logging
from dataclasses import dataclass
from types import TracebackType
from typing import Self

from core.actions.action import Stage
from core.delivery.inbox import STOP
from core.delivery.place import Place
from core.delivery.platform import Envelope, Platform
from core.missions.turns import Turn, note_progress_message
from core.rendering.reply import Reply
from core.store.database import Database, woken

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pace:
    first: float = 0.8
    """An answer that is ready within this many seconds needs no progress message."""
    then: float = 3.0
    """Slack asks for no more than one edit of a message in three seconds."""


class Progress:
    """In a shared place its words give nothing away, so it may appear wherever the question was asked."""

    def __init__(self, db: Database, platform: Platform, place: Place, turn: Turn, pace: Pace) -> None:
        self._db = db
        self._platform = platform
        self._place = place
        self._turn_id = turn.id
        self._pace = pace
        self._stage: Stage = "Analysing"
        self._plan = ""
        self._over = False
        self._ending = asyncio.Event()
        self.message_id = turn.progress_id

    def report(self, stage: Stage) -> None:
        self._stage = stage

    def show_plan(self, plan: Reply) -> None:
        """A plan can name anything that the asker knows of, so in a shared place it is kept for Steps."""
        self._plan = f"\n{plan.text}" if self._place.person else ""

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._keep_showing())
        return self

    async def __aexit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        # An edit on its way is waited for, not cancelled: landing late, it would overwrite the answer.
        self._over = True
        self._ending.set()
        await self._task

    async def _keep_showing(self) -> None:
        shown = None
        await woken(self._ending, self._pace.first)
        while not self._over:
            if (text := f"{self._stage}…{self._plan}") != shown and await self._show(text):
                shown = text
            await woken(self._ending, self._pace.then)

    async def _show(self, text: str) -> bool:
        reply = Reply(text=text, buttons=(STOP,), exposure="anyone")
        try:
            message_id = await self._platform.show_progress(
                Envelope(self._place, self._turn_id, self.message_id), reply
            )
            if message_id and not self.message_id:
                self.message_id = message_id
                await self._db.write(note_progress_message, self._turn_id, message_id)
        except Exception as error:
            log.info("Progress could not be shown: %s", error)
            self._over |= not self.message_id  # it may have been posted all the same, and is not posted twice
            return False
        return message_id is not None
