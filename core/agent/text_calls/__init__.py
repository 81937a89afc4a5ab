"""Reads a reply whose server left the model's own markup in it: reasoning, tool calls and turn markers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from core.agent.text_calls import formats
from core.agent.text_calls.values import Schema, TextCall, typed

__all__ = ["Reading", "TextCall", "read_reply"]

_THINKING = r"<think(?:ing)?>|\[THINK\]"
_THOUGHT = re.compile(r"</think(?:ing)?>|\[/THINK\]")
_MADE_UP_RESULT = (
    r"<tool_response>|<\|observation\|>|<\|tool_response_start\|>|\[TOOL_RESULTS\]|<｜tool▁outputs?▁begin｜>"
)
_MARKER = re.compile(
    rf"(?P<thinking>{_THINKING})|(?P<thought>{_THOUGHT.pattern})|(?P<result>{_MADE_UP_RESULT})|{formats.OPENER}"
)
_LEFTOVER = re.compile(
    r"<\|\w+\|>|</?｜[^<>]{0,80}>|</?(?:tool_call|tool_response|function|parameter|arg_key|arg_value)(?:=[^<>]*)?>"
    r"|\[/?(?:TOOL_CALLS|TOOL_RESULTS|ARGS|CALL_ID)\]|</s>|<[|｜][\w▁｜]*\Z|</?tool_\w*\Z"
    rf"|{_MARKER.pattern}"
)

UNREADABLE = "unreadable_call"

_MOST_TRIES = 8
"""Each costs a pass over the whole reply, and only a model caught in a loop needs more."""


@dataclass(frozen=True)
class Reading:
    text: str
    calls: tuple[TextCall, ...] = ()


def read_reply(reply: str, tools: Mapping[str, Schema]) -> Reading:
    """One pass from the left, so that a marker inside an argument is never taken for one."""
    prose: list[str] = []
    calls: list[TextCall] = []
    at = failures = 0
    has_spoken = False
    while at < len(reply) and failures < _MOST_TRIES:
        bare = not calls and not has_spoken and formats.starts_bare(reply, at, tools)
        marker = None if bare else _MARKER.search(reply, at)
        if not bare:
            prose.append(reply[at : marker.start() if marker else None])
            has_spoken = has_spoken or bool(prose[-1].strip())
            if not marker or marker["result"]:
                break
            at = marker.end()
        if marker and marker["thought"]:  # the prompt supplied the opener, so all before this was reasoning
            prose, calls, has_spoken = [], [], False
        elif marker and marker["thinking"]:
            at = closer.end() if (closer := _THOUGHT.search(reply, at)) else len(reply)
        else:
            start = marker.start() if marker else at
            try:
                found, at = formats.read(reply, start, tools)
                calls += (typed(call, tools.get(call.name, {})) for call in found)
            except (ValueError, RecursionError):
                # Nothing of it is run, as a DELETE that lost its WHERE is still valid SQL.
                calls = [TextCall(next((name for name in tools if name in reply[start:][:200]), UNREADABLE), None)]
                failures += 1
                at = closer.start() if (closer := _THOUGHT.search(reply, at)) else len(reply)
    return Reading(_without_markup("".join(prose)), tuple(calls))


def _without_markup(text: str) -> str:
    for _ in range(_MOST_TRIES):  # taking one marker out can bring the halves of another together
        text, removed = _LEFTOVER.subn("", text)
        if not removed:
            return text.strip()
    return ""
