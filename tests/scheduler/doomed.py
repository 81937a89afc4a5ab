"""A Sayso whose clock stands at the time given, and which is killed as a scheduled run reaches its first query."""

import asyncio
import os
import signal
import sys
from datetime import datetime
from types import SimpleNamespace

from bots.server import open_sayso
from core.conversation.progress import Pace
from core.settings import Settings


async def die_at_a_query(_seconds, function, *_arguments):
    if function.__name__ == "_query":
        os.kill(os.getpid(), signal.SIGKILL)
    await asyncio.Event().wait()


async def serve(now):
    with open_sayso(Settings.read(), SimpleNamespace(memory_mb=512, call=die_at_a_query), lambda: now) as sayso:
        await sayso.timetable.tick()
        async with asyncio.timeout(60):
            await asyncio.gather(*sayso.loops({}, Pace()))


asyncio.run(serve(datetime.fromisoformat(sys.argv[1])))
