"""Between Teams' markup and plain text."""

import html
import re
from collections.abc import Iterable

_ZERO_WIDTH_SPACE = "\u200b"
_TAG = re.compile(r"</?at(?: id=[^<>\s]+)?>|<quoted messageId=[^<>]*>")
# Left to itself, html.unescape also reads the "&not" of "a &notes" as an entity.
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#\d{1,7}|#x[\da-fA-F]{1,6});")
_INSIDE_MARKUP = re.compile(r"(?<=\{)(?=\{)|(?<=<)(?=/?at\b)", re.IGNORECASE)
_INSIDE_LINK = re.compile(r"(?<=\w:)(?=//)|(?<=\bwww)(?=\.)|(?<=\])(?=\()|(?<=<)(?=[a-z/])", re.IGNORECASE)


def as_typed(text: str, own_mentions: Iterable[str]) -> str:
    """What the person typed. Only the bot's whole mention goes, never its name elsewhere; other people's names stay."""
    for mention in own_mentions:
        text = text.replace(mention, "", 1)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", text))
    return text.replace("\xa0", " ").replace(_ZERO_WIDTH_SPACE, "").replace("\r\n", "\n").strip().lstrip(":, ")


def inert_pieces(text: str) -> list[str]:
    """A text run knows no Markdown, but does know {{DATE()}} and <at>. Neither works when split between two runs."""
    return [piece for piece in _INSIDE_MARKUP.split(text) if piece]


def unlinked(text: str) -> str:
    """For text outside a card, where Teams makes links of addresses. One written by a model could carry data out."""
    return _INSIDE_LINK.sub(_ZERO_WIDTH_SPACE, text)
