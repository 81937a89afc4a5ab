"""Keeps a reply within what every chat platform takes, without losing any of it."""

from core.rendering.plain import plain_text
from core.rendering.reply import File, Reply

MOST_CHARACTERS = 9_000

_KEPT = 2_500


def fitted(reply: Reply) -> Reply:
    """A reply that is too long is cut, and attached whole as a text file."""
    whole = plain_text(reply)
    if len(whole) <= MOST_CHARACTERS:
        return reply
    start = plain_text(reply.but(question="", table=None, footer=()))
    return reply.but(
        text=start if len(start) <= _KEPT else f"{start[:_KEPT]}…",
        code="",
        table=None,
        findings=(),
        facts=(),
        footer=(*(part[:300] for part in reply.footer), "The rest is in the attached file"),
        files=(File(name="answer.txt", content=whole.encode("utf-8-sig"), media_type="text/plain"), *reply.files),
    )
