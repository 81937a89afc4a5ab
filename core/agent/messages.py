"""Stored messages as one model can take them, and its reply as it is stored."""

import copy
import hashlib
import json
import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from core.agent.providers import Endpoint
from core.agent.text_calls import TextCall, read_reply
from core.missions.turns import ModelMessage

_AUTHOR = "written_by"
_UNREADABLE = "(cut off or malformed)"


def to_store(message: ModelMessage, tools: Sequence[dict[str, Any]], endpoint: Endpoint) -> ModelMessage:
    """Whole, but for markup in its text. Calls are read from the text only if the server found none."""
    schemas = {t["function"]["name"]: t["function"].get("parameters", {}).get("properties", {}) for t in tools}
    reading = read_reply(message.get("content") or "", schemas)
    calls = message.get("tool_calls") or [_as_tool_call(call) for call in reading.calls]
    kept = {name: value for name, value in message.items() if name not in ("content", "tool_calls")}
    said = {"content": reading.text, "tool_calls": calls, _AUTHOR: _author(endpoint)}
    return kept | {name: value for name, value in said.items() if value}


def to_send(messages: Sequence[ModelMessage], endpoint: Endpoint) -> list[ModelMessage]:
    """A model gets its own reasoning fields and call ids back. Another's would be refused, so they are left out."""
    sent: list[ModelMessage] = []
    ids: dict[str, str] = {}
    for at, message in enumerate(copy.deepcopy(list(messages))):
        if message["role"] == "assistant":
            if message.pop(_AUTHOR, None) != _author(endpoint):
                ids = {call["id"]: _short_id(f"{at} {call['id']}") for call in message.get("tool_calls") or ()}
                message = _plain(message, ids)
            else:
                ids = {}
            for call in message.get("tool_calls") or ():
                call["function"]["arguments"] = _as_object(call["function"].get("arguments") or "{}")
        elif message["role"] == "tool":
            message["tool_call_id"] = ids.get(message["tool_call_id"], message["tool_call_id"])
        elif endpoint.provider == "mistral" and sent and sent[-1]["role"] != "assistant" and len(sent) > 1:
            sent.append({"role": "assistant", "content": "…"})  # its templates insist that the two take turns
        sent.append(message)
    if (
        "claude" in endpoint.model and endpoint.provider in ("bedrock", "openrouter")
    ) or endpoint.provider == "anthropic":
        for message in (
            sent[0],
            sent[-1],
        ):  # the tools and the system prompt; then all that this turn's next step repeats
            message["cache_control"] = {"type": "ephemeral"}
    return sent


def as_one_message(messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]]) -> list[ModelMessage]:
    """For a hosted agent, which can call Sayso's tools only by writing the calls out."""
    template = files(__package__).joinpath("hosted_agent.md").read_text(encoding="utf-8")
    told = [{name: each[name] for name in ("role", "content", "tool_calls") if name in each} for each in messages]
    text = template.format(tools=json.dumps(list(tools)), messages=json.dumps(told, ensure_ascii=False))
    return [{"role": "user", "content": text}]


def _author(endpoint: Endpoint) -> str:
    return _short_id(f"{endpoint.model} {endpoint.destination}")


def _plain(message: ModelMessage, ids: dict[str, str]) -> ModelMessage:
    calls = [
        {
            "id": ids[call["id"]],
            "type": "function",
            "function": {part: call["function"].get(part, "") for part in ("name", "arguments")},
        }
        for call in message.get("tool_calls") or ()
    ]
    parts = {"role": "assistant", "content": message.get("content"), "tool_calls": calls}
    return {name: value for name, value in parts.items() if value}


def _as_object(arguments: str) -> str:
    """Several providers refuse a whole history for one call whose arguments are not a JSON object."""
    try:
        if isinstance(json.loads(arguments), dict):
            return arguments
    except (ValueError, RecursionError):
        pass
    return json.dumps({"invalid": arguments})


def _as_tool_call(call: TextCall) -> dict[str, Any]:
    arguments = _UNREADABLE if call.arguments is None else json.dumps(call.arguments)
    function = {"name": call.name, "arguments": arguments}
    return {"id": _short_id(secrets.token_hex()), "type": "function", "function": function}


def _short_id(text: str) -> str:
    """Nine letters and digits, which is all that Mistral takes."""
    return hashlib.sha256(text.encode()).hexdigest()[:9]
