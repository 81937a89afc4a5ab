"""The workspace as it is stored: every name already bound to an id."""

import zoneinfo
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from core.access.grants import Grant
from core.data.origins.secrets import without_secrets
from core.data.table import Table
from core.semantic.definitions import Definitions

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Way = Literal["slack", "teams", "cli", "api", "mcp", "a2a", "channels"]
DialKind = Literal["create", "change", "publish"]


def _known_zone(name: str) -> str:
    try:
        return zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name} is not a time zone. Use a name such as Europe/Berlin") from None


class Strict(BaseModel):
    # Most commands never read a workspace file, so validators are built on first use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)


class AgentLimits(Strict):
    max_steps: int = Field(12, ge=1, le=100)
    max_retries: int = Field(2, ge=0, le=10)
    max_output_tokens: int = Field(4096, ge=16)
    max_result_characters: int = Field(25_000, ge=500)
    model_seconds: float = Field(60, gt=0, le=600)


class Price(Strict):
    """In US dollars for a million tokens."""

    input: float = Field(ge=0, le=100_000)
    output: float = Field(ge=0, le=100_000)
    cache_read: float | None = Field(None, ge=0, le=100_000)
    cache_write: float | None = Field(None, ge=0, le=100_000)


class DailyBudget(Strict):
    dollars: float | None = Field(None, ge=0, le=1e9)
    tokens: int | None = Field(None, ge=0)


class Budgets(Strict):
    person: DailyBudget = Field(default_factory=DailyBudget)
    overall: DailyBudget = Field(default_factory=DailyBudget)


class QueryOptions(Strict):
    seconds: float = Field(60, gt=0, le=3600)
    rows: int = Field(100_000, ge=1, le=1_000_000)


class UploadOptions(Strict):
    megabytes: float = Field(100, gt=0, le=10_000)

    @property
    def most_bytes(self) -> int:
        return round(self.megabytes * 1_000_000)


class AgentPolicy(Strict):
    who: tuple[Annotated[str, AfterValidator(str.lower)], ...] = ("everyone",)
    """The groups that may use Sayso. Admins always may."""
    ways: tuple[Way, ...] = get_args(Way)
    go_ahead: tuple[DialKind, ...] = get_args(DialKind)
    """The kinds of action that people may let go ahead without being asked."""
    tools_off: tuple[str, ...] = ()
    share: bool = True
    own_keys: bool = True
    keep_missions_days: int | None = Field(None, ge=1, le=36_500)


class Webhook(Strict):
    url: str = Field(pattern=r"^https://|^http://(localhost|127\.0\.0\.1|\[::1\])[:/]")
    secret: str = Field(pattern=r"^[A-Z][A-Z0-9_]*$")
    """The name of the environment variable that holds it."""
    audience: Annotated[str, AfterValidator(str.lower)] = "everyone"


Url = Annotated[str, AfterValidator(without_secrets)]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Allowed(Strict):
    """What an admin has opened to builders and to `use`."""

    folders: Texts = ()
    hosts: Annotated[Texts, AfterValidator(lambda hosts: tuple(map(str.lower, hosts)))] = ()
    connections: dict[Annotated[str, AfterValidator(str.lower)], Url] = {}


class Options(Strict):
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    week_starts: Annotated[Weekday, BeforeValidator(lambda day: str(day).lower())] = "monday"
    currency: str | None = Field(None, pattern="^[A-Z]{3}$")
    agent: AgentLimits = Field(default_factory=AgentLimits)
    budgets: Budgets = Field(default_factory=Budgets)
    prices: dict[str, Price] = {}
    queries: QueryOptions = Field(default_factory=QueryOptions)
    uploads: UploadOptions = Field(default_factory=UploadOptions)
    policy: AgentPolicy = Field(default_factory=AgentPolicy)
    mail_domains: tuple[Annotated[str, AfterValidator(str.lower)], ...] = ()
    webhooks: dict[Annotated[str, AfterValidator(str.lower)], Webhook] = {}
    allowed: Allowed = Field(default_factory=Allowed)
    dbt: dict[Annotated[str, AfterValidator(str.lower)], str] = {}
    """The target folder of the dbt project that builds a source, by the name of the source."""


class Increment(Strict):
    column: str
    """A key or a time that only grows."""
    key: Texts = ()
    """The columns that tell rows apart, if rows are changed as well as added."""


class Source(Strict):
    path: str | None = Field(None, min_length=1)
    url: Url | None = None
    include: Texts = ()
    live: bool = False
    refresh: str | None = None
    """A timetable in words, or `never`. Left out, it is whenever a file changes, or else every hour."""
    incremental: dict[str, Increment] = {}
    """By table."""
    reload: str = "every day at 3"
    """When incremental tables are read whole, which is what notices deleted rows."""
    confined: bool = False
    """Added in chat, and so held to `allowed` each time it is read."""
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("A source has either a `path` or a `url`")
        if self.path and "://" in self.path:
            raise ValueError("That is a URL, so give it as `url`")
        if self.live and (self.path or self.incremental):
            raise ValueError("A live source has a `url`, and is not copied, so it takes no `path` or `incremental`")
        return self


class Trouble(Strict):
    """Why a source keeps its last good version."""

    since: datetime
    cause: str
    """For admins alone, as it may quote the data."""
    tables: tuple[str, ...] = ()
    """The ids of those affected, if not all are."""


class ExportFolder(Strict):
    path: str = Field(min_length=1)


class Channel(Strict):
    audience: str


class Rules(Strict):
    options: Options = Field(default_factory=Options)
    sources: dict[str, Source] = {}
    troubles: dict[str, Trouble] = {}
    """By source."""
    exports: dict[str, ExportFolder] = {}
    groups: tuple[str, ...] = ()
    """Every group, so that one may be left without members."""
    grants: tuple[Grant, ...] = ()
    channels: dict[str, Channel] = {}
    definitions: Definitions = Definitions()
    descriptions: dict[str, dict[str, str]] = {}
    """By table id, then by column. The table's own is under the empty name."""
    dropped: dict[str, str] = {}
    """The owner of each made table that is gone, by its id. They stay cleared for what they had read in it."""


@dataclass(frozen=True)
class Workspace:
    revision: int
    rules: Rules
    tables: Mapping[str, Table]

    def tables_of(self, source: str) -> dict[str, Table]:
        return {id_: table for id_, table in self.tables.items() if table.source == source}

    def failing_since(self, table_id: str) -> datetime | None:
        table = self.tables.get(table_id)
        trouble = self.rules.troubles.get(table.source) if table else None
        return trouble.since if trouble and table_id in (trouble.tables or [table_id]) else None
