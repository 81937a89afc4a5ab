"""The parts of dbt's JSON files that Sayso uses."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from core.errors import Refusal

MOST_BYTES = 200_000_000


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: object) -> object:
        return {name: value for name, value in data.items() if value is not None} if isinstance(data, dict) else data


class Artifact(Part):
    file: ClassVar[str]
    made_by: ClassVar[str] = "dbt parse"


A = TypeVar("A", bound=Artifact)


class Constraint(Part):
    type: str
    columns: tuple[str, ...] = ()
    to: str = ""
    to_columns: tuple[str, ...] = ()


class NodeColumn(Part):
    name: str
    description: str = ""
    constraints: tuple[Constraint, ...] = ()


class Check(Part):
    name: str = ""
    arguments: dict[str, Any] = Field({}, validation_alias=AliasChoices("kwargs"))


class Parents(Part):
    nodes: tuple[str, ...] = ()


class NodeConfig(Part):
    materialized: str = ""
    where: str = ""


class Node(Part):
    name: str
    resource_type: str
    package_name: str = ""
    schema_name: str = Field("", alias="schema")
    alias: str = ""
    identifier: str = ""
    source_name: str = ""
    relation_name: str = ""
    description: str = ""
    columns: dict[str, NodeColumn] = {}
    constraints: tuple[Constraint, ...] = ()
    config: NodeConfig = Field(default_factory=NodeConfig)
    depends_on: Parents = Field(default_factory=Parents)
    test_metadata: Check | None = None
    attached_node: str = ""
    column_name: str = ""

    @property
    def relation(self) -> tuple[str, str]:
        return self.schema_name.lower(), (self.alias or self.identifier or self.name).lower()

    @property
    def is_a_table(self) -> bool:
        return self.resource_type in ("model", "seed", "snapshot", "source") and self.config.materialized != "ephemeral"


class Metadata(Part):
    project_name: str = ""
    adapter_type: str = ""
    generated_at: str = ""


class Manifest(Artifact):
    file = "manifest.json"

    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node] = {}

    @property
    def tables(self) -> dict[str, Node]:
        return {id_: node for id_, node in (self.sources | self.nodes).items() if node.is_a_table}


class RunResult(Part):
    unique_id: str
    status: str
    execution_time: float = 0
    failures: int = 0


class RunResults(Artifact):
    file = "run_results.json"
    made_by = "dbt build"

    metadata: Metadata
    results: tuple[RunResult, ...]


def read_artifact(kind: type[A], folder: Path, within: Callable[[Path], Path] = Path.resolve) -> A:
    """`within` refuses a path that may not be read. It is asked of the file itself, which could be a link."""
    path = within(folder / kind.file)
    try:
        if not path.is_file():
            raise Refusal(f"There is no {kind.file} in that folder. Name dbt's target folder, after `{kind.made_by}`.")
        if path.stat().st_size > MOST_BYTES:
            raise Refusal(f"{kind.file} is larger than {MOST_BYTES // 1_000_000} MB, the limit for a file of dbt's.")
        return kind.model_validate_json(path.read_bytes())
    except OSError as error:
        raise Refusal(f"{kind.file} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        fault = "is not whole JSON" if first["type"] == "json_invalid" else "is not as dbt writes it"
        raise Refusal(f"{kind.file} {fault}. Run `{kind.made_by}` again, with dbt 1.6 or later.") from None
