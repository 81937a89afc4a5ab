"""Lets Stop end a turn, whichever process receives the click."""

import asyncio
from collections.abc import Coroutine
from typing import TypeVar

from core.missions.turns import stop_was_asked
from core.store.database import Database, woken

T = TypeVar("T")

_POLL_SECONDS = 1.0


class Stopped(Exception):
    pass


async def unless_stopped(db: Database, turn_id: str, work: Coroutine[None, None, T]) -> T:
    with db.listen(turn_id) as listener:
        working = asyncio.create_task(work)
        working.add_done_callback(lambda _: listener.set())
        try:
            while True:
                await woken(listener, _POLL_SECONDS)
                if working.done():
                    return working.result()
                if await db.read(stop_was_asked, turn_id):
                    raise Stopped
        finally:
            if working.cancel():
                await asyncio.wait([working])
