"""Uploads a file to the address that Teams gives once a person has consented."""

import io
import re
from fnmatch import fnmatchcase

import aiohttp

from bots.teams.connector import is_passing, retry_after
from core.delivery.platform import Undeliverable
from core.store.dispatcher import TryLater

FRAGMENT_BYTES = 32 * 320 * 1024
"""OneDrive takes a large file in multiples of 320 KiB."""

_ALREADY_THERE = 416
# Narrower than a URL may be, so that no two parsers can disagree about the host.
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?(?=/)")


class OneDrive:
    def __init__(self, session: aiohttp.ClientSession, origin_pattern: str) -> None:
        self._session = session
        self._origin_pattern = origin_pattern

    async def upload(self, address: str, content: bytes) -> None:
        """The address carries its own authority. The bot's token must not go with it."""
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


def is_at(address: str, origin_pattern: str) -> bool:
    origin = _ORIGIN.match(address)
    return bool(origin and fnmatchcase(origin[0], origin_pattern))
