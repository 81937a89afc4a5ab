"""One process's time at work, and how it ends: what is under way gets a short while to finish."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Literal

from core.errors import Unavailable

RESTARTING = "Sayso is restarting, and stopped before that was done. Try again shortly."

_SENDING_SECONDS = 2.0
_GLANCE_SECONDS = 0.02

Phase = Literal["working", "finishing", "over"]


class Shift:
    """While it is finishing, replies are still sent, but no other job is begun."""

    def __init__(self) -> None:
        self.phase: Phase = "working"
        self._under_way: dict[asyncio.Timeout, bool] = {}

    @property
    def draining(self) -> bool:
        return self.phase != "working"

    def takes_on(self, *, sending: bool) -> bool:
        return self.phase == "working" or (sending and self.phase == "finishing")

    @contextlib.asynccontextmanager
    async def attending(self, *, sending: bool = False) -> AsyncIterator[None]:
        """The end of the shift waits for what is done within, and raises Unavailable there if it takes too long."""
        if self.phase == "over" and not sending:
            raise Unavailable(RESTARTING)
        try:
            async with asyncio.timeout(None) as limit:
                self._under_way[limit] = sending
                try:
                    yield
                finally:
                    del self._under_way[limit]
        except TimeoutError:
            if limit.expired():
                raise Unavailable(RESTARTING) from None
            raise

    async def end(self, seconds: float) -> None:
        """A post that is cut off may be sent twice, so those in flight get a little longer than the rest."""
        self.phase = "finishing"
        await self._until_quiet(seconds)
        self.phase = "over"
        for limit, sending in self._under_way.items():
            if not sending:
                limit.reschedule(0)
        await self._until_quiet(min(seconds, _SENDING_SECONDS))

    async def _until_quiet(self, seconds: float) -> None:
        """Twice in a row, as one job's end and the start of the job that it adds are a moment apart."""
        quiet = 0
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while quiet < 2:
                    await asyncio.sleep(_GLANCE_SECONDS)
                    quiet = 0 if self._under_way else quiet + 1
