"""The workspace file: its shape, and reading it so that any mistake can be given a line."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from core.access.grants import Mask
from core.errors import Refusal
from core.linking.account import AttributeValue, Role
from core.semantic.definitions import Format
from core.workspace.rules import Channel, ExportFolder, Options, Source, Strict

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=Strict)

MOST_BYTES = 20_000_000


def _shaped(pattern: str, complaint: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(complaint)
        return text

    return AfterValidator(check)


_LISTED = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [] if value is None else [value])

Name = Annotated[
    str, _shaped(r"[^\W\d][\w -]*", "A name starts with a letter, and holds letters, digits, _, - or spaces")
]
Group = Annotated[Name, AfterValidator(str.lower)]
Email = Annotated[str, _shaped(r"[^@\s]+@[^@\s]+", "A person is named by their e-mail address")]
ChannelId = Annotated[
    str, _shaped(r"slack:[CG][A-Z0-9]+|teams:19:\S+", "A channel is named by its id, as in slack:C0123")
]
Names = Annotated[tuple[str, ...], _LISTED]


class PersonEntry(Strict):
    role: Role = "viewer"
    groups: Annotated[tuple[Group, ...], _LISTED] = ()
    attributes: dict[Name, Annotated[tuple[AttributeValue, ...], _LISTED]] = {}
    active: bool = True


class GrantEntry(Strict):
    to: Annotated[str, AfterValidator(str.lower)]
    tables: Names = Field(min_length=1)
    # Left blank by mistake, `rows` must not read as "all rows".
    rows: str = Field("", min_length=1)
    masks: dict[str, Annotated[Mask, BeforeValidator(lambda mask: "null" if mask is None else mask)]] = {}
    write: bool = False


class DimensionEntry(Strict):
    table: str
    sql: str
    synonyms: Names = ()
    description: str = ""


class MetricEntry(Strict):
    table: str | None = None
    sql: str | None = None
    time: str | None = None
    ratio: tuple[str, str] | None = None
    synonyms: Names = ()
    format: Format = "number"
    description: str = ""


class Document(Options):
    sources: dict[Name, Source] = {}
    exports: dict[Name, ExportFolder] = {}
    people: dict[Email, PersonEntry] = {}
    groups: tuple[Group, ...] = ()
    grants: tuple[GrantEntry, ...] = ()
    channels: dict[ChannelId, Channel] = {}
    joins: tuple[str, ...] = ()
    metrics: dict[Name, MetricEntry] = {}
    dimensions: dict[Name, DimensionEntry] = {}
    descriptions: dict[str, str] = {}


class Mistake(Refusal):
    """Something wrong at one place in a document."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


@contextlib.contextmanager
def at(*place: str | int) -> Iterator[None]:
    try:
        yield
    except Mistake:
        raise
    except Refusal as refusal:
        raise Mistake(place, str(refusal)) from None


def validated(data: object) -> Document:
    return _validated_as(Document, data)


def _validated_as(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = _CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise Mistake(first["loc"], f"{cause}.") from None


@dataclass(frozen=True)
class Passage:
    """YAML from a file or a message. `name` is what a refusal calls it."""

    name: str
    root: yaml.Node
    data: object

    @classmethod
    def parse(cls, name: str, text: str | bytes, *, aliases: bool = True) -> "Passage":
        """A few aliases can stand for billions of values, so they are for the operator alone."""
        try:
            if not aliases and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
                raise Refusal(f"{name} uses a YAML alias (*name). Write the value out.")
            loader = _Loader(text)
            root = loader.get_single_node()
            if not isinstance(root, yaml.MappingNode):
                step = "`sayso init` writes a file to start from" if aliases else "Write it as in the workspace file"
                raise Refusal(f"{name} holds no settings. {step}.")
            data = loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise Refusal(f"{name}, line {line}: {error.problem}.") from None
        except yaml.YAMLError:
            raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
        return cls(name, root, {key: value for key, value in data.items() if value is not None or key == "grants"})

    def read_as(self, model: type[Model]) -> Model:
        try:
            return _validated_as(model, self.data)
        except Mistake as mistake:
            raise self.locate(mistake) from None

    def locate(self, mistake: Mistake) -> Refusal:
        return _located(self.name, self.root, mistake)


@dataclass(frozen=True)
class WorkspaceFile:
    path: Path
    passage: Passage
    document: Document

    @classmethod
    def read(cls, path: Path) -> "WorkspaceFile":
        try:
            if path.stat().st_size > MOST_BYTES:
                raise Refusal(f"{path} is larger than {MOST_BYTES // 1_000_000} MB, the limit for a workspace file.")
            passage = Passage.parse(str(path), path.read_bytes())
        except OSError as error:
            raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
        return cls(path, passage, passage.read_as(Document))

    def locate(self, mistake: Mistake) -> Refusal:
        return self.passage.locate(mistake)


_CAUSES = {
    "extra_forbidden": "There is no such setting",
    "missing": "This is required",
    "tuple_type": "This should be a list",
    "dict_type": "This should be a mapping of names to values",
    "model_type": "This should be a mapping of names to values",
}


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """Reads only unmistakable numbers and booleans as such: NO is Norway, 007 is a code, and a date is text.

    libyaml parses, for its speed. Python composes, since deep nesting would overflow libyaml's stack.
    """

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def __init__(self, text: str | bytes) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": "null|~|",
    "bool": "true|false|True|False",
    "int": "0|-?[1-9][0-9]*",
    "float": r"-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9]",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None)


def _located(name: str, root: yaml.Node, mistake: Mistake) -> Refusal:
    node: yaml.Node | None = root
    line, trail = root.start_mark.line, ""
    for step in mistake.place:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line, trail = node.start_mark.line, f"{trail}[{step + 1}]"
        elif isinstance(node, yaml.MappingNode) and step != "[key]":
            trail = f"{trail}.{step}"
            key, node = next(((k, v) for k, v in node.value if k.value == str(step)), (None, None))
            line = key.start_mark.line if key else line
    return Refusal(f"{name}, line {line + 1}, at {trail.lstrip('.')}: {mistake}")
