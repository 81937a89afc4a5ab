"""What Slack says about people and conversations."""

import time

from bots.slack.api import Installation, SlackApi
from core.delivery.place import Place
from core.delivery.platform import Profile, Undeliverable
from core.linking.links import Identity
from core.store.dispatcher import TryLater

_REMEMBERED_SECONDS = 300


class Directory:
    def __init__(self, api: SlackApi, installation: Installation) -> None:
        self._api = api
        self._home = installation
        self._profiles: dict[Identity, tuple[float, Profile]] = {}
        self._direct_channels: dict[str, str] = {}

    async def profile(self, person: Identity) -> Profile:
        expires, profile = self._profiles.get(person, (0, None))
        if profile is None or expires < time.monotonic():
            profile = await self._look_up(person)
            self._profiles[person] = (time.monotonic() + _REMEMBERED_SECONDS, profile)
        return profile

    async def channel_of(self, place: Place) -> str:
        if place.id or not place.person:
            return place.id
        if (user := place.person.user_id) not in self._direct_channels:
            self._direct_channels[user] = (await self._api.call("conversations.open", users=user))["channel"]["id"]
        return self._direct_channels[user]

    async def _look_up(self, person: Identity) -> Profile:
        try:
            user = (await self._api.call("users.info", user=person.user_id))["user"]
        except Undeliverable as error:
            if str(error) in ("user_not_found", "user_not_visible"):
                return Profile(member=False)
            raise TryLater(f"users.info failed with {error}") from None
        # `is_stranger` misses outsiders who share a channel with us, so compare workspaces too.
        enterprise = user.get("enterprise_user", {}).get("enterprise_id")
        at_home = user.get("team_id") == person.tenant == self._home.team_id
        in_grid = enterprise is not None and enterprise == self._home.enterprise_id
        flagged = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted"))
        email = user.get("profile", {}).get("email") if user.get("is_email_confirmed", True) else None
        return Profile((at_home or in_grid) and not flagged, email)
