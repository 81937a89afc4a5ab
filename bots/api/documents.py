"""What programs are sent. The API, MCP and the CLI's --json share these."""

import base64
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, WithJsonSchema

from core.linking.account import Role
from core.linking.tokens import Rights
from core.missions.results import Result
from core.rendering.reply import Fact, Reply

ROOT = "/api/v1"

T = TypeVar("T")

_CELL = {"type": ["string", "number", "boolean", "null"]}
Cells = Annotated[Any, WithJsonSchema({"type": "array", "items": {"type": "array", "items": _CELL}})]
"""Not validated cell by cell, as there can be a million."""

Status = Literal["answered", "question", "waiting", "failed", "running"]


def _optional() -> Any:
    return Field(None, exclude_if=lambda value: value is None)


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)


class Page(Document, Generic[T]):
    items: list[T]
    next: int | None
    """The offset of the next page, if there is one."""


class ResultDocument(Document):
    id: str
    columns: list[str]
    types: list[str]
    """Of each column: integer, decimal, float, boolean, date, timestamp or text."""
    rows: Cells
    """Decimals are exact strings, dates are ISO strings, and infinity and NaN are null."""
    row_count: int
    """How many rows the query gave."""
    truncated: bool
    """Whether `rows` holds fewer than that."""
    sql: str
    sources: list[str]
    """The tables read."""
    chart: str | None
    """Where to fetch its chart, if one was drawn."""
    next: int | None = _optional()
    """The offset at which more of its rows can be fetched."""

    @classmethod
    def of(
        cls, result: Result, *, charted: bool = False, offset: int = 0, limit: int | None = None
    ) -> "ResultDocument":
        kept = result.rows
        rows = kept.rows[offset : None if limit is None else offset + limit]
        return cls(
            id=result.id,
            columns=[column.name for column in kept.columns],
            types=[column.kind for column in kept.columns],
            rows=rows,
            row_count=kept.row_count,
            truncated=len(rows) < kept.row_count,
            sql=result.sql,
            sources=list(result.provenance.tables),
            chart=f"{ROOT}/results/{result.id}/png" if charted else None,
            next=offset + len(rows) if offset + len(rows) < len(kept.rows) else None,
        )


class FileDocument(Document):
    name: str
    media_type: str
    content: str
    """In base64."""
    result: str | None = _optional()
    """For a chart, the result that it shows."""
    optional: bool | None = _optional()
    """Set for a result's CSV that was not asked for."""

    @classmethod
    def of(cls, name: str, media_type: str, content: bytes, result: str | None = None) -> "FileDocument":
        return cls(name=name, media_type=media_type, content=base64.b64encode(content).decode(), result=result)

    @classmethod
    def all_of(cls, reply: Reply, charted: str | None = None, *, full: bool = True) -> list["FileDocument"]:
        """Unless `full`, leaves out what can be fetched by a result's id."""
        image = reply.image if full or not charted else None
        return [
            *([cls.of(image.name, "image/png", image.png, charted)] if image else []),
            *(
                cls.of(file.name, file.media_type, file.content).model_copy(update={"optional": file.optional or None})
                for file in reply.files
                if full or not file.optional
            ),
        ]


class Offer(Document):
    """What can be done about an approval: an action, to run with its id."""

    label: str
    action: str
    approval: str


class Display(Document):
    """For showing to a person."""

    text: str
    """With the first rows laid out as a table."""
    failure: str | None = _optional()
    offers: list[Offer] = []
    suggestions: list[str] = []


class AnswerDocument(Document):
    mission: str
    status: Status
    """`question`: Sayso asks something back. `waiting`: a change waits for approval."""
    text: str
    verified: bool
    """Whether its figures come from the company's defined metrics."""
    model_calls: int
    results: list[ResultDocument]
    approval: str | None = _optional()
    files: list[FileDocument] | None = _optional()
    display: Display | None = _optional()


class TurnDocument(AnswerDocument):
    id: str
    question: str
    asked_at: datetime


class MissionSummary(Document):
    id: str
    title: str
    updated_at: datetime


class MissionDocument(MissionSummary):
    turns: list[TurnDocument]
    """Newest first."""
    next: int | None
    """The offset of earlier turns, if there are any."""


class OutcomeDocument(Document):
    status: Literal["answered", "waiting"]
    text: str
    approval: str | None = _optional()
    facts: list[Fact] | None = _optional()
    """What the text lists, such as approvals or tokens by their ids."""
    result: ResultDocument | None = _optional()
    files: list[FileDocument] | None = _optional()
    display: Display | None = _optional()
    answer: AnswerDocument | None = _optional()
    """How the mission carried on, if it was waiting for this approval."""


class ActionDocument(Document):
    name: str
    topic: str
    about: str
    role: Role
    rights: Rights
    arguments: dict[str, JsonValue]
    """A JSON Schema."""


class Me(Document):
    email: str
    role: Role
    token: str
    """Its id."""
    rights: Rights


class Problem(Document):
    code: str
    message: str


class ErrorDocument(Document):
    error: Problem
