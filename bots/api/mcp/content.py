"""Documents as tool results, cut to fit a model's context.

Some clients give their model only the text of a result, and others only its structure, so each holds everything.
"""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from mcp.types import BlobResourceContents, CallToolResult, ContentBlock, EmbeddedResource, ImageContent, TextContent
from pydantic_core import to_json, to_jsonable_python

from bots.api.documents import (
    AnswerDocument,
    Document,
    FileDocument,
    MissionDocument,
    OutcomeDocument,
    ResultDocument,
)
from core.store.columns import dumps

ROOM = 30_000
"""Bytes for the rows of one reply, which is about 10,000 tokens."""

_ROWS_OF_A_PAST_TURN = 10
_LONGEST_FILE = 200_000
_WAITING = "This is waiting for approval, and nothing has changed yet. Only a person can approve it, in chat."
_BULK = {"results", "result", "files", "display", "facts"}

Fields = dict[str, Any]


def of_answer(answer: AnswerDocument) -> CallToolResult:
    if answer.status == "failed":
        return CallToolResult(content=[TextContent(text=answer.text)], is_error=True)
    fields = _words(answer) | {"results": [fitted(each, ROOM // len(answer.results)) for each in answer.results]}
    if answer.display and answer.display.suggestions:
        fields["suggestions"] = answer.display.suggestions
    # The optional ones are a long result's rows again, which get_result gives.
    return _sent(fields, [file for file in answer.files or () if not file.optional])


def of_outcome(outcome: OutcomeDocument) -> CallToolResult:
    result = {"result": fitted(outcome.result, ROOM)} if outcome.result else {}
    return _sent(_words(outcome) | result, outcome.files or ())


def of_mission(mission: MissionDocument) -> CallToolResult:
    room = ROOM // max(sum(len(turn.results) for turn in mission.turns), 1)
    turns = [
        _words(turn) | {"results": [fitted(each, room, most_rows=_ROWS_OF_A_PAST_TURN) for each in turn.results]}
        for turn in mission.turns
    ]
    return _sent(mission.model_dump(mode="json", exclude={"turns"}) | {"turns": turns})


def of_rows(result: ResultDocument, offset: int, files: Sequence[FileDocument]) -> CallToolResult:
    return _sent(fitted(result, ROOM, offset=offset), files)


def of_page(page: Document) -> CallToolResult:
    return _sent(page.model_dump(mode="json"))


def fitted(result: ResultDocument, room: int, *, offset: int = 0, most_rows: int | None = None) -> Fields:
    """As many whole rows as fit. If none does, one with its long text cut, so that paging always moves on."""
    fields = result.model_dump(mode="json", exclude={"rows", "chart", "next"})
    given, rows, left, notes = to_jsonable_python(result.rows[:most_rows], inf_nan_mode="null"), [], room, []
    for row in given:
        if (left := left - len(to_json(row)) - 1) < 0:
            break
        rows.append(row)
    if given and not rows:
        longest = max(room // len(given[0]), 40)
        rows = [[f"{c[:longest]}…" if isinstance(c, str) and len(c) > longest else c for c in given[0]]]
        notes += [f"Text longer than {longest:,} characters is cut, and ends in “…”."] * (rows[0] != given[0])
    end = offset + len(rows)
    if rows and len(rows) < result.row_count:
        notes.append(f"These are rows {offset + 1:,} to {end:,} of {result.row_count:,}.")
    if len(rows) < len(result.rows) or result.next is not None:
        fields["next"] = end
        notes.append(f"For more, call get_result with offset {end}.")
    elif end < result.row_count:
        notes.append("Later rows were not kept. Filter or aggregate in the query.")
    fields |= {"rows": rows, "truncated": len(rows) < result.row_count}
    return fields | ({"note": " ".join(notes)} if notes else {})


def _words(document: AnswerDocument | OutcomeDocument) -> Fields:
    fields = document.model_dump(mode="json", exclude=_BULK)
    return fields | ({"note": _WAITING} if document.status == "waiting" and document.approval else {})


def _sent(fields: Fields, files: Sequence[FileDocument] = ()) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=dumps(fields)), *map(_attached, files)], structured_content=fields)


def _attached(file: FileDocument) -> ContentBlock:
    if file.media_type == "image/png":
        return ImageContent(data=file.content, mime_type=file.media_type)
    if len(file.content) > _LONGEST_FILE:
        return TextContent(text=f"{file.name} is too large to send this way. Ask for it in chat, or with `sayso ask`.")
    blob = BlobResourceContents(uri=f"sayso://files/{quote(file.name)}", mime_type=file.media_type, blob=file.content)
    return EmbeddedResource(resource=blob)
