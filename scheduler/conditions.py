"""The condition that makes a schedule an alert."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from core.actions.action import Call, Request
from core.actions.runner import Runner
from core.errors import NotUnderstood, Refusal
from core.missions.results import Result
from core.semantic.plain import read_question
from core.workspace.reader import Reader
from core.workspace.view import View
from scheduler.schedule import Condition

_FOUND = re.compile(r"(?:anything|something) (?:is found|is wrong|is unusual|stands out)|there are findings")
_COMPARED = re.compile(
    r"(?P<question>.+?) (?:(?:is|are|was|were|goes|rises|falls|drops) )?"
    r"(?:(?P<above>above|over|more than|exceeds|>)|below|under|less than|<) ?"
    r"(?P<sign>-)?[$€£]?(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?P<unit>%|k|m)?"
)
_UNITS: dict[str | None, int | Decimal] = {None: 1, "%": Decimal("0.01"), "k": 1000, "m": 1_000_000}


async def read_condition(reader: Reader, view: View, words: str) -> Condition:
    text = " ".join(words.lower().rstrip(".").split())
    if _FOUND.fullmatch(text):
        return Condition(words=words)
    found = _COMPARED.fullmatch(text)
    query = found and await read_question(
        found["question"], view.layer, view.calendar, partial(reader.values, view), None
    )
    if not found or not query or len(query.metrics) > 1:
        raise NotUnderstood("Write the condition as “refund rate yesterday is above 5%”, or “anything is found”.")
    if not query.period:
        raise Refusal("Say which period the condition looks at, as in “revenue yesterday is below 1,000”.")
    threshold = Decimal((found["sign"] or "") + found["number"].replace(",", "")) * _UNITS[found["unit"]]
    if view.layer.metric(query.metrics[0]).format == "percent" and not found["unit"] and abs(threshold) >= 1:
        raise Refusal(f"That metric is a percentage. Write {found['number']}%.")
    return Condition(words=words, query=query, above=bool(found["above"]), threshold=str(threshold))


async def measure(runner: Runner, call: Call, condition: Condition) -> Result:
    """That an alert fired tells of this result, so its readers must be cleared for it."""
    assert condition.query
    result = await runner.run(
        call, Request("query_metric", condition.query.model_dump(mode="json", exclude_defaults=True))
    )
    assert isinstance(result, Result)
    return result


def crosses_threshold(result: Result, condition: Condition) -> bool:
    """With a breakdown, any one group is enough. No rows at all count as zero where the metric adds up."""
    values = [Decimal(str(row[-1])) for row in result.rows.rows if row[-1] is not None]
    if not values and all(measure.additive for measure in result.shape.measures.values()):
        values = [Decimal(0)]
    threshold = Decimal(condition.threshold)
    return any(value > threshold if condition.above else value < threshold for value in values)


def found_something(results: Sequence[Result]) -> bool:
    """An analysis says so itself. For the owner's own SQL, any row is a finding."""
    return any(result.words.notable if result.words else not result.query and result.rows.rows for result in results)
