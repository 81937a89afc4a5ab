"""Slack's payloads as messages and clicks."""

from typing import Any

from bots.slack.api import Installation
from bots.slack.text import as_typed
from core.delivery.inbox import HOME, Attachment, Click, Message
from core.delivery.place import Place
from core.linking.links import Identity

SLACK = "slack"

Payload = dict[str, Any]


def read_event(event: Payload, home: Installation) -> Message | None:
    """None for what is not said to Sayso: edits, other bots, and talk that does not mention it."""
    if event.get("subtype") not in (None, "file_share", "thread_broadcast") or event.get("edited"):
        return None
    if event.get("bot_id") or event.get("user") in (None, home.bot_user_id):
        return None
    sender = identity(event["user"], event.get("user_team") or event.get("team"), home)
    channel, text = event["channel"], event.get("text") or ""
    if _is_direct(channel):
        place = Place(SLACK, channel, event.get("thread_ts", ""), sender)
    elif event["type"] == "app_mention" or f"<@{home.bot_user_id}>" in text:
        place = Place(SLACK, channel, event.get("thread_ts") or event["ts"])
    else:
        return None
    # One message can arrive as two events with different ids, so its own address is the key.
    key, files = f"{SLACK}:{channel}:{event['ts']}", tuple(map(_attachment, event.get("files") or ()))
    return Message(key, sender, place, as_typed(text, home.bot_user_id), attachments=files)


def _attachment(file: Payload) -> Attachment:
    """A file in a Slack Connect channel, or one that Slack has hidden, comes without an address."""
    address = file.get("url_private") or ""
    problem = "" if address else "Slack did not give me that file, so send it to me in a direct message."
    return Attachment(file.get("name") or "", address, file.get("size") or 0, problem)


def read_command(command: Payload, home: Installation) -> Message:
    """Nobody else sees a slash command, and it can be typed where Sayso is no member, so it is answered directly."""
    sender = identity(command["user_id"], command.get("team_id"), home)
    text = as_typed(command.get("text") or "", home.bot_user_id)
    return Message(f"{SLACK}:command:{command['trigger_id']}", sender, Place.direct(sender), text, unseen=True)


def read_click(body: Payload, home: Installation) -> Click:
    sender = identity(body["user"]["id"], body["user"].get("team_id"), home)
    action, message = body["actions"][0], body.get("message", {})
    channel = body.get("channel", {}).get("id") or body.get("container", {}).get("channel_id", "")
    if not channel or _is_direct(channel):
        place = Place(SLACK, channel, message.get("thread_ts", ""), sender)
    else:
        place = Place(SLACK, channel, message.get("thread_ts") or message.get("ts", ""))
    button_id = (action.get("selected_option") or action).get("value") or action["action_id"]
    key = f"{SLACK}:click:{sender.user_id}:{button_id}:{action.get('action_ts') or body['trigger_id']}"
    return Click(key, sender, place, button_id)


def read_home_opened(body: Payload, home: Installation) -> Click:
    sender = identity(body["event"]["user"], None, home)
    return Click(f"{SLACK}:{body['event_id']}", sender, Place(SLACK, HOME, person=sender), HOME)


def identity(user_id: str, team_id: str | None, home: Installation) -> Identity:
    return Identity(SLACK, team_id if team_id and team_id != home.enterprise_id else home.team_id, user_id)


def _is_direct(channel: str) -> bool:
    return channel.startswith("D")
