"""Files to and from the addresses that Teams gives. Each carries its own authority, so the bot's token stays away."""

import io
from collections.abc import AsyncGenerator

import aiohttp

from bots.download import download, is_at
from bots.teams.connector import is_passing, retry_after
from core.delivery.inbox import Attachment
from core.delivery.platform import Undeliverable
from core.store.dispatcher import TryLater

FRAGMENT_BYTES = 32 * 320 * 1024
"""OneDrive takes a large file in multiples of 320 KiB."""

_ALREADY_THERE = 416
_EXPIRED = "The link that Teams gave me for that file no longer works, so send it again."


class OneDrive:
    def __init__(self, session: aiohttp.ClientSession, origin_pattern: str) -> None:
        self._session = session
        self._origin_pattern = origin_pattern

    def download(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        return download(self._session, attachment, self._origin_pattern, {}, _EXPIRED)

    async def upload(self, address: str, content: bytes) -> None:
        if not is_at(address, self._origin_pattern):
            raise Undeliverable("the address that Teams gave is not OneDrive's")
        for start in range(0, len(content), FRAGMENT_BYTES):
            fragment = content[start : start + FRAGMENT_BYTES]
            headers = {"Content-Range": f"bytes {start}-{start + len(fragment) - 1}/{len(content)}"}
            try:
                async with self._session.put(
                    address, data=io.BytesIO(fragment), headers=headers, allow_redirects=False
                ) as response:
                    if is_passing(response.status):
                        raise TryLater(f"it answered {response.status}", retry_after(response))
                    if response.status >= 300 and response.status != _ALREADY_THERE:
                        raise Undeliverable(f"it answered {response.status}")
            except (aiohttp.ClientError, TimeoutError):
                raise TryLater("it cannot be reached") from None
