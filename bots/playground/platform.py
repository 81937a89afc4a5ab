"""Sends replies to the playground's page."""

from collections.abc import AsyncGenerator

from bots.playground.history import History
from bots.playground.posts import SAYSO, Body, file_body, reply_body
from bots.playground.roster import CHANNELS, PEOPLE
from bots.playground.tray import Tray
from core.delivery.inbox import Attachment
from core.delivery.place import Place
from core.delivery.platform import Envelope, Profile, Readers
from core.linking.links import Identity
from core.rendering.reply import File, Reply


class PlaygroundPlatform:
    def __init__(self, history: History, tray: Tray) -> None:
        self._history = history
        self._tray = tray

    async def profile(self, person: Identity) -> Profile:
        return Profile(member=True, email=PEOPLE[person.user_id].email)

    async def readers(self, place: Place) -> Readers:
        channel = CHANNELS[place.id]
        members = tuple(PEOPLE[member].identity for member in channel.members)
        return Readers(f"#{channel.id}", members, public=not channel.private, outsiders=False)

    def takes_files(self, place: Place) -> bool:
        return True

    def fetch(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        return self._tray.fetch(attachment)

    async def send(self, envelope: Envelope, reply: Reply) -> str:
        return self._put(envelope, reply_body(reply, self._history.keep))

    async def send_file(self, envelope: Envelope, file: File) -> None:
        self._put(envelope, file_body(file, self._history.keep))

    async def show_progress(self, envelope: Envelope, reply: Reply) -> str | None:
        return self._put(envelope, reply_body(reply, self._history.keep), working=True)

    def _put(self, envelope: Envelope, body: Body, *, working: bool = False) -> str:
        # With the envelope's key as the post's id, a second attempt rewrites the first instead of doubling it.
        post_id = envelope.replacing or envelope.key
        self._history.put(post_id, envelope.place, SAYSO, body, working=working)
        return post_id
