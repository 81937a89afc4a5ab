"""What Teams says about people and conversations."""

import time

from bots.teams import references
from bots.teams.activities import BOT_PREFIX, TEAMS
from bots.teams.connector import Connector, Json, Refused
from bots.teams.references import Contact, Conversation
from core.delivery.place import Place
from core.delivery.platform import Profile, Readers, Undeliverable
from core.linking.links import Identity
from core.store.database import Database

_REMEMBERED_SECONDS = 300


class Directory:
    def __init__(self, db: Database, connector: Connector, app_id: str) -> None:
        self._db = db
        self._connector = connector
        self._bot_id = f"{BOT_PREFIX}{app_id}"
        self._profiles: dict[Identity, tuple[float, Profile]] = {}
        self._channels: dict[str, tuple[float, Json]] = {}

    async def profile(self, person: Identity) -> Profile:
        expires, profile = self._profiles.get(person, (0, None))
        if profile and expires > time.monotonic():
            return profile
        try:
            member = await self._look_up(person)
        except Undeliverable:
            return Profile(member=False)
        profile = Profile(_full_member(member, person.tenant) == person, member.get("email"))
        self._profiles[person] = (time.monotonic() + _REMEMBERED_SECONDS, profile)
        return profile

    async def readers(self, place: Place) -> Readers:
        conversation = await self.conversation_of(place)
        people = [
            _full_member(member, conversation.tenant)
            async for member in self._connector.members(conversation)
            if not member["id"].startswith(BOT_PREFIX)
        ]
        members, outsiders = tuple(person for person in people if person), None in people
        if conversation.kind != "channel":
            return Readers(conversation.name or "this chat", members, public=False, outsiders=outsiders)
        name, kind = await self._describe(conversation)
        # A bot is not told whether anyone may join a team, nor all of whom a shared channel is shared with.
        return Readers(name, members, kind != "private", outsiders or kind not in ("standard", "private"))

    async def conversation_of(self, place: Place) -> Conversation:
        if place.person:
            return await self._db.read(references.find_chat, place.person) or await self._open_chat(place.person)
        if conversation := await self._db.read(references.find_conversation, place.id):
            return conversation
        raise Undeliverable("Sayso is not in that conversation")

    async def forget(self, place: Place) -> None:
        if place.person:
            await self._db.write(references.forget_person, place.person)
        else:
            await self._db.write(references.forget_conversation, place.id)

    async def _way_to(self, person: Identity) -> Contact:
        if contact := await self._db.read(references.way_to, person):
            return contact
        raise Undeliverable("Sayso is not installed in that organisation")

    async def _look_up(self, person: Identity) -> Json:
        """A bot has no directory, only the rosters of its conversations."""
        contact = await self._way_to(person)
        try:
            return await self._connector.member(contact.seen_in, contact.user_id)
        except Refused:  # they, or the bot, are no longer there
            return await self._connector.member(await self.conversation_of(Place.direct(person)), contact.user_id)

    async def _open_chat(self, person: Identity) -> Conversation:
        contact = await self._way_to(person)
        chat_id = await self._connector.open_chat(contact.seen_in, self._bot_id, contact.user_id)
        chat = Conversation(chat_id, "personal", person.tenant, contact.seen_in.service_url)
        await self._db.write(references.remember_chat, person, chat)
        return chat

    async def _describe(self, channel: Conversation) -> tuple[str, str]:
        """Its name and its type. A message need not carry either, and the team's list leaves out the usual ones."""
        expires, listed = self._channels.get(channel.id, (0, {}))
        if not (channel.name and channel.channel_type) and expires < time.monotonic():
            listed = next((c for c in await self._connector.channels_beside(channel) if c["id"] == channel.id), {})
            self._channels[channel.id] = (time.monotonic() + _REMEMBERED_SECONDS, listed)
        name = channel.name or listed.get("name") or ("General" if channel.id == channel.team_id else "")
        kind = channel.channel_type or listed.get("type") or ("standard" if listed else "")
        return f"#{name}" if name else "this channel", kind.lower()


def _full_member(member: Json, tenant: str) -> Identity | None:
    """None for a guest, an anonymous person, or someone of another tenant."""
    object_id = member.get("aadObjectId") or member.get("objectId")
    invited = "#EXT#" in (member.get("userPrincipalName") or "").upper()
    at_home = member.get("tenantId") == tenant and member.get("userRole") == "user" and not invited
    return Identity(TEAMS, tenant, object_id) if object_id and at_home else None
