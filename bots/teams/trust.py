"""The first contact with Microsoft: a token to send with, and the keys to verify with."""

import contextlib
import json
from collections.abc import AsyncIterator
from functools import partial

import aiohttp

from bots.download import has_proxy
from bots.teams.keys import SigningKeys
from bots.teams.registration import Registration
from bots.teams.sign_in import SignIn
from core.errors import Refusal
from core.store.dispatcher import TryLater


@contextlib.asynccontextmanager
async def establish_trust(
    registration: Registration,
) -> AsyncIterator[tuple[aiohttp.ClientSession, SignIn, SigningKeys]]:
    """Raises Refusal, with the next step, unless both can be had."""
    async with aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=30),
        cookie_jar=aiohttp.DummyCookieJar(),
        json_serialize=partial(json.dumps, ensure_ascii=False),
        trust_env=has_proxy(),
    ) as session:
        sign_in, keys = SignIn(registration, session), SigningKeys(registration.metadata_url, session)
        for variable, fetch in (("TEAMS_LOGIN_URL", sign_in.token), ("TEAMS_METADATA_URL", keys.fetch)):
            try:
                await fetch()
            except TryLater as error:
                raise Refusal(f"{error}. Check the network and {variable}.") from None
        yield session, sign_in, keys
