"""The questions of an evaluation: from a file of JSON Lines, or the verified answers."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.actions.action import Request
from core.actions.examples import Example
from core.errors import Refusal


@dataclass(frozen=True)
class Case:
    name: str
    question: str
    accepted: tuple[Request, ...]
    """Each gives a right answer. With none, the right answer is that the data cannot say."""
    ordered: bool = False
    instructions: str = ""
    as_of: datetime | None = None
    """Without a zone, it is in the workspace's."""

    @classmethod
    def of(cls, example: Example) -> "Case":
        return cls(example.id, example.question, (example.recipe.request(),), as_of=example.asked_at)


class _Line(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True, extra="allow")

    id: str | None = None
    question: str = Field(min_length=1)
    gold_sql: str | None = Field(None, min_length=1)
    alt_sql: tuple[str, ...] | None = None
    ordered: bool | None = None
    instructions: str | None = None
    as_of: datetime | None = None


def read_cases(path: Path) -> list[Case]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Refusal(f"I cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    cases = [_case(path, number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not cases:
        raise Refusal(f"{path} holds no questions. Write one JSON object on each line.")
    return cases


def _case(path: Path, number: int, text: str) -> Case:
    where = f"{path}, line {number}"
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise Refusal(f"{where}: this is not a JSON object. Write each question as one, on one line.") from None
        raise Refusal(f"{where}: {fault['loc'][0]}: {fault['msg']}.") from None
    # A misspelt key would otherwise turn the question into one that must be refused.
    strays = [key for key in line.model_extra or () if "sql" in key.lower() or key.lower() in ("query", "gold")]
    if not line.gold_sql and (strays or line.alt_sql):
        raise Refusal(f"{where}: it has {[*strays, 'alt_sql'][0]} but no gold_sql. Give the right query as gold_sql.")
    accepted = tuple(Request("run_sql", {"sql": sql}) for sql in (line.gold_sql, *(line.alt_sql or ())) if sql)
    name = f"{line.id} (line {number})" if line.id else f"line {number}"
    return Case(name, line.question, accepted, bool(line.ordered), line.instructions or "", line.as_of)
