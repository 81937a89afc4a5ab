"""Sends replies to Slack. The words arrive whatever happens to the picture or the layout."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from bots.slack.api import SlackApi
from bots.slack.blocks import Block, blocks_of
from bots.slack.directory import Directory
from bots.slack.text import escape, pieces
from core.clock import system_clock
from core.delivery.budget import Budget
from core.delivery.inbox import HOME, Attachment
from core.delivery.place import Place
from core.delivery.platform import Envelope, Profile, Readers, Undeliverable
from core.linking.links import Identity
from core.rendering.plain import plain_text
from core.rendering.reply import File, Image, Reply
from core.store.dispatcher import TryLater

log = logging.getLogger(__name__)

IMAGE_WAITS = (0.3, 0.7, 1.5, 0)
"""Slack refuses an image block until it has processed the upload. These are the pauses after each try."""

_BAD_LAYOUT = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "invalid_attachments"}
_CANNOT_EDIT = {"message_not_found", "cant_update_message", "edit_window_closed", "msg_too_long"}
_EDITABLE_CHARACTERS = 4000
_POSTABLE_CHARACTERS = 40_000
_CLOCK_SKEW_SECONDS = 30


class SlackPlatform:
    def __init__(self, api: SlackApi, directory: Directory, files_origin: str) -> None:
        self._api = api
        self._files_origin = files_origin
        self._directory = directory
        # chat.update allows 50 a minute. Posting a progress line spends one too, for the answer that will replace it.
        self._progress_budget = Budget(burst=20, per_minute=28)

    async def profile(self, person: Identity) -> Profile:
        return await self._directory.profile(person)

    async def readers(self, place: Place) -> Readers:
        return await self._directory.readers(place)

    def takes_files(self, place: Place) -> bool:
        return True

    def fetch(self, attachment: Attachment) -> AsyncGenerator[bytes]:
        return self._api.download(attachment, self._files_origin)

    async def show_progress(self, envelope: Envelope, reply: Reply) -> str | None:
        if not self._progress_budget.spend(first=not envelope.replacing):
            return None
        put = partial(self._put, text=escape(reply.text), blocks=blocks_of(reply))
        try:
            return await put(envelope)
        except TryLater as later:
            if later.seconds or envelope.replacing:
                raise
            # It may have been posted all the same, and the answer can only replace a message whose id is known.
            return await put(replace(envelope, maybe_sent_since=system_clock()))

    async def send(self, envelope: Envelope, reply: Reply) -> str:
        if (person := envelope.place.person) and envelope.place.id == HOME:
            view = {"type": "home", "blocks": blocks_of(reply)}
            await self._api.call("views.publish", user_id=person.user_id, view=view)
            return HOME
        image = reply.image
        image_id = await self._upload_privately(envelope, image) if image else None
        if image_id:
            for wait in IMAGE_WAITS:
                if ts := await self._put_blocks(envelope, reply, image_id):
                    return ts
                await asyncio.sleep(wait)
        reply = reply if image_id else reply.without_image()
        plain = pieces(escape(plain_text(reply)), _POSTABLE_CHARACTERS)[0]
        ts = await self._put_blocks(envelope, reply) or await self._put(envelope, plain, [])
        if image and image_id:
            with contextlib.suppress(Undeliverable):
                await self.send_file(envelope, File(name=image.name, content=image.png, media_type="image/png"))
        return ts

    async def send_file(self, envelope: Envelope, file: File) -> None:
        def holds_it(message: dict[str, Any]) -> bool:
            return any(
                (f.get("title"), f.get("size")) == (file.name, len(file.content)) for f in message.get("files", ())
            )

        channel = await self._directory.channel_of(envelope.place)
        if not await self._find_sent(envelope, channel, holds_it):
            await self._api.upload(file.name, file.content, channel_id=channel, thread_ts=envelope.place.thread or None)

    async def _upload_privately(self, envelope: Envelope, image: Image) -> str | None:
        try:
            return await self._api.upload(image.name, image.png, alt=image.alt[:1000])
        except (Undeliverable, TryLater) as error:
            if isinstance(error, TryLater) and not envelope.maybe_sent_since:
                raise  # the picture is worth one more attempt, but no longer a wait than that
            log.warning("A chart could not be uploaded: %s", error)
            return None

    async def _put_blocks(self, envelope: Envelope, reply: Reply, image_id: str | None = None) -> str | None:
        """None if Slack refuses the layout."""
        try:
            return await self._put(
                envelope, pieces(escape(reply.text), _EDITABLE_CHARACTERS)[0], blocks_of(reply, image_id)
            )
        except Undeliverable as error:
            if str(error) in _BAD_LAYOUT:
                return None
            raise

    async def _put(self, envelope: Envelope, text: str, blocks: list[Block]) -> str:
        """Rewrite the message that this one replaces if that can be done, or else post it. Returns its ts."""
        channel = await self._directory.channel_of(envelope.place)
        content = {"channel": channel, "text": text, "blocks": blocks, "parse": "none"}
        if envelope.replacing:
            try:
                return str((await self._api.call("chat.update", ts=envelope.replacing, **content))["ts"])
            except Undeliverable as error:
                if str(error) not in _CANNOT_EDIT:
                    raise
        # Posting has no idempotency key, so the message carries one that a later attempt can look for.
        metadata = {"event_type": "sayso_message", "event_payload": {"key": envelope.key}}
        if ts := await self._find_sent(envelope, channel, lambda message: message.get("metadata") == metadata):
            return ts
        # Slack would fetch any link to preview it, and a link written by a model can carry data out.
        options = {"thread_ts": envelope.place.thread or None, "unfurl_links": False, "unfurl_media": False}
        posted = await self._api.call("chat.postMessage", metadata=metadata, **options, **content)
        if envelope.replacing:
            with contextlib.suppress(Undeliverable, TryLater):
                await self._api.call("chat.delete", channel=channel, ts=envelope.replacing)
        return str(posted["ts"])

    async def _find_sent(self, envelope: Envelope, channel: str, is_it: Callable[[dict[str, Any]], bool]) -> str | None:
        if not envelope.maybe_sent_since:
            return None
        thread = envelope.place.thread or None
        oldest = f"{envelope.maybe_sent_since.timestamp() - _CLOCK_SKEW_SECONDS:.6f}"
        method = "conversations.replies" if thread else "conversations.history"
        with contextlib.suppress(Undeliverable):  # unable to look, a doubled answer is better than none
            async for message in self._api.each(
                method, "messages", channel=channel, ts=thread, oldest=oldest, include_all_metadata=True
            ):
                if is_it(message):
                    return str(message["ts"])
        return None
