"""An exception without its message, which may quote a cell, a question or a key. All here is from source files."""

import linecache
import traceback
from typing import NamedTuple

_MOST_CAUSES = 8
_MOST_FRAMES = 12
_MOST_LINES = 8
_CODES: dict[str, type[int | str]] = {
    "errno": int,
    "status": int,
    "status_code": int,
    "sqlstate": str,
    "sqlite_errorname": str,
}


class Cause(NamedTuple):
    type: str
    codes: dict[str, int | str]
    statement: str
    """The one that raised it, as it is written."""
    frames: tuple[str, ...]
    """Innermost last."""


class Crash(RuntimeError):
    """A bug in another process. A traceback cannot be pickled, so it comes as text and as causes."""

    causes: tuple[Cause, ...] = ()

    @classmethod
    def of(cls, error: Exception) -> "Crash":
        crash = cls("".join(traceback.format_exception(error)))
        crash.causes = causes_of(error)
        return crash


def causes_of(error: BaseException) -> tuple[Cause, ...]:
    """The error, and then what led to it. `from None` hides nothing, as it is there to hide a message."""
    causes: list[Cause] = []
    waiting = [error]
    while waiting and len(causes) < _MOST_CAUSES:
        error = waiting.pop(0)
        causes += [_cause(error), *(error.causes if isinstance(error, Crash) else ())]
        if isinstance(error, BaseExceptionGroup):
            waiting += error.exceptions
        elif earlier := error.__cause__ or error.__context__:
            waiting.append(earlier)
    return tuple(causes)


def statement_at(path: str, line: int) -> str:
    """The source from that line until its brackets close."""
    text = ""
    for each in linecache.getlines(path)[line - 1 : line - 1 + _MOST_LINES] if path.endswith(".py") else ():
        text = f"{text} {each.strip()}"
        if text.count("(") <= text.count(")"):
            break
    return text.strip()


def _cause(error: BaseException) -> Cause:
    kind, stack = type(error), list(traceback.walk_tb(error.__traceback__))
    # Deep in a library, the first frames are the only ones that say what Sayso was doing.
    kept = stack if len(stack) <= 2 * _MOST_FRAMES else stack[:_MOST_FRAMES] + stack[-_MOST_FRAMES:]
    return Cause(
        f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins."),
        {name: code for name, of_type in _CODES.items() if isinstance(code := getattr(error, name, None), of_type)},
        statement_at(stack[-1][0].f_code.co_filename, stack[-1][1] or 1) if stack else "",
        tuple(f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}" for frame, line in kept),
    )
