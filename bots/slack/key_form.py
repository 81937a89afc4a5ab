"""The form for a person's own key. What is typed in it is in no message."""

from bots.slack.api import Installation
from bots.slack.blocks import Block, context, label
from bots.slack.events import SLACK, Payload, identity
from core.delivery.inbox import Click
from core.delivery.key_form import KEY_ENTERED
from core.delivery.place import Place

ID = "own_key"


def form(model: str) -> Block:
    field = {"type": "plain_text_input", "action_id": "text"}
    return {
        "type": "modal",
        "callback_id": ID,
        "title": label("Your own key"),
        "submit": label("Save"),
        "private_metadata": model,
        "blocks": [
            {"type": "input", "block_id": "key", "label": label("API key"), "element": field},
            *context(f"For {model}. It is stored sealed, and never shown again."),
        ],
    }


def read_form(body: Payload, home: Installation) -> tuple[Click, str, str]:
    """The click that has it kept, the model's name, and the key."""
    view, sender = body["view"], identity(body["user"]["id"], body["user"].get("team_id"), home)
    click = Click(f"{SLACK}:view:{view['id']}", sender, Place.direct(sender), KEY_ENTERED)
    return click, view["private_metadata"], view["state"]["values"]["key"]["text"].get("value") or ""
