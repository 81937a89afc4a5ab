"""The message shortcut: a small form, whose question is answered privately with the message as its context."""

from bots.slack.api import Installation
from bots.slack.blocks import Block, context, label
from bots.slack.events import SLACK, Payload, identity
from bots.slack.text import as_typed
from core.delivery.inbox import ABOUT_QUOTED, Message
from core.delivery.place import Place
from core.rendering.formats import one_line

ID = "ask_about"

_METADATA_CHARACTERS = 3000


def form(body: Payload, home: Installation) -> Block:
    quoted = as_typed(body["message"].get("text") or "", home.bot_user_id)
    field = {"type": "plain_text_input", "action_id": "text", "multiline": True, "placeholder": label(ABOUT_QUOTED)}
    question = {
        "type": "input",
        "block_id": "question",
        "optional": True,
        "label": label("Your question"),
        "element": field,
    }
    return {
        "type": "modal",
        "callback_id": ID,
        "title": label("Ask Sayso"),
        "submit": label("Ask"),
        "private_metadata": quoted[:_METADATA_CHARACTERS],
        "blocks": [*context(one_line(quoted, 300)), question, *context("The answer comes by direct message.")],
    }


def read_form(body: Payload, home: Installation) -> Message:
    view, sender = body["view"], identity(body["user"]["id"], body["user"].get("team_id"), home)
    text = (view["state"]["values"]["question"]["text"].get("value") or "").strip() or ABOUT_QUOTED
    return Message(
        f"{SLACK}:view:{view['id']}", sender, Place.direct(sender), text, quoted=view["private_metadata"], unseen=True
    )
