"""A turn while the agent works on it, and how it can end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from core.access.policy import Footprint
from core.actions.action import Outcome
from core.delivery.audience import Audience
from core.events import TurnKind
from core.missions.results import Result
from core.missions.turns import ModelMessage, Status, Turn
from core.rendering.reply import File, Reply


@dataclass
class Work:
    """A turn in progress. It outlives a failure or a Stop, so that what was spent is still recorded."""

    turn: Turn
    results: list[Result] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    cards: list[Reply] = field(default_factory=list)
    """Of what waits for approval, or went ahead by itself. The person sees each, whatever the model says."""

    resumed: bool = False
    """Whether an earlier attempt at this turn was cut off."""
    kind: TurnKind = "command"
    remarks: list[str] = field(default_factory=list)
    repaired: bool = False
    """Whether the model has had its one chance to mend unsupported figures."""

    def add(self, *messages: ModelMessage) -> None:
        self.turn = replace(self.turn, transcript=(*self.turn.transcript, *messages))

    def saw(self, *footprints: Footprint) -> None:
        self.turn = replace(self.turn, footprint=self.turn.footprint.union(*footprints))


@dataclass(frozen=True)
class Setting:
    earlier: Sequence[Turn]
    hearsay: str
    """What others said, that the question may be about."""
    footprint: Footprint
    """Of the hearsay."""
    audience: Audience | None


@dataclass(frozen=True)
class Conclusion:
    shown: Outcome | None
    prose: str = ""
    follow_ups: tuple[str, ...] = ()
    status: Status = "answered"
    cut: bool = False
    """Whether sentences were left out of the prose, so that Sayso's own summary should lead."""
