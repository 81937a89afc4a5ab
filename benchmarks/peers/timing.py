"""What each peer's process does: read a list of questions from a line, answer them at once, and print the seconds."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable


async def serve(answer_all: Callable[[list[str]], Awaitable[dict[str, float]]]) -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        print(json.dumps(await answer_all(json.loads(line))), flush=True)
