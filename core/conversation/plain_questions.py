"""Tries to read a message with no model."""

import re
from functools import partial

from core.actions.action import Request
from core.conversation.background import Background
from core.semantic.plain import read_question, unknown_value
from core.semantic.query import MetricQuery
from core.workspace.reader import Reader
from core.workspace.view import View

_REDRAW = re.compile(
    r"(?:(?:make|show) (?:it|that|this) )?(?:as )?an? (bar|line|area|pie|scatter)(?: chart)?\W?", re.IGNORECASE
)


async def read_plainly(reader: Reader, view: View, text: str, background: Background) -> Request | None:
    # After a question from the model, "revenue" is the person's answer to it, not a question of their own.
    if background.earlier and background.earlier[0].status == "question":
        return None
    if query := await _read(reader, view, text, await _followed(reader, view, background)):
        return Request("query_metric", query.model_dump(mode="json", exclude_defaults=True))
    if background.previous and (redraw := _REDRAW.fullmatch(text)):
        return Request("chart_result", {"type": redraw[1].lower()})
    return None


async def is_new_question(reader: Reader, view: View, text: str, request: Request) -> bool:
    """As against a follow-up, which takes some of its meaning from the question before."""
    alone = await _read(reader, view, text, None)
    return alone is not None and alone.model_dump(mode="json", exclude_defaults=True) == request.arguments


async def why_unread(reader: Reader, view: View, text: str, background: Background) -> str | None:
    """Set if all that stands in the way is a filter value that the person's data does not have."""
    followed = await _followed(reader, view, background)
    return await unknown_value(text, view.layer, view.calendar, partial(reader.values, view), followed)


async def _followed(reader: Reader, view: View, background: Background) -> MetricQuery | None:
    """A colleague's answer may have been private, but their question was not: it is read again, as this person."""
    if background.previous or background.earlier:
        return background.previous.query if background.previous else None
    query = None
    for other in background.overheard:
        query = await _read(reader, view, other.question, query)
    return query


async def _read(reader: Reader, view: View, text: str, previous: MetricQuery | None) -> MetricQuery | None:
    return await read_question(text, view.layer, view.calendar, partial(reader.values, view), previous)
