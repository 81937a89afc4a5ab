"""Which tools the model is shown. Few at a time cost fewer tokens and fewer mistakes; the rest are one call away."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from core.actions.action import Action, Call, Tool
from core.actions.origin import SCHEDULED
from core.agent.tools import tool_schema
from core.missions.turns import ModelMessage

MORE_TOOLS = "more_tools"


class Toolbox:
    def __init__(self, actions: Iterable[Action[Any]], call: Call, text: str) -> None:
        self._actions = {action.name: action for action in actions if action.tool and _is_usable(action, call)}
        self.tools: dict[str, Tool] = {name: action.tool for name, action in self._actions.items() if action.tool}
        starter = "".join(re.findall(r"^\w+", text.lower()))
        self._first = [name for name, tool in self.tools.items() if starter in tool.starters]
        self._cued = [
            name for name, tool in self.tools.items() if re.search(rf"\b(?:{tool.cues})", text, re.IGNORECASE)
        ]

    def schemas(self, conversation: Sequence[ModelMessage]) -> list[dict[str, Any]]:
        """A tool that was used or asked for stays, since some providers refuse a history of calls to unknown tools."""
        calls = [each["function"] for message in conversation for each in message.get("tool_calls") or ()]
        used = {call.get("name") for call in calls}
        asked = " ".join(call.get("arguments", "") for call in calls if call.get("name") == MORE_TOOLS)
        shown = dict.fromkeys(
            [*self._first, *self._cued, *(name for name in self.tools if name in used or f'"{name}"' in asked)]
        )
        rest = [name for name in self.tools if name not in shown]
        more = [self._more(rest)] if rest or MORE_TOOLS in used else []
        return [*(tool_schema(self._actions[name]) for name in shown), *more]

    def _more(self, names: list[str]) -> dict[str, Any]:
        offer = "; ".join(
            f"{name}: {re.split(r'[.:] ', self.tools[name].description)[0].rstrip('.')}" for name in names
        )
        parameters = {
            "type": "object",
            "properties": {"names": {"type": "array", "items": {"type": "string"}}},
            "required": ["names"],
        }
        return {
            "type": "function",
            "function": {"name": MORE_TOOLS, "description": f"Load further tools. {offer}", "parameters": parameters},
        }


def _is_usable(action: Action[Any], call: Call) -> bool:
    """In a scheduled run, nobody is there to answer a question."""
    asks_in_vain = action.tool and action.tool.ends_turn == "always" and call.origin.way == SCHEDULED
    only_reads = call.reads_only or call.origin.rights == "read"
    return not asks_in_vain and (action.kind == "read" or not only_reads)
