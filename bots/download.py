"""Fetches a file from a chat platform's own file host, and from nowhere else."""

import re
from collections.abc import AsyncGenerator, Mapping
from fnmatch import fnmatchcase
from urllib.parse import urljoin
from urllib.request import getproxies

import aiohttp

from core.delivery.inbox import Attachment
from core.errors import Refusal

# Narrower than a URL may be, so that no two parsers can disagree about the host.
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?(?=/)")
_MOST_REDIRECTS = 3
_BLOCK = 1 << 20
_TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=10, sock_read=30)


def has_proxy() -> bool:
    """A session that trusts the environment searches it, in a thread, at every request. So ask first."""
    return bool(getproxies())


def is_at(address: str, origin_pattern: str) -> bool:
    origin = _ORIGIN.match(address)
    return bool(origin and fnmatchcase(origin[0], origin_pattern))


async def download(
    session: aiohttp.ClientSession, attachment: Attachment, origin_pattern: str, headers: Mapping[str, str], denied: str
) -> AsyncGenerator[bytes]:
    """`denied` is what to say if the host refuses, or answers with its sign-in page."""
    address = attachment.address
    if not is_at(address, origin_pattern):
        raise Refusal("That is a link to a file that is kept elsewhere, so attach the file itself.")
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            async with session.get(address, headers=headers, allow_redirects=False, timeout=_TIMEOUT) as response:
                if 300 <= response.status < 400:
                    if is_at(address := urljoin(address, response.headers.get("Location", "")), origin_pattern):
                        continue
                    break
                if response.status in (401, 403) or (response.ok and response.content_type == "text/html"):
                    break
                response.raise_for_status()
                async for block in response.content.iter_chunked(_BLOCK):
                    yield block
                return
    except (aiohttp.ClientError, TimeoutError):
        raise Refusal("I could not download that file, so send it again.") from None
    raise Refusal(denied)
