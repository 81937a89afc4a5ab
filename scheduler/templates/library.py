"""Template files: those that ship with Sayso, and those that an operator adds."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from core.analysis.scope import AnalysisName
from core.errors import Refusal


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Part(_Strict):
    analysis: AnalysisName
    of: Literal["first metric", "each metric", "all metrics", "each table", "the table", "nothing"] = "first metric"
    period: str | None = None
    """In place of the template's."""
    by: str | None = None


class Template(_Strict):
    title: str = Field(pattern=r"\w")
    aliases: tuple[str, ...] = ()
    summary: str = ""
    period: str | None = None
    metrics: tuple[str, ...] = ()
    """Used when the person names none. Without these, Sayso picks."""
    most_metrics: int = Field(1, ge=0, le=8)
    parts: tuple[Part, ...] = ()
    prompt: str | None = None

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if bool(self.parts) == bool(self.prompt):
            raise ValueError("A template has either parts or a prompt")
        return self

    @property
    def names(self) -> set[str]:
        return {_key(name) for name in (self.title, *self.aliases)} - {""}


@dataclass(frozen=True)
class Library:
    templates: tuple[Template, ...]
    faults: dict[str, str]
    """What is wrong with each file that could not be read, by the name that it would go by."""

    def find(self, name: str) -> Template | None:
        key = _key(name)
        found = next((template for template in self.templates if key in template.names), None)
        if not found and key in self.faults:
            raise Refusal(self.faults[key])
        return found


def read_library(home: Path) -> Library:
    """An operator's template takes the place of a shipped one with the same title."""
    own, faults = [], {}
    for path in sorted((home / "templates").glob("*.y*ml")):
        try:
            own.append(_read(path))
        except Refusal as refusal:
            faults[_key(path.stem)] = str(refusal)
    taken = {_key(template.title) for template in own}
    return Library((*own, *(template for template in _shipped() if _key(template.title) not in taken)), faults)


@cache
def _shipped() -> list[Template]:
    return [_read(path) for path in sorted(Path(__file__).with_name("shipped").glob("*.yaml"))]


def _key(name: str) -> str:
    return re.sub(r"^(an?|the|our|my) | template$", "", " ".join(re.findall(r"[^\W_]+", name.lower())))


def _read(path: Path) -> Template:
    try:
        text = path.read_text(encoding="utf-8")
        return Template.model_validate(yaml.safe_load(text))
    except ValidationError as error:
        first = error.errors()[0]
        line = _line(yaml.compose(text, yaml.SafeLoader), first["loc"])
        cause = ": ".join((*map(str, first["loc"][-1:]), first["msg"].removeprefix("Value error, ")))
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
    except (OSError, ValueError, yaml.YAMLError):
        line, cause = 1, "This cannot be read as YAML in UTF-8"
    raise Refusal(f"templates/{path.name}, line {line}: {cause}.")


def _line(node: yaml.Node | None, place: tuple[str | int, ...]) -> int:
    for key in place:
        if isinstance(node, yaml.MappingNode):
            node = next((value for name, value in node.value if name.value == key), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            node = node.value[key]
    return node.start_mark.line + 1 if node else 1
