"""The public keys with which the Bot Framework signs its requests."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass
from typing import Any

import aiohttp
import jwt

from core.store.dispatcher import TryLater

log = logging.getLogger(__name__)

REFETCH_SECONDS = 60.0
"""Anyone can send a token that names an unknown key, so that must not set off a fetch each time."""

_GOOD_FOR_SECONDS = 12 * 3600


@dataclass(frozen=True)
class SigningKey:
    public_key: object
    endorsements: list[str]


class SigningKeys:
    def __init__(self, metadata_url: str, session: aiohttp.ClientSession) -> None:
        self._metadata_url = metadata_url
        self._session = session
        self._keys: dict[str, SigningKey] = {}
        self._fetched = self._tried = -math.inf
        self._fetching = asyncio.Lock()

    async def get(self, key_id: str) -> SigningKey:
        """Raises KeyError for a key that is not Microsoft's. While the key server is down, the last keys serve."""
        if key_id not in self._keys or time.monotonic() - self._fetched > _GOOD_FOR_SECONDS:
            async with self._fetching:
                if time.monotonic() - self._tried > REFETCH_SECONDS:
                    try:
                        await self.fetch()
                    except TryLater as error:
                        log.warning("%s; the last ones stay in use", error)
        return self._keys[key_id]

    async def fetch(self) -> None:
        self._tried = time.monotonic()
        try:
            listed = await self._json((await self._json(self._metadata_url))["jwks_uri"])
            self._keys = {
                key["kid"]: SigningKey(jwt.PyJWK(key).key, key.get("endorsements", [])) for key in listed["keys"]
            }
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError, jwt.PyJWTError) as error:
            raise TryLater(f"No signing keys came from {self._metadata_url} ({type(error).__name__})") from None
        self._fetched = time.monotonic()

    async def _json(self, url: str) -> Any:
        async with self._session.get(url, raise_for_status=True, timeout=aiohttp.ClientTimeout(total=10)) as response:
            return await response.json()
