"""What the fake chat platforms have in common, so that one scenario runs on each."""

import asyncio
from dataclasses import dataclass, field


@dataclass
class Seen:
    """A message from Sayso, as a person sees it."""

    id: str
    conversation: str
    thread: str | None
    text: str
    """Every word that is shown, but for the buttons."""
    buttons: dict[str, str] = field(default_factory=dict)
    image: bytes | None = None
    alt: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    earlier: list[str] = field(default_factory=list)
    """What it said before each edit."""


async def until(condition, seconds=90):
    """Wait for something that is bound to happen. The limit only keeps a broken test from hanging."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.008)
    return value
