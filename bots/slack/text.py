"""Between Slack's mrkdwn and plain text."""

import re

_ZERO_WIDTH_SPACE = "\u200b"
_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
# mrkdwn has no escape for these. A marker counts only where it could open a span, and an emoji name only if closed.
_OPENING_MARKER = re.compile(r"(?<![^\W_])([*_~])(?=\S)(?=[^\n]*?\1)|(`)(?=[\s\S]*`)|(:)(?=[a-z_+][\w+-]*:)")


def entities(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape(text: str) -> str:
    """Text that shows as written: no mention, link, emphasis or emoji comes alive in it."""
    return _OPENING_MARKER.sub(lambda match: f"{_ZERO_WIDTH_SPACE}{match[0]}{_ZERO_WIDTH_SPACE}", entities(text))


def inert(text: str) -> str:
    """For fields that Slack says it never parses, where entities would show. Should it parse them, nothing pings."""
    return re.sub(r"<(?=[!@#])", f"<{_ZERO_WIDTH_SPACE}", text)


def escape_code(text: str) -> str:
    return entities(text).replace("``", f"`{_ZERO_WIDTH_SPACE}`{_ZERO_WIDTH_SPACE}")


def pieces(escaped: str, most: int) -> list[str]:
    """Split at line ends where possible, and never inside an entity."""
    found = []
    while len(escaped) > most:
        cut = escaped.rfind("\n", most // 2, most)
        if cut < 0:
            entity = escaped.rfind("&", most - 5, most)
            cut = most if entity < 0 else entity
        found.append(escaped[:cut])
        escaped = escaped[cut:].removeprefix("\n")
    return [piece for piece in (*found, escaped) if piece.strip()]


def as_typed(mrkdwn: str, bot_user_id: str) -> str:
    """What the person typed. Slack turns even `orders.id` into a link, with the typed text as its label."""

    def untokenised(match: re.Match[str]) -> str:
        target, label = match.groups()
        if target.startswith("#"):
            return f"slack:{target[1:]}"
        return "" if target == f"@{bot_user_id}" else label or target.removeprefix("mailto:")

    text = _TOKEN.sub(untokenised, mrkdwn).replace("\xa0", " ").replace(_ZERO_WIDTH_SPACE, "")
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip().lstrip(":, ")
