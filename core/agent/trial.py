"""Tries a model for what the agent needs of it: a key that works, tool calls, and room for a prompt."""

import secrets
from dataclasses import dataclass

from core.agent.model import Model, ModelFailure
from core.errors import Refusal
from core.workspace.rules import AgentLimits

_LIMITS = AgentLimits(max_retries=0, model_seconds=120, max_output_tokens=2048)
_FILLER = "The quarterly report lists orders, refunds and customers by region and by month. " * 500
_TOOL = {
    "type": "function",
    "function": {
        "name": "report",
        "description": "Report a code word.",
        "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
    },
}


@dataclass(frozen=True)
class Finding:
    passed: bool
    text: str


async def try_out(model: Model) -> list[Finding]:
    try:
        await model.complete([{"role": "user", "content": "Say OK."}], [], _LIMITS)
    except Refusal as refusal:
        return [Finding(False, f"{model.name}: {refusal}")]
    return [Finding(True, f"{model.name} answers."), await _calls_tools(model), await _has_room(model)]


async def _calls_tools(model: Model) -> Finding:
    asked = [{"role": "user", "content": "Call the tool `report` with the code word heron."}]
    try:
        calls = (await model.complete(asked, [_TOOL], _LIMITS)).calls
        if any(call.name == "report" and "heron" in call.arguments.lower() for call in calls):
            return Finding(True, "It calls tools.")
    except ModelFailure as failure:
        if failure.is_outage:
            return Finding(False, str(failure))
    return Finding(
        False, "It did not call a tool when asked to. Choose a model that can, or turn that on in its server."
    )


async def _has_room(model: Model) -> Finding:
    """A server that cuts a prompt short loses its start."""
    word = f"heron{secrets.randbelow(900) + 100}"
    text = f"The code word is {word}.\n{_FILLER}\nWhat is the code word?"
    try:
        completion = await model.complete([{"role": "user", "content": text}], [], _LIMITS)
        if word in completion.text.lower():
            return Finding(True, f"It reads a prompt of {completion.tokens.input:,} tokens whole.")
    except Refusal as refusal:
        if isinstance(refusal, ModelFailure) and refusal.is_outage:
            return Finding(False, str(refusal))
    return Finding(
        False, "It lost the start of a prompt of about 8,000 tokens. Raise its context size to 16,384 or more."
    )
