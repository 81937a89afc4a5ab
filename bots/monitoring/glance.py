"""A read of the state database that cannot hang whoever asks for it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from core.store.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 3.0
LOST_SECONDS = 30.0
"""A connection that was cut without a word may never answer, though a new one would."""


class Glance(Generic[T]):
    """On a thread of its own, it waits behind no other read, and if it hangs it cannot hold up the exit."""

    def __init__(self, db: Database, read: Callable[[Connection], T]) -> None:
        self._db = db
        self._read = read
        self._reading: Future[T | None] | None = None
        self._began = 0.0

    async def take(self) -> T | None:
        """None if the database fails or is slow. Callers share a read that is under way, so none pile up."""
        if not self._reading or self._reading.done() or time.monotonic() - self._began > LOST_SECONDS:
            self._reading, self._began = Future(), time.monotonic()
            self._reading.set_running_or_notify_cancel()
            threading.Thread(target=self._run, args=[self._reading], name="glance", daemon=True).start()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await asyncio.wrap_future(self._reading)
        except TimeoutError:
            return None

    def _run(self, reading: Future[T | None]) -> None:
        found = None
        try:
            with self._db.begin(writing=False) as tx:
                found = self._read(tx)
        except SQLAlchemyError as error:
            log.debug("The state database failed a check: %s", error)
        finally:
            reading.set_result(found)
