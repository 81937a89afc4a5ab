"""Actions as the model meets them: a schema going out, a call coming back, and an outcome in words."""

import csv
import io
import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from core.actions.action import Action, Outcome, Request, Tool
from core.actions.plan import Waiting
from core.agent.model import ToolCall
from core.errors import Refusal
from core.missions.results import Result
from core.rendering.plain import plain_text

_ROOM_FOR_NOTES = 200


class Ending(BaseModel):
    """Arguments that the agent adds to each tool whose result can be the answer."""

    final: bool = Field(False, description="True if this result, as it is, answers the question.")
    follow_ups: tuple[str, ...] = Field((), description="With final: two short questions the person may ask next.")


@dataclass(frozen=True)
class Step:
    request: Request
    ending: Ending
    asks: bool


def tool_schema(action: Action[Any]) -> dict[str, Any]:
    assert action.tool
    arguments: type[BaseModel] = action.arguments
    return _schema(action.name, arguments, action.tool)


def read_call(call: ToolCall, tools: dict[str, Tool]) -> Step:
    """Arguments that do not parse go back to the model as an error. They are never guessed at."""
    if call.name not in tools:
        raise Refusal(f"There is no tool named {call.name}. The tools are: {', '.join(tools)}.")
    try:
        arguments = json.loads(call.arguments or "{}")
    except ValueError as error:
        raise Refusal(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise Refusal("The arguments must be a JSON object.")
    arguments = {name: value for name, value in arguments.items() if value is not None}
    ends = tools[call.name].ends_turn
    try:
        ending = Ending.model_validate({name: arguments.pop(name) for name in Ending.model_fields if name in arguments})
    except ValidationError:
        raise Refusal("`final` is true or false, and `follow_ups` is a list of strings.") from None
    return Step(Request(call.name, arguments), ending if ends == "if final" else Ending(), asks=ends == "always")


def describe(outcome: Outcome, most_characters: int) -> str:
    if not isinstance(outcome, Result):
        text = plain_text(outcome.card if isinstance(outcome, Waiting) else outcome)
        return (
            text
            if len(text) <= most_characters
            else text[: most_characters - 20].rpartition("\n")[0] + "\n(Cut short.)"
        )
    rows, shape = outcome.rows, outcome.shape
    notes = [
        outcome.words and " ".join((outcome.words.headline, *outcome.words.findings)),
        shape.period and f"Period: {shape.period}.",
        shape.partial and f"Only partly covered: the {shape.grain} starting {', '.join(shape.partial)}.",
        *(f"{name} over all groups: {m.total}." for name, m in shape.measures.items() if m.total is not None),
        *(f"Doubt: {doubt}" for doubt in outcome.doubts),
        *outcome.notes,
        outcome.provenance.filtered and "Limited to this person's access.",
    ]
    head = " ".join([f"Result {outcome.id}: {rows.row_count} rows.", *(str(note) for note in notes if note)])
    room = most_characters - len(head) - _ROOM_FOR_NOTES
    lines: list[str] = []
    for row in (tuple(column.name for column in rows.columns), *rows.rows):
        line = _csv_line(row)
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    if (shown := max(len(lines) - 1, 0)) < rows.row_count:
        lines.append(f"(Only the first {shown} of {rows.row_count} rows are shown. Work out totals and counts in SQL.)")
    return "\n".join([head, *lines])


def _csv_line(row: tuple[object, ...]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow("NULL" if cell is None else cell for cell in row)
    return line.getvalue().removesuffix("\r\n")


@cache
def _schema(name: str, arguments: type[BaseModel], tool: Tool) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    if tool.ends_turn == "if final":
        schema["properties"] |= Ending.model_json_schema()["properties"]
    schema.pop("description", None)
    parameters = _simplified(schema, schema.get("$defs", {}))
    return {"type": "function", "function": {"name": name, "description": tool.description, "parameters": parameters}}


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """References, nullable unions and titles cost tokens, and some providers refuse them."""
    if options := schema.get("anyOf"):
        schema = next(option for option in options if option.get("type") != "null") | schema
    if reference := schema.get("$ref"):
        schema = {k: v for k, v in definitions[reference.rpartition("/")[2]].items() if k != "description"} | schema
    simple: dict[str, Any] = {key: schema[key] for key in ("type", "description", "enum", "required") if key in schema}
    if "properties" in schema:
        simple["properties"] = {name: _simplified(part, definitions) for name, part in schema["properties"].items()}
    if "items" in schema:
        simple["items"] = _simplified(schema["items"], definitions)
    return simple
