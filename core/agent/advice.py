"""What the model is told about this person and this question: their preferences, and verified answers like it.

It is added as a request goes out and is never stored, so what is forgotten or removed is in no later prompt.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from core.access.policy import Footprint
from core.actions.action import Call
from core.actions.examples import Example, closest_examples
from core.delivery.audience import Audience
from core.missions.memory import Preferences
from core.missions.turns import ModelMessage

_MOST_EXAMPLES = 3


@dataclass(frozen=True)
class Advice:
    text: str
    footprint: Footprint

    def added_to(self, transcript: Sequence[ModelMessage]) -> list[ModelMessage]:
        question, *rest = transcript
        return [question | {"content": self.text + question["content"]}, *rest]


def advice_for(tx: Connection, call: Call, question: str, audience: Audience | None) -> Advice:
    def allowed(example: Example) -> bool:
        cleared = example.is_open_to(call.view) and (audience is None or audience.is_cleared(example.footprint))
        return cleared and example.id not in call.withheld

    examples = closest_examples(tx, question, allowed, _MOST_EXAMPLES)
    sections = {
        "This person's preferences, unless the message says otherwise": _wishes(call.preferences),
        "Their notes about themselves": [] if audience else list(call.preferences.notes),
        "Verified answers to similar questions. Follow their method where it fits": list(map(_told, examples)),
    }
    text = "".join(f"[{title}:\n" + "\n".join(lines) + "]\n" for title, lines in sections.items() if lines)
    return Advice(text, frozenset().union(*(example.footprint for example in examples)))


def _wishes(preferences: Preferences) -> list[str]:
    """Sayso applies the chart style itself."""
    lines = (
        preferences.language and f"Write, titles too, in the language with the code {preferences.language}.",
        preferences.taste.short and "One sentence, and no findings.",
        preferences.period and f"If a new question names no period, use {preferences.period}, and name it.",
    )
    return [str(line) for line in lines if line]


def _told(example: Example) -> str:
    request = example.recipe.request()
    how = example.recipe.sql or json.dumps(request.arguments, ensure_ascii=False)
    return f"Q: {example.question}\n{request.action}: {how}"
