"""Files that the page has sent, until Sayso fetches them."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable
from pathlib import Path

from core.delivery.inbox import Attachment
from core.errors import Refusal
from core.features.uploads.holding import blocks_of, check_size
from core.store.columns import new_id
from core.workspace.rules import UploadOptions


class Tray:
    def __init__(self, folder: Path, limit: Callable[[], Awaitable[UploadOptions]]) -> None:
        self._folder = folder
        self._limit = limit
        self._files: dict[str, Attachment] = {}

    async def put(self, name: str, size: int, blocks: AsyncIterable[bytes]) -> str:
        """`size` is the request's length, beyond which the server reads nothing."""
        check_size(name, size, await self._limit())
        token = new_id("file")
        with (self._folder / token).open("wb") as file:
            async for block in blocks:
                await asyncio.to_thread(file.write, block)
        self._files[token] = Attachment(name, token, size)
        return token

    def take(self, token: str) -> Attachment:
        if token not in self._files:
            raise Refusal("That file is gone. Attach it again.")
        return self._files.pop(token)

    async def fetch(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        path = self._folder / attachment.address
        async for block in blocks_of(path):
            yield block
        path.unlink()
