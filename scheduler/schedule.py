"""A schedule: what to run, when, as whom, and where it goes."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, select

from core.access.policy import Footprint
from core.features.briefs.outline import Outline
from core.semantic.definitions import Definitions
from core.semantic.query import MetricQuery
from core.store.database import upsert
from core.store.schema import schedules
from scheduler.slots import Timing


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Destination(_Stored):
    kind: Literal["channel", "person", "group", "email", "webhook"]
    target: str
    """A channel as "slack:C0123", an account's id, a group, an address, or a webhook's name."""
    name: str

    @property
    def runs_as_reader(self) -> bool:
        return self.kind in ("person", "group")


class Condition(_Stored):
    """Without a query, it holds when an analysis in the brief finds something."""

    words: str
    query: MetricQuery | None = None
    above: bool = True
    threshold: str = "0"


class Publication(_Stored):
    id: str
    """New at each publishing, so that it is also the version on the agent card."""
    group: str


class Schedule(_Stored):
    id: str
    owner_id: str
    timing: Timing
    destination: Destination
    outline: Outline
    definitions: Definitions
    """Those it was approved with. It keeps to them until its owner accepts new ones."""
    prompt: str | None = None
    """Set if the model is to investigate afresh each time, in place of the outline's queries."""
    context: Footprint = frozenset()
    """What the model had seen, if it wrote the title or prompt, and the tables named in its prompt or condition."""
    condition: Condition | None = None
    may_change: bool = False
    publication: Publication | None = None
    """Set while other agents may call it."""
    next_slot: datetime | None = None
    """None while it is paused."""
    paused_because: str = ""
    orphaned: bool = False
    """Paused because its owner is gone, so that any builder who is cleared for it may take it over."""
    offered_to: str | None = None
    told_of_definitions: bool = False

    @property
    def terms(self) -> "Schedule":
        """What was approved, without how it has fared since."""
        return self.but(next_slot=None, paused_because="", orphaned=False, offered_to=None, told_of_definitions=False)

    @property
    def footprint(self) -> Footprint:
        """Of its own words, apart from any result."""
        return self.outline.footprint | self.context

    @property
    def description(self) -> str:
        """What a run gives, without who owns it, when it runs or where it goes."""
        parts = "; ".join(dict.fromkeys(part.title or "A query" for part in self.outline.parts))
        what = f"A model investigates: {self.prompt}" if self.prompt else f"A brief of: {parts}"
        only_if = f" It reports only if {self.condition.words.rstrip('.')}." if self.condition else ""
        return f"{what.rstrip('.')}.{only_if}"

    def says_as(self, other: "Schedule") -> bool:
        """Whether a caller would get the same from both, on the same person's word. An investigation pins nothing."""
        same = ["owner_id", "outline", "prompt", "context", "condition", *["definitions"] * (not self.prompt)]
        return self.timing.zone == other.timing.zone and all(getattr(self, f) == getattr(other, f) for f in same)

    def but(self, **changes: object) -> "Schedule":
        return self.model_copy(update=changes)


def save_schedule(tx: Connection, schedule: Schedule) -> None:
    about = schedule.model_dump_json(exclude={"next_slot"})
    upsert(tx, schedules, id=schedule.id, owner_id=schedule.owner_id, next_slot=schedule.next_slot, about=about)


def find_schedules(tx: Connection, *conditions: ColumnElement[bool], locking: bool = False) -> list[Schedule]:
    found = select(schedules).where(*conditions).order_by(schedules.c.id)
    rows = tx.execute(found.with_for_update() if locking else found)
    return [Schedule.model_validate_json(row.about).but(next_slot=row.next_slot) for row in rows]


def find_schedule(tx: Connection, schedule_id: str, *, locking: bool = False) -> Schedule | None:
    return next(iter(find_schedules(tx, schedules.c.id == schedule_id.lower(), locking=locking)), None)


def schedule_titles(tx: Connection) -> dict[str, str]:
    return {each.id: f"{each.outline.title} ({each.id})" for each in find_schedules(tx)}
