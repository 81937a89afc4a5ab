"""An action, defined once. A tool, a chat command, a button and a CLI command are all views of it."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

from core.access.policy import Footprint
from core.actions.origin import Origin
from core.actions.plan import Effect, Plan, Waiting
from core.linking.account import Role
from core.linking.tokens import Rights
from core.missions.memory import Preferences
from core.missions.results import Result
from core.rendering.reply import Reply
from core.store.dispatcher import Commit
from core.workspace.view import View

Kind = Literal["read", "create", "change", "publish"]
Stage = Literal["Analysing", "Querying", "Drawing"]

Outcome = Result | Reply | Waiting

ANY_CASE = BeforeValidator(lambda word: str(word).lower())
"""For an argument that is one of a few words."""


class Arguments(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)


A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Request:
    action: str
    arguments: dict[str, Any]
    context: Footprint = frozenset()
    """What a model had been shown, if one wrote these arguments on an earlier day."""


class Prompt(Reply):
    """What a command returns to have its text answered as a question. It is never read as a command."""

    reads_only: bool = False
    """Set for someone else's words."""
    otherwise: str = ""
    """What to say if it takes a model and there is none."""


@dataclass(frozen=True)
class Call:
    """Who is running an action, and in what setting."""

    view: View
    origin: Origin
    mission_id: str | None = None
    turn_id: str | None = None
    result_id: str | None = None
    """The result that "it" means."""
    by_agent: bool = False
    reads_only: bool = False
    """Set while answering someone else's words, which may not act for the person."""
    final: bool = False
    """Whether the model has said that this call is its last."""
    context: Footprint = frozenset()
    """All that the model has been shown so far."""
    report: Callable[[Stage], None] = lambda _stage: None
    show_plan: Callable[[Reply], None] = lambda _plan: None
    chosen: frozenset[str] = frozenset()
    """The ids of the tables that the person has chosen."""
    own_words: str = ""
    """The message being answered, if the person typed it themselves. Only this can state a preference."""
    preferences: Preferences = field(default_factory=Preferences)
    remark: Callable[[str], None] = lambda _line: None
    """Adds a line to the turn's reply, however the turn ends."""
    store: Callable[[Commit], None] = lambda _commit: None
    """Set by the runner. What is given to it is stored together with the action's audit row, if the action succeeds."""
    withheld: frozenset[str] = frozenset()
    """The ids of verified answers that the model must not see, as it is being tested on them."""


@dataclass(frozen=True)
class Command:
    usage: str
    """Empty for one that `help` leaves out."""
    pattern: str
    """Must match a whole message, in any letter case. Its named groups are the arguments."""
    summary: str
    fixed: Mapping[str, object] = field(default_factory=dict)
    is_loose: bool = False
    """Whether ordinary questions fit it too, as "pipeline value" does. From someone who may not run it, it is one."""

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Tool:
    description: str
    ends_turn: Literal["never", "if final", "always"] = "never"
    cues: str = ""
    """A pattern for words in a message that call for it. With none, it is always on show."""
    starters: tuple[str, ...] = ()
    """A message that starts with one of these words puts it first."""


@dataclass(frozen=True)
class Action(Generic[A]):
    name: str
    arguments: type[A]
    handler: Callable[[Call, A], Awaitable[Result | Reply | Plan | Request]]
    """A Plan is held for approval, or goes ahead. A Request hands the call on to another action."""
    role: Role = "viewer"
    kind: Kind = "read"
    command: Command | None = None
    tool: Tool | None = None
    effects: tuple[type[Effect], ...] = ()
    """Those that its plans can hold."""
    is_say_so: bool = False
    """Whether running it is itself the person's consent, which a token may give only with the right to approve."""

    @property
    def rights(self) -> Rights:
        """The least that a token needs."""
        return "approve" if self.is_say_so else "read" if self.kind == "read" else "write"


class Feature(Protocol):
    def actions(self) -> list[Action[Any]]: ...
