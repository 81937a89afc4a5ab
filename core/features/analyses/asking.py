"""The ways in to the analyses: `why`, `check`, and the model's one tool."""

import re
from functools import partial

from core.actions.action import Arguments, Call, Request
from core.analysis.scope import Analysis, Scope
from core.errors import NotUnderstood, Refusal
from core.missions.results import load_result
from core.semantic.periods import read_period
from core.semantic.plain import read_question
from core.semantic.words import sentence
from core.store.database import Database
from core.workspace.reader import Reader

_OPENING = re.compile(r"^(?:did|does|do|is|are|was|were|has|have)\s+", re.IGNORECASE)
_MOVEMENT = re.compile(
    r"\b(?:(?:go(?:ne|ing)?|went) )?(?:up|down)\b(?! to)|\b(?:so )?(?:high|low)(?:er)?\b|\b(?:rise|risen|fall|fallen|"
    r"drop|dropped|grow|grown|(?:increas|decreas|declin|chang|spik|mov)ed?|jump(?:ed)?|dip(?:ped)?)\b",
    re.IGNORECASE,
)


class Why(Arguments):
    words: str = ""


class OfTable(Arguments):
    table: str


async def analyse(_call: Call, analysis: Analysis) -> Request:
    return Request(analysis.name, analysis.arguments)


async def check(call: Call, arguments: OfTable) -> Request:
    try:
        return Request("check_quality", {"table": call.view.catalog.find(arguments.table).name})
    except Refusal as refusal:
        raise NotUnderstood(f"{refusal} `tables` lists those that you can check.") from None


async def why(db: Database, reader: Reader, call: Call, arguments: Why) -> Request:
    view = call.view
    words = " ".join(_MOVEMENT.sub("", _OPENING.sub("", arguments.words)).split())
    scope = None
    if words.lower() in ("", "that", "this", "it"):
        scope = await _of_last_answer(db, call)
    else:
        query = await read_question(words, view.layer, view.calendar, partial(reader.values, view), None)
        if query and len(query.metrics) == 1 and len(query.by) == len(query.dimensions) <= 1:
            by = next(iter(query.by), None)
            scope = Scope(metrics=query.metrics, period=query.period, by=by, filters=query.filters)
    period = read_period(scope.period, view.calendar) if scope and scope.period else None
    if not scope or (period and not period.start):
        example = f"why did {next(iter(view.layer.metrics), 'revenue')} change last month"
        raise NotUnderstood(f"Name one metric and a period, as in: {sentence(example)}")
    return Request("explain_change", scope.model_dump(mode="json", exclude_defaults=True))


async def _of_last_answer(db: Database, call: Call) -> Scope | None:
    result = await db.read(load_result, call.result_id, with_rows=False) if call.result_id else None
    if not result or not call.view.is_cleared(result.footprint):
        return None
    if query := result.query:
        period = f"last {query.grain}" if query.grain and not query.period else query.period
        return Scope(metrics=query.metrics[:1], period=period, filters=query.filters)
    if (analysis := result.analysis) and analysis.metrics:
        period = analysis.period or {"compare_metrics": "last week", "find_anomalies": "last 30 days"}.get(
            analysis.name
        )
        return Scope(metrics=analysis.metrics[:1], period=period, filters=analysis.filters)
    return None
