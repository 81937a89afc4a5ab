"""What Slack says about people and conversations."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from bots.slack.api import Installation, SlackApi
from bots.slack.events import SLACK, identity
from core.delivery.inbox import Inbox
from core.delivery.place import Place
from core.delivery.platform import Profile, Readers, Undeliverable
from core.linking.links import Identity
from core.store.dispatcher import TryLater

_REMEMBERED_SECONDS = 300
_LOOKED_UP_SINGLY = 25


@dataclass(frozen=True)
class _User:
    id: str
    team_id: str
    member: bool
    in_grid: bool
    is_bot: bool
    deleted: bool
    email: str | None
    learnt_at: float = field(default_factory=time.monotonic)


class Directory:
    def __init__(self, api: SlackApi, installation: Installation, inbox: Inbox) -> None:
        self._api = api
        self._home = installation
        self._inbox = inbox
        self._users: dict[str, _User] = {}
        self._listing = asyncio.Lock()
        self._listed_at: float | None = None
        self._direct_channels: dict[str, str] = {}

    async def profile(self, person: Identity) -> Profile:
        user = await self._user(person.user_id)
        at_home = user.in_grid or person.tenant == user.team_id
        return Profile(user.member and at_home and not user.deleted, user.email)

    async def channel_of(self, place: Place) -> str:
        if place.id or not place.person:
            return place.id
        if (user := place.person.user_id) not in self._direct_channels:
            self._direct_channels[user] = (await self._api.call("conversations.open", users=user))["channel"]["id"]
        return self._direct_channels[user]

    async def readers(self, place: Place) -> Readers:
        """Membership is read afresh each time. Only who is a guest is remembered."""
        channel = (await self._api.call("conversations.info", channel=place.id))["channel"]
        name = "that group message" if channel.get("is_mpim") else f"#{channel['name']}"
        if channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"):
            return Readers(name, (), public=False, outsiders=True)
        user_ids = [user_id async for user_id in self._api.each("conversations.members", "members", channel=place.id)]
        if sum(not self._knows(user_id) for user_id in user_ids) > _LOOKED_UP_SINGLY:
            await self._learn_everyone()
        users = [await self._user(user_id) for user_id in user_ids]
        people = [user for user in users if not (user.is_bot or user.deleted)]
        return Readers(
            name,
            tuple(Identity(SLACK, user.team_id, user.id) for user in people),
            public=not channel.get("is_private", False),
            outsiders=not all(user.member for user in people),
        )

    async def learn(self, *users: dict[str, Any]) -> None:
        """A deactivation is stored first, so that a failure to store it is not remembered as done."""
        if gone := [identity(user["id"], user.get("team_id"), self._home) for user in users if user.get("deleted")]:
            await self._inbox.report_deactivated(gone)
        for user in users:
            self._remember(user)

    def _remember(self, user: dict[str, Any]) -> None:
        # `is_stranger` misses outsiders who share a channel with us, so compare workspaces too.
        enterprise = user.get("enterprise_user", {}).get("enterprise_id")
        in_grid = enterprise is not None and enterprise == self._home.enterprise_id
        guest = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))
        self._users[user["id"]] = _User(
            user["id"],
            user.get("team_id", ""),
            member=(in_grid or user.get("team_id") == self._home.team_id) and not guest,
            in_grid=in_grid,
            is_bot=bool(user.get("is_bot")) or user["id"] == "USLACKBOT",
            deleted=bool(user.get("deleted")),
            email=user.get("profile", {}).get("email") if user.get("is_email_confirmed", True) else None,
        )

    def _knows(self, user_id: str) -> bool:
        return user_id in self._users and self._users[user_id].learnt_at > time.monotonic() - _REMEMBERED_SECONDS

    async def _learn_everyone(self) -> None:
        """For a large channel, a few pages of the directory are far fewer calls than one for each member."""
        async with self._listing:
            if self._listed_at is None or self._listed_at < time.monotonic() - _REMEMBERED_SECONDS / 2:
                await self.learn(*[user async for user in self._api.each("users.list", "members")])
                self._listed_at = time.monotonic()

    async def _user(self, user_id: str) -> _User:
        if not self._knows(user_id):
            try:
                await self.learn((await self._api.call("users.info", user=user_id))["user"])
            except Undeliverable as error:
                if str(error) not in ("user_not_found", "user_not_visible"):
                    raise TryLater(f"users.info failed with {error}") from None
                self._remember({"id": user_id})
        return self._users[user_id]
