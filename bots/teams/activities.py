"""Teams' activities as messages and clicks."""

import re
from typing import Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from bots.teams.references import Contact, Conversation, Kind
from bots.teams.text import as_typed
from core.delivery.inbox import HOME, Attachment, Click, Message
from core.delivery.place import Place
from core.linking.links import Identity

TEAMS = "teams"
CHANNEL_ID = "msteams"
BOT_PREFIX = "28:"
CARD_ACTION = "adaptiveCard/action"

_FILES = ("application/vnd.microsoft.teams.file.download.info", "reference")
_SPEAKS_OF_A_FILE = re.compile(
    r"\b(the|this|my|see) attach(ment\b(?! rate)|ed\W*$)|\battached (file|csv|excel|xlsx|(spread)?sheet|workbook)",
    re.IGNORECASE,
)
_DID_NOT_ARRIVE = Attachment(
    "", problem="Your file did not arrive, as Teams gives me files only in our personal chat. Send it to me there."
)


def at(*path: str, default: Any = "") -> Any:
    """A field that is read from a path in the JSON."""
    return Field(default, validation_alias=AliasPath(*path))


class _Entity(BaseModel):
    type: str = ""
    text: str | None = None
    mentioned_id: str | None = at("mentioned", "id")


class _Attached(BaseModel):
    kind: str | None = at("contentType")
    name: str | None = None
    address: str | None = at("content", "downloadUrl")


class Activity(BaseModel):
    """The parts of an activity that Sayso reads."""

    model_config = ConfigDict(frozen=True)

    type: str
    id: str = ""
    name: str | None = None
    action: str | None = None
    text: str | None = None
    value: Any = None
    entities: list[_Entity] | None = None
    attachments: list[_Attached] | None = None
    service_url: str = at("serviceUrl")
    channel_id: str = at("channelId")
    reply_to_id: str | None = at("replyToId")
    bot_id: str = at("recipient", "id")
    from_id: str = at("from", "id")
    from_object_id: str | None = at("from", "aadObjectId")
    address: str = at("conversation", "id")
    kind: Kind | None = at("conversation", "conversationType", default=None)
    chat_name: str | None = at("conversation", "name")
    tenant: str = at("channelData", "tenant", "id")
    team_id: str = at("channelData", "team", "id")
    channel_name: str | None = at("channelData", "channel", "name")
    channel_type: str | None = at("channelData", "channel", "type")

    @property
    def sender(self) -> Identity:
        """An anonymous person has no object id, and the directory will not count them as a member."""
        return Identity(TEAMS, self.tenant, self.from_object_id or self.from_id)

    @property
    def conversation(self) -> Conversation:
        return Conversation(
            id=self.address.partition(";")[0],
            kind=self.kind or ("channel" if self.team_id else "groupChat"),  # personal only on Teams' word
            tenant=self.tenant,
            service_url=self.service_url,
            name=self.channel_name or self.chat_name or "",
            team_id=self.team_id,
            channel_type=(self.channel_type or "").lower(),
        )

    @property
    def contact(self) -> Contact:
        return Contact(self.from_id, self.conversation)

    @property
    def place(self) -> Place:
        conversation = self.conversation
        if conversation.kind == "personal":
            return Place(TEAMS, conversation.id, person=self.sender)
        root = self.address.partition(";messageid=")[2] or self.reply_to_id or self.id
        return Place(TEAMS, conversation.id, root if conversation.kind == "channel" else "")

    @property
    def is_installation(self) -> bool:
        return self.type == "installationUpdate" and not self.is_removal

    @property
    def is_removal(self) -> bool:
        return self.type == "installationUpdate" and (self.action or "").startswith("remove")


def read_event(activity: Activity) -> Message | Click | None:
    """None for what is not said to Sayso: edits, reactions, other bots, and talk that does not mention it."""
    if not (activity.id and activity.from_id) or activity.from_id.startswith(BOT_PREFIX):
        return None
    sender, place = activity.sender, activity.place
    key = f"{TEAMS}:{place.id}:{activity.id}"
    if activity.is_installation:
        return Click(key, sender, place, HOME) if place.person and activity.action == "add" else None
    if button_id := _pressed(activity):
        return Click(key, sender, place, button_id)
    mentions = [
        e.text or "" for e in activity.entities or () if (e.type, e.mentioned_id) == ("mention", activity.bot_id)
    ]
    if activity.type == "message" and (place.person or mentions):
        text = as_typed(activity.text or "", mentions)
        return Message(key, sender, place, text, attachments=_files(activity, text))
    return None


def _files(activity: Activity, text: str) -> tuple[Attachment, ...]:
    """Outside a personal chat Teams may leave no trace of a file, so the words have to give it away."""
    files = [each for each in activity.attachments or () if each.kind in _FILES]
    if activity.place.person:
        return tuple(Attachment(file.name or "", file.address or "") for file in files)
    return (_DID_NOT_ARRIVE,) if files or _SPEAKS_OF_A_FILE.search(text) else ()


def _pressed(activity: Activity) -> str | None:
    """Action.Execute arrives as an invoke, and the Action.Submit of an older client as a message."""
    match activity.type, activity.value:
        case "invoke", {"action": {"data": {"button": str(button_id)}}} if activity.name == CARD_ACTION:
            return button_id
        case "message", {"button": str(button_id)}:
            return button_id
    return None
