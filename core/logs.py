"""What code can add to the server's log, which otherwise shows no text that is not in the source."""

from collections.abc import Mapping
from contextvars import ContextVar

_TAGS: ContextVar[Mapping[str, str | int]] = ContextVar("log_tags")


class Harmless(str):
    """Marks an argument of a log call as fit to show: an id, or a name from the code or the configuration."""


def tag(**ids: str | int | None) -> None:
    """Puts ids on every later line from this task, and from those that it starts."""
    _TAGS.set({**tags(), **{name: value for name, value in ids.items() if value is not None}})


def tags() -> Mapping[str, str | int]:
    return _TAGS.get({})
