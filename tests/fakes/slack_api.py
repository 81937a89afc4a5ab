"""The Web API methods of the fake Slack. Each refuses what the real one is documented to refuse."""

import json
import time
from collections import defaultdict

from tests.fakes import block_kit

TEAM, BOT = "THOME", "UBOT"


class SlackError(Exception):
    pass


class WebApi:
    def __init__(self, scopes):
        self.scopes = scopes
        self.address = ""
        self.users = {BOT: {"id": BOT, "team_id": TEAM, "is_bot": True, "profile": {}}}
        self.channels = {}
        self.messages = defaultdict(list)
        self.files = {}
        self.homes = {}
        self.modals = []
        self.triggers = set()
        self.image_refusals = 0
        """How many more times an image block is refused because its upload is still being processed."""
        self.offences = []
        """What Slack would accept, but must never be sent: live mentions, links that unfurl."""
        self._last_ts = 0.0

    def need(self, scope):
        if scope and scope not in self.scopes:
            raise SlackError("missing_scope")

    def new_ts(self):
        self._last_ts = max(time.time(), self._last_ts + 0.00001)
        return f"{self._last_ts:.6f}"

    def store(self, channel, message):
        self.messages[channel].append(message := message | {"ts": self.new_ts()})
        return message

    def direct_channel(self, user):
        return self.channels.setdefault(f"D{user}", {"id": f"D{user}", "is_im": True, "members": [user, BOT]})["id"]

    def words(self, message):
        parts = list(block_kit.texts(message.get("blocks") or [])) or [
            {"type": "mrkdwn", "text": message.get("text", "")}
        ]
        return "\n".join(map(block_kit.shown, parts))

    def auth_test(self):
        return {"team": "Example", "team_id": TEAM, "user": "sayso", "user_id": BOT, "bot_id": "BSAYSO"}

    def users_info(self, user):
        if user not in self.users:
            raise SlackError("user_not_found")
        return {"user": self.users[user] | ({} if "users:read.email" in self.scopes else {"profile": {}})}

    def users_list(self, **paging):
        return _page("members", [user for user in self.users.values() if user["team_id"] == TEAM], **paging)

    def conversations_open(self, users):
        return {"channel": {"id": self.direct_channel(self.users_info(users)["user"]["id"])}}

    def conversations_info(self, channel):
        return {"channel": {k: v for k, v in self._channel(channel, "read").items() if k != "members"}}

    def conversations_members(self, channel, **paging):
        return _page("members", self._channel(channel, "read")["members"], **paging)

    def conversations_history(self, channel, **options):
        return self._messages(channel, lambda message: "thread_ts" not in message, **options)

    def conversations_replies(self, channel, ts, **options):
        return self._messages(channel, lambda message: ts in (message["ts"], message.get("thread_ts")), **options)

    def chat_postMessage(self, channel, text, blocks=(), thread_ts=None, metadata=None, **options):  # noqa: N802
        self._check_message(channel, text, blocks, thread_ts)
        if options.get("unfurl_links") is not False or options.get("unfurl_media") is not False:
            self.offences.append("a message that unfurls links")
        message = {"user": BOT, "bot_id": "BSAYSO", "text": text[:40_000], "blocks": blocks, "metadata": metadata}
        return {"channel": channel, "ts": self.store(channel, message | _in_thread(thread_ts))["ts"]}

    def chat_update(self, channel, ts, text, blocks=None, parse="client"):
        self._check_message(channel, text, blocks or ())
        if len(text) > 4000:
            raise SlackError("msg_too_long")
        message = self._own_message(channel, ts)
        message.setdefault("earlier", []).append(self.words(message))
        message.update({"text": text, "edited_at": time.time()} | ({} if blocks is None else {"blocks": blocks}))
        return {"channel": channel, "ts": ts}

    def chat_delete(self, channel, ts):
        self.messages[channel].remove(self._own_message(channel, ts))
        return {}

    def files_getUploadURLExternal(self, filename, length, alt_txt=""):  # noqa: N802
        if int(length) < 1 or len(alt_txt) > 1000:
            raise SlackError("invalid_arguments")
        self.files[file_id := f"F{len(self.files)}"] = {"name": filename, "length": int(length), "complete": False}
        return {"file_id": file_id, "upload_url": f"{self.address}/upload/{file_id}"}

    def files_completeUploadExternal(self, files, channel_id=None, thread_ts=None):  # noqa: N802
        described = json.loads(files)
        for entry in described:
            file = self.files[entry["id"]]
            if file["complete"] or len(file.get("content", b"")) != file["length"]:
                raise SlackError("file_not_found")
            file["complete"], entry["size"] = True, file["length"]
        if channel_id:
            self._check_message(channel_id, "file", (), thread_ts)
            self.store(channel_id, {"user": BOT, "subtype": "file_share", "files": described} | _in_thread(thread_ts))
        return {"files": described}

    def views_open(self, trigger_id, view):
        if trigger_id not in self.triggers:
            raise SlackError("expired_trigger_id")
        self.triggers.remove(trigger_id)
        if len(view["private_metadata"]) > 3000 or any(len(view[part]["text"]) > 24 for part in ("title", "submit")):
            raise SlackError("invalid_arguments")
        self._check_blocks(view["blocks"], most=100)
        self.modals.append(view)
        return {}

    def views_publish(self, user_id, view):
        self._check_blocks(view["blocks"], most=100)
        self.homes[user_id] = view["blocks"]
        return {}

    def _channel(self, channel_id, right=None):
        if channel_id not in self.channels:
            raise SlackError("channel_not_found")
        channel = self.channels[channel_id]
        kind = "im" if channel.get("is_im") else "groups" if channel["is_private"] else "channels"
        if kind == "groups" and BOT not in channel["members"]:
            raise SlackError("channel_not_found")
        self.need(right and f"{kind}:{right}")
        return channel

    def _messages(self, channel, wanted, oldest=0, include_all_metadata="0", **paging):
        self._channel(channel, "history")
        hidden = {} if include_all_metadata in ("1", "true") else {"metadata": None}
        found = [m | hidden for m in self.messages[channel] if wanted(m) and float(m["ts"]) > float(oldest)]
        return _page("messages", found, **paging)

    def _own_message(self, channel, ts):
        for message in self.messages[channel]:
            if message["ts"] == ts and message["user"] == BOT:
                return message
        raise SlackError("message_not_found")

    def _check_message(self, channel, text, blocks, thread_ts=None):
        if BOT not in self._channel(channel)["members"]:
            raise SlackError("not_in_channel")
        if not text:
            raise SlackError("no_text")
        if thread_ts and not any(m["ts"] == thread_ts and "thread_ts" not in m for m in self.messages[channel]):
            self.offences.append("a reply to something other than a thread's root")
        self._check_blocks(blocks)
        self.offences += block_kit.live_tokens({"type": "mrkdwn", "text": text})

    def _check_blocks(self, blocks, most=50):
        try:
            block_kit.check_blocks(blocks, most)
        except block_kit.InvalidBlocks as error:
            self.offences.append(f"invalid blocks: {error}")
            raise SlackError("invalid_blocks") from None
        for image in (block for block in blocks if block["type"] == "image"):
            file = self.files.get(image["slack_file"]["id"], {})
            self.image_refusals -= 1
            if self.image_refusals >= 0 or not file.get("complete") or not file["content"].startswith(b"\x89PNG"):
                raise SlackError("invalid_blocks")
        for text in block_kit.texts(blocks):
            self.offences += block_kit.live_tokens({"verbatim": False} | text)


def _in_thread(thread_ts):
    return {"thread_ts": thread_ts} if thread_ts else {}


def _page(name, items, cursor=0, limit=100):
    """Pages are shorter than asked for, as Slack's may be."""
    start = int(cursor)
    end = start + max(int(limit) // 500, len(items) // 5)
    return {name: items[start:end], "response_metadata": {"next_cursor": str(end) if end < len(items) else ""}}
