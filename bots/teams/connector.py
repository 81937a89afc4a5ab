"""The Bot Connector's REST API, with its failures sorted into those worth another try and those that are not."""

import contextlib
import json
import time
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

import aiohttp

from bots.teams.references import Conversation
from bots.teams.sign_in import SignIn
from core.delivery.platform import Undeliverable
from core.errors import Refusal
from core.store.dispatcher import TryLater, Unconfirmed

Json = dict[str, Any]

_PAGE_SIZE = 500


class Refused(Undeliverable):
    def __init__(self, status: int, code: str) -> None:
        super().__init__(f"Teams answered {status} {code}".rstrip())
        self.status = status
        self.code = code


class Connector:
    """Every call raises Refused or TryLater."""

    def __init__(self, sign_in: SignIn, session: aiohttp.ClientSession) -> None:
        self._sign_in = sign_in
        self._session = session
        self._limited_until: dict[tuple[str, bool], float] = {}

    async def post(self, to: Conversation, thread: str, activity: Json) -> str:
        posted = await self._call("POST", to, ("conversations", to.address(thread), "activities"), activity)
        return str(posted.get("id", ""))

    async def edit(self, to: Conversation, thread: str, message_id: str, activity: Json) -> None:
        path = ("conversations", to.address(thread), "activities", message_id)
        await self._call("PUT", to, path, activity | {"id": message_id})

    async def delete(self, to: Conversation, thread: str, message_id: str) -> None:
        await self._call("DELETE", to, ("conversations", to.address(thread), "activities", message_id))

    async def open_chat(self, near: Conversation, bot_id: str, user_id: str) -> str:
        """The id of the personal chat with someone of that conversation's tenant."""
        wanted = {"bot": {"id": bot_id}, "members": [{"id": user_id}], "isGroup": False, "tenantId": near.tenant}
        opened = await self._call(
            "POST", near, ("conversations",), wanted | {"channelData": {"tenant": {"id": near.tenant}}}
        )
        return str(opened["id"])

    async def member(self, of: Conversation, user_id: str) -> Json:
        return await self._call("GET", of, ("conversations", of.id, "members", user_id))

    async def members(self, of: Conversation) -> AsyncIterator[Json]:
        query = {"pageSize": str(_PAGE_SIZE)}
        while True:
            page = await self._call("GET", of, ("conversations", of.id, "pagedmembers"), query=query)
            for member in page["members"]:
                yield member
            if not page.get("continuationToken"):
                return
            query["continuationToken"] = page["continuationToken"]

    async def channels_beside(self, channel: Conversation) -> list[Json]:
        return list((await self._call("GET", channel, ("teams", channel.team_id, "conversations")))["conversations"])

    async def _call(
        self,
        method: str,
        about: Conversation,
        path: tuple[str, ...],
        body: Json | None = None,
        query: dict[str, str] | None = None,
    ) -> Json:
        limit = (about.id, method == "GET")  # Teams counts reads and writes apart, for each conversation
        if (wait := self._limited_until.get(limit, 0) - time.monotonic()) > 0:
            raise TryLater("Teams is rate-limiting this conversation", wait)
        self._limited_until.pop(limit, None)
        url = "/".join((about.service_url.rstrip("/"), "v3", *(quote(part, safe="") for part in path)))
        try:
            headers = {"Authorization": f"Bearer {await self._sign_in.token()}"}
            async with self._session.request(
                method, url, json=body, params=query, headers=headers, allow_redirects=False
            ) as response:
                answer = _parsed(await response.read())
        except Refusal as refusal:  # the reply waits for the operator to mend the secret
            raise TryLater(str(refusal)) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            setback = TryLater if isinstance(error, aiohttp.ClientConnectorError) else Unconfirmed
            raise setback(f"Teams cannot be reached: {type(error).__name__}") from None
        if response.status < 300:
            return answer
        if response.status == 401:
            self._sign_in.forget()
        if response.status == 401 or is_passing(response.status):
            seconds = retry_after(response)
            if seconds:
                self._limited_until[limit] = time.monotonic() + seconds
            raise (Unconfirmed if response.status >= 500 else TryLater)(f"Teams answered {response.status}", seconds)
        error_body = answer.get("error")
        raise Refused(response.status, str(error_body.get("code", "")) if isinstance(error_body, dict) else "")


def is_passing(status: int) -> bool:
    return status in (408, 412, 429) or status >= 500


def retry_after(response: aiohttp.ClientResponse) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return float(response.headers["Retry-After"])
    return None


def _parsed(body: bytes) -> Json:
    """A success may have no body, and a gateway's failure has one in HTML."""
    with contextlib.suppress(ValueError):
        if isinstance(answer := json.loads(body), dict):
            return answer
    return {}
