"""What an adapter offers the core."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from core.delivery.inbox import Attachment
from core.delivery.place import Place
from core.errors import Loggable
from core.linking.links import Identity
from core.rendering.reply import File, Reply


class Undeliverable(Loggable):
    """The platform will never take this message there. For a passing failure, adapters raise TryLater."""


@dataclass(frozen=True)
class Profile:
    """What the platform's directory says of a person."""

    member: bool
    """A full member of the home workspace or tenant: no guest, no outsider."""
    email: str | None = None


@dataclass(frozen=True)
class Readers:
    """Who can read a shared place now."""

    name: str
    """As people know it: "#finance"."""
    members: tuple[Identity, ...]
    """The people in it, without bots."""
    public: bool
    """Whether anyone in the company can read it without being a member."""
    outsiders: bool
    """Whether a guest, or someone from another organisation, can read it."""


@dataclass(frozen=True)
class Envelope:
    place: Place
    key: str
    """The same at every attempt to send this message."""
    replacing: str | None = None
    """The id of a message to rewrite in place."""
    maybe_sent_since: datetime | None = None
    """Set when an earlier attempt may have got through, so that the adapter looks before it sends again."""
    in_doubt: bool = False
    """Whether such an attempt ended without any word from the platform, as opposed to being turned away."""


class Platform(Protocol):
    async def profile(self, person: Identity) -> Profile: ...

    async def readers(self, place: Place) -> Readers:
        """Asked before each attempt to post in a shared place. If this raises, nobody there is cleared."""

    def takes_files(self, place: Place) -> bool: ...

    def fetch(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        """Its content, piece by piece. Raises Refusal if that cannot be had."""

    async def send(self, envelope: Envelope, reply: Reply) -> str:
        """Post all of a reply but its files, fitted to the platform's limits. Returns the message's id."""

    async def send_file(self, envelope: Envelope, file: File) -> None: ...

    async def show_progress(self, envelope: Envelope, reply: Reply) -> str | None:
        """Post or edit a progress line and return its id, or None if there is no room for it now. Never retried."""
