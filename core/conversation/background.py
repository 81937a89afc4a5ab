"""What a new turn builds on: its author's own earlier turns, and what was really posted in the thread."""

from dataclasses import dataclass

from sqlalchemy import Connection

from core.access.policy import Footprint
from core.actions.action import Call
from core.agent.history import MOST_TURNS
from core.missions.memory import Preferences, preferences_of
from core.missions.missions import chosen_for
from core.missions.results import Result, load_result
from core.missions.turns import Overheard, Turn, latest_turns, overheard_before

_MOST_OVERHEARD = 5
_QUOTED_CHARACTERS = 3000


@dataclass(frozen=True)
class Background:
    earlier: list[Turn]
    """The mission's, newest first."""
    overheard: list[Overheard]
    """What others asked in the thread since the author last did, oldest first."""
    previous: Result | None
    """What a follow-up would be about."""
    chosen: frozenset[str]
    """The tables set with `use`."""
    preferences: Preferences

    @classmethod
    def load(cls, tx: Connection, call: Call, turn: Turn) -> "Background":
        earlier = latest_turns(tx, turn.mission_id, MOST_TURNS)
        overheard = [
            other if other.posted and call.view.is_cleared(other.footprint) else Overheard(other.question)
            for other in (overheard_before(tx, turn, _MOST_OVERHEARD) if turn.thread else [])
        ]
        own = next((earlier_turn for earlier_turn in earlier if earlier_turn.status != "failed"), None)
        latest = own or (overheard[-1] if overheard else None)
        result_id = call.result_id or (latest.result_id if latest else None)
        previous = load_result(tx, result_id, with_rows=False) if result_id else None
        previous = previous if previous and call.view.is_cleared(previous.footprint) else None
        chosen = frozenset(chosen_for(tx, turn.mission_id))
        return cls(earlier, overheard, previous, chosen, preferences_of(tx, call.view.account.id))

    @property
    def footprint(self) -> Footprint:
        return frozenset().union(*(other.footprint for other in self.overheard))

    def for_model(self, quoted: str) -> str:
        lines = [f"A message that the person is asking about: {quoted}"] if quoted else []
        for other in self.overheard:
            lines.append(f"A colleague asked in this thread: {other.question}")
            lines += [f"Sayso answered there: {other.posted}"] if other.posted else []
        return "\n".join(line[:_QUOTED_CHARACTERS] for line in lines)
