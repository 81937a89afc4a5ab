"""Slack's Web API, with its failures sorted into those worth another try and those that are not."""

import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bots.download import download
from core.delivery.inbox import Attachment
from core.delivery.platform import Undeliverable
from core.store.dispatcher import TryLater

_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited"}
_WANT_JSON = ("chat.", "views.")
_SECONDS = 30
_NO_SCOPE = "Slack would not give me that file, so ask an admin to add the files:read scope and reinstall the app."


@dataclass(frozen=True)
class Installation:
    team_id: str
    enterprise_id: str | None
    bot_user_id: str
    bot_id: str


class SlackApi:
    def __init__(self, token: str, base_url: str, session: aiohttp.ClientSession) -> None:
        # The SDK's own retry would send a message twice when only the answer to it was lost.
        self.client = AsyncWebClient(token, base_url=base_url, session=session, timeout=_SECONDS, retry_handlers=[])
        self._session = session
        self._limited_until: dict[tuple[str, str], float] = {}

    async def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        """Raises Undeliverable with Slack's error code, or TryLater."""
        limit = (method, arguments.get("channel", "") if method == "chat.postMessage" else "")
        if (wait := self._limited_until.get(limit, 0) - time.monotonic()) > 0:
            raise TryLater(f"{method} is rate-limited", wait)
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            if method.startswith(_WANT_JSON):
                response = await self.client.api_call(method, json=given)
            else:
                response = await self.client.api_call(method, params=given)
        except SlackApiError as error:
            raise self._sorted(limit, error.response) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TryLater(f"Slack cannot be reached: {type(error).__name__}") from None
        assert isinstance(response.data, dict)
        return response.data

    async def each(self, method: str, items: str, **arguments: Any) -> AsyncIterator[Any]:
        """Every item of a paged list. A short page is not the last one: only an empty cursor is."""
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, limit=999, **arguments)
            for item in page[items]:
                yield item
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def installation(self) -> Installation:
        found = await self.call("auth.test")
        return Installation(found["team_id"], found.get("enterprise_id"), found["user_id"], found.get("bot_id", ""))

    async def upload(self, name: str, content: bytes, *, alt: str | None = None, **share_to: str | None) -> str:
        """Returns the file's id. Without a `channel_id`, the file stays private."""
        slot = await self.call("files.getUploadURLExternal", filename=name, length=len(content), alt_txt=alt)
        try:
            await (await self._session.post(slot["upload_url"], data=content, raise_for_status=True)).read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TryLater(f"The upload failed: {type(error).__name__}") from None
        await self.call(
            "files.completeUploadExternal", files=json.dumps([{"id": slot["file_id"], "title": name}]), **share_to
        )
        return str(slot["file_id"])

    def download(self, attachment: Attachment, origin: str) -> AsyncGenerator[bytes]:
        return download(self._session, attachment, origin, {"Authorization": f"Bearer {self.client.token}"}, _NO_SCOPE)

    def _sorted(self, limit: tuple[str, str], response: Any) -> Exception:
        status = getattr(response, "status_code", None) or response.status
        if status == 429:
            seconds = float(response.headers.get("Retry-After", 30))
            self._limited_until[limit] = time.monotonic() + seconds
            return TryLater(f"{limit[0]} is rate-limited", seconds)
        data = getattr(response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        if status >= 500 or code is None or code in _PASSING:
            return TryLater(f"{limit[0]} failed with {code or status}")
        return Undeliverable(code)
