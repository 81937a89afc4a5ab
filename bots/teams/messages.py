"""The forms that a reply can take as a message, from the richest to the plainest."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator

from bots.teams.cards import card_of
from bots.teams.connector import Json
from bots.teams.pictures import MOST_PIXELS, scaled
from bots.teams.text import unlinked
from core.rendering.formats import one_line
from core.rendering.plain import plain_text
from core.rendering.reply import Reply

log = logging.getLogger(__name__)

_MOST_BYTES = 40_000
"""As UTF-16, without the picture. Microsoft's newer pages allow 100 KB."""

_SMALLER_PIXELS = 600
_LAST_RESORT_CHARACTERS = 2_000


async def forms_of(reply: Reply) -> AsyncIterator[Json]:
    """Each is made only once Teams has refused the one before."""
    if not _fits(reply):
        reply = _compact(reply)
    if _fits(reply):
        if image := reply.image:
            try:
                for pixels in (MOST_PIXELS, _SMALLER_PIXELS):
                    png = await asyncio.to_thread(scaled, image.png, pixels)
                    yield card_message(reply.but(image=image.model_copy(update={"png": png})))
            except OSError as error:
                log.warning("A chart could not be scaled: %s", error)
        yield card_message(reply.without_image())
        if reply.table or reply.facts:
            yield card_message(_compact(reply.without_image()))
    text = plain_text(reply.without_image())
    yield text_message(text)
    if len(text) > _LAST_RESORT_CHARACTERS:
        yield text_message(f"{text[:_LAST_RESORT_CHARACTERS]}…\n\nTeams would not take the rest. Ask for it as a file.")


def card_message(reply: Reply) -> Json:
    """With `text` as well, Teams would make two messages of it. The summary is what a notification shows."""
    card = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card_of(reply)}
    return attached(card) | {"summary": unlinked(one_line(reply.text, 120))}


def text_message(text: str) -> Json:
    return {"type": "message", "textFormat": "plain", "text": unlinked(text)}


def attached(attachment: Json) -> Json:
    return {"type": "message", "attachments": [attachment]}


def _fits(reply: Reply) -> bool:
    message = json.dumps(card_message(reply.without_image()), ensure_ascii=False)
    return len(message.encode("utf-16-le")) <= _MOST_BYTES


def _compact(reply: Reply) -> Reply:
    """The same words and buttons, without the JSON that each cell and fact costs."""
    return reply.but(
        code=plain_text(Reply(text="", code=reply.code, table=reply.table)),
        table=None,
        findings=(*reply.findings, *(f"{fact.label}: {fact.value}" for fact in reply.facts)),
        facts=(),
    )
