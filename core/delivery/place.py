"""Where a message was said, or is to go."""

from dataclasses import dataclass

from core.linking.links import Identity


@dataclass(frozen=True)
class Place:
    platform: str
    id: str = ""
    """The platform's id for the conversation. For a direct one it may be left for the adapter to find."""
    thread: str = ""
    person: Identity | None = None
    """Set for a direct conversation, and only then."""

    @classmethod
    def direct(cls, person: Identity) -> "Place":
        return cls(person.platform, person=person)

    @classmethod
    def named(cls, channel: str) -> "Place":
        """From "slack:C0123"."""
        platform, _, channel_id = channel.partition(":")
        return cls(platform.lower(), channel_id)

    @property
    def conversation(self) -> str:
        """Names what a mission carries on in: a thread, or a direct conversation with all its threads."""
        return str(self.person) if self.person else f"{self.platform}:{self.id}:{self.thread}"
