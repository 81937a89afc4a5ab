"""A recovered call, and the types of its arguments."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Schema = Mapping[str, Any]
"""The JSON schema of each of a tool's arguments, by name."""

_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}


@dataclass(frozen=True)
class TextCall:
    name: str
    arguments: dict[str, Any] | None
    """None if the call was cut off or malformed."""


def typed(call: TextCall, schema: Schema) -> TextCall:
    """Most formats write every value as text. Only the schema can tell the number 2026 from a table of that name."""
    arguments = dict(call.arguments or {})
    for name, value in arguments.items():
        if isinstance(value, str) and not _takes_text(schema.get(name, {})):
            with contextlib.suppress(ValueError):
                arguments[name] = json.loads(_PYTHON_WORDS.get(value.strip(), value))
    return TextCall(call.name, arguments)


def _takes_text(schema: Schema) -> bool:
    if "anyOf" in schema:
        return any(map(_takes_text, schema["anyOf"]))
    return "string" in schema.get("type", "string")
