"""The bot's own token, which it shows to Teams."""

import asyncio
import time

import aiohttp

from bots.teams.registration import Registration
from core.errors import Refusal
from core.store.dispatcher import TryLater

_RENEW_EARLY_SECONDS = 300
_NEXT_STEPS = {
    7000215: "TEAMS_APP_SECRET is wrong. Copy the secret's Value, not its ID, from Certificates & secrets.",
    7000222: "TEAMS_APP_SECRET has expired. Make a new one under Certificates & secrets.",
    700016: "TEAMS_APP_ID is not an app of this tenant. Check it and TEAMS_TENANT_ID on the app's Overview.",
    90002: "TEAMS_TENANT_ID names no tenant. Copy the Directory (tenant) ID from the app's Overview.",
}
_OTHERWISE = "Check TEAMS_APP_ID, TEAMS_APP_SECRET and TEAMS_TENANT_ID against the app registration."


class SignIn:
    def __init__(self, registration: Registration, session: aiohttp.ClientSession) -> None:
        self.refused = False
        """Whether Microsoft turned the last attempt down, as it does once the secret has expired."""
        self._registration = registration
        self._session = session
        self._token = ""
        self._renew_at = 0.0
        self._fetching = asyncio.Lock()

    async def token(self) -> str:
        """Raises Refusal if the registration is wrong, or TryLater."""
        async with self._fetching:
            if not self._token or time.monotonic() > self._renew_at:
                await self._fetch()
            return self._token

    def forget(self) -> None:
        self._token = ""

    async def _fetch(self) -> None:
        form = {
            "grant_type": "client_credentials",
            "client_id": self._registration.app_id,
            "client_secret": self._registration.secret,
            "scope": f"{self._registration.issuer}/.default",
        }
        try:
            async with self._session.post(self._registration.token_url, data=form, allow_redirects=False) as response:
                if response.status not in (200, 400, 401, 403):
                    raise TryLater(f"Microsoft's sign-in service answered {response.status}")
                answer = await response.json()
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise TryLater(f"Microsoft's sign-in service cannot be reached ({type(error).__name__})") from None
        self.refused = "access_token" not in answer
        if self.refused:
            code = next(iter(answer.get("error_codes", ())), 0)
            raise Refusal(f"Microsoft refused the bot's sign-in (AADSTS{code}): {_NEXT_STEPS.get(code, _OTHERWISE)}")
        self._token = answer["access_token"]
        self._renew_at = time.monotonic() + float(answer["expires_in"]) - _RENEW_EARLY_SECONDS
