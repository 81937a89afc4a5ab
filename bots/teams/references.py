"""Where each conversation and person is reached. The bot's token goes there, so only verified activities add to it."""

from dataclasses import dataclass
from typing import Literal, TypeVar

from sqlalchemy import Connection

from core.linking.links import Identity
from core.store.columns import dumps, loads
from core.store.database import lock
from core.store.notes import drop_note, get_note, put_note

T = TypeVar("T")

Kind = Literal["personal", "groupChat", "channel"]


@dataclass(frozen=True)
class Conversation:
    id: str
    kind: Kind
    tenant: str
    service_url: str
    name: str = ""
    team_id: str = ""
    channel_type: str = ""
    """Standard, private or shared, if Teams said."""

    def address(self, thread: str) -> str:
        """Without a thread, a message to a channel starts a new post."""
        return f"{self.id};messageid={thread}" if thread and self.kind == "channel" else self.id


@dataclass(frozen=True)
class Contact:
    user_id: str
    """What this bot, and no other, addresses the person by."""
    seen_in: Conversation


def remember(tx: Connection, person: Identity, contact: Contact) -> None:
    conversation = contact.seen_in
    _keep(tx, f"contact {person}", contact)
    if conversation.kind == "personal":
        changed = remember_chat(tx, person, conversation)
    else:
        changed = _keep(tx, f"conversation {conversation.id}", conversation)
    if changed:
        anywhere = Conversation("", "personal", conversation.tenant, conversation.service_url)
        _keep(tx, f"tenant {conversation.tenant}", anywhere)
    if changed and conversation.team_id:
        lock(tx, f"teams team {conversation.team_id}")
        _keep(tx, f"team {conversation.team_id}", sorted({conversation.id, *_channels(tx, conversation.team_id)}))


def remember_chat(tx: Connection, person: Identity, chat: Conversation) -> bool:
    return _keep(tx, f"chat {person}", chat)


def forget_person(tx: Connection, person: Identity) -> None:
    _drop(tx, f"chat {person}", f"contact {person}")


def forget_conversation(tx: Connection, conversation_id: str) -> None:
    _drop(tx, f"conversation {conversation_id}")


def forget_team(tx: Connection, team_id: str) -> None:
    _drop(tx, f"team {team_id}", *(f"conversation {channel}" for channel in _channels(tx, team_id)))


def find_conversation(tx: Connection, conversation_id: str) -> Conversation | None:
    return _find(tx, Conversation, f"conversation {conversation_id}")


def find_chat(tx: Connection, person: Identity) -> Conversation | None:
    return _find(tx, Conversation, f"chat {person}")


def way_to(tx: Connection, person: Identity) -> Contact | None:
    """Someone who never wrote to the bot is addressed by their object id, wherever their tenant was last heard."""
    if contact := _find(tx, Contact, f"contact {person}"):
        return contact
    near = _find(tx, Conversation, f"tenant {person.tenant}")
    return Contact(person.user_id, near) if near else None


def _channels(tx: Connection, team_id: str) -> list[str]:
    return _find(tx, list[str], f"team {team_id}") or []


def _find(tx: Connection, kind: type[T], key: str) -> T | None:
    note = get_note(tx, f"teams {key}")
    return loads(kind, note.decode()) if note else None


def _keep(tx: Connection, key: str, value: object) -> bool:
    """Says whether it was news."""
    note = dumps(value).encode()
    if changed := get_note(tx, f"teams {key}") != note:
        put_note(tx, f"teams {key}", note)
    return changed


def _drop(tx: Connection, *keys: str) -> None:
    for key in keys:
        drop_note(tx, f"teams {key}")
