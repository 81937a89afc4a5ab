"""Each family's way of writing a tool call. What is cut off or malformed raises ValueError."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from core.agent.text_calls.pythonic import read_list
from core.agent.text_calls.values import Schema, TextCall

OPENER = (
    r"<tool_call>|<function=|<\|(?:python_tag|python_start|tool_call_start)\|>|\[TOOL_CALLS\]"
    r"|<｜tool▁call▁begin｜>|<｜DSML｜ ?invoke"
)

_NAME = r"([\w.-]+)"
_END_OF_TURN = r"(?:```)?\s*+(?:<\|\w+\|>\s*+)*+\Z"
_BARE = re.compile(
    r'\s*+(?:```\w*+\s*+)?(?:\[?\s*\{\s*(?:"type":\s*"function",\s*)?"name":\s*"([\w.-]+)"|\[\s*(\w+)\()'
)
_JSON = json.JSONDecoder(strict=False)  # models put raw line breaks in strings

Tools = Mapping[str, Schema]


class _Cursor:
    def __init__(self, text: str, at: int) -> None:
        self.text = text
        self.at = at

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(rf"\s*+(?:{pattern})", re.DOTALL).match(self.text, self.at):
            self.at = found.end()
        return found

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise ValueError("cut off or malformed")

    def json(self) -> Any:
        self.take("")
        value, self.at = _JSON.raw_decode(self.text, self.at)
        return value


def starts_bare(text: str, start: int, tools: Tools) -> bool:
    """With no marker, only the name of an offered tool tells a call from prose."""
    found = _BARE.match(text, start)
    return bool(found and (found[1] or found[2]) in tools)


def read(text: str, start: int, tools: Tools) -> tuple[list[TextCall], int]:
    """The calls that start here, and where they end."""
    cursor = _Cursor(text, start)
    for opener, reader in _READERS:
        if cursor.take(opener):
            return reader(cursor, tools), cursor.at
    cursor.take(r"```\w*")
    return _json_or_python(cursor, tools, _END_OF_TURN), cursor.at


def _tagged(cursor: _Cursor, tools: Tools) -> list[TextCall]:
    if cursor.take(r"(?=[{\[])"):
        return _json_or_python(cursor, tools, r"</tool_call>|\Z")
    if cursor.take("<function="):
        return _function(cursor, tools)
    name, arguments = cursor.need(_NAME)[1], {}
    while pair := cursor.take(rf"(?:<arg_key>\s*)+{_NAME}(?:\s*</arg_key>)+\s*<arg_value>(.*?)</arg_value>"):
        arguments[pair[1]] = pair[2]
    cursor.need("</tool_call>")
    return [TextCall(name, arguments)]


def _function(cursor: _Cursor, _tools: Tools) -> list[TextCall]:
    name = cursor.need(rf"{_NAME}>")[1]
    arguments = _object(cursor.json()) if cursor.take(r"(?=\{)") else {}
    while pair := cursor.take(rf"<parameter={_NAME}>\n?(.*?)\n?</parameter>(?=\s*<(?:parameter=|/function>))"):
        arguments[pair[1]] = pair[2]
    cursor.need("</function>")
    return [TextCall(name, arguments)]


def _llama(cursor: _Cursor, tools: Tools) -> list[TextCall]:
    return _json_or_python(cursor, tools, rf"<\|(?:python_end|eom_id|eot_id)\|>|{_END_OF_TURN}")


def _lfm(cursor: _Cursor, tools: Tools) -> list[TextCall]:
    calls = _json_or_python(cursor, tools, r"<\|tool_call_end\|>|\Z")
    cursor.take(r"(?:(?!<\|tool_call_start\|>).)*?<\|tool_call_end\|>")  # an echo of the call
    return calls


def _mistral(cursor: _Cursor, _tools: Tools) -> list[TextCall]:
    if named := cursor.take(rf"{_NAME}(?:\[CALL_ID\]\w+)?\[ARGS\]"):
        return [TextCall(named[1], _object(cursor.json()))]
    return _described(cursor.json())


def _deepseek(cursor: _Cursor, _tools: Tools) -> list[TextCall]:
    named = cursor.take(rf"function<｜tool▁sep｜>{_NAME}\s*```json") or cursor.need(f"{_NAME}<｜tool▁sep｜>")
    arguments = _object(cursor.json())
    cursor.need(r"(?:```)?\s*<｜tool▁call▁end｜>")
    return [TextCall(named[1], arguments)]


def _dsml(cursor: _Cursor, _tools: Tools) -> list[TextCall]:
    name, arguments = cursor.need(f'name="{_NAME}">')[1], {}
    while found := cursor.take(rf'<｜DSML｜ ?parameter name="{_NAME}" string="(\w+)">(.*?)</｜DSML｜ ?parameter>'):
        arguments[found[1]] = found[3] if found[2] == "true" else _JSON.decode(found[3])
    cursor.need("</｜DSML｜ ?invoke>")
    return [TextCall(name, arguments)]


def _json_or_python(cursor: _Cursor, tools: Tools, end: str) -> list[TextCall]:
    if cursor.take(r"(?=\[\s*\w+\()"):
        return read_list(cursor.need(rf"(\[.*?\])\s*+(?:{end})")[1], tools)
    calls = _described(cursor.json())
    while cursor.take(r";?\s*(?=\{)"):
        calls += _described(cursor.json())
    cursor.need(rf";?\s*+(?:{end})")
    return calls


def _described(value: Any) -> list[TextCall]:
    match value:
        case [_, *_]:
            return [call for each in value for call in _described(each)]
        case {"name": str(name)} if re.fullmatch(_NAME, name):
            return [TextCall(name, _object(value.get("arguments", value.get("parameters", {}))))]
    raise ValueError("not a call")


def _object(value: Any) -> dict[str, Any]:
    value = _JSON.decode(value) if isinstance(value, str) else value
    if not isinstance(value, dict):
        raise ValueError("arguments are not an object")
    return value


_READERS: tuple[tuple[str, Callable[[_Cursor, Tools], list[TextCall]]], ...] = (
    ("<tool_call>", _tagged),
    ("<function=", _function),
    (r"<\|python_(?:tag|start)\|>", _llama),
    (r"<\|tool_call_start\|>", _lfm),
    (r"\[TOOL_CALLS\]", _mistral),
    ("<｜tool▁call▁begin｜>", _deepseek),
    ("<｜DSML｜ ?invoke", _dsml),
)
