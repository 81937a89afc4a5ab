"""Earlier turns, as the model sees them."""

import json
from collections.abc import Sequence

from core.actions.action import Outcome, Request
from core.agent.prompt import question
from core.agent.tools import describe
from core.missions.turns import ModelMessage, Turn
from core.store.columns import dumps, new_id
from core.workspace.view import View

MOST_TURNS = 20
_MOST_CHARACTERS = 60_000
_RETOLD_CHARACTERS = 2_000


def recallable(view: View, newest_first: Sequence[Turn]) -> list[Turn]:
    """Whole turns, oldest first: as many as fit, less any that the person's grants no longer clear."""
    kept: list[Turn] = []
    room = _MOST_CHARACTERS
    for turn in newest_first:
        if view.is_cleared(turn.footprint):
            room -= len(dumps(turn.transcript))
            if room < 0 and kept:
                break
            kept.append(turn)
    return kept[::-1]


def retell(view: View, text: str, request: Request, outcome: Outcome) -> tuple[ModelMessage, ...]:
    """A turn that needed no model, told as if it had made the call. A model that sees no calls stops making them."""
    call_id = new_id("call")
    function = {"name": request.action, "arguments": json.dumps(request.arguments)}
    return (
        question(view, text),
        {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        tool_result(call_id, describe(outcome, _RETOLD_CHARACTERS)),
    )


def tool_result(call_id: str, text: str) -> ModelMessage:
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def said(text: str) -> ModelMessage:
    return {"role": "assistant", "content": text}
