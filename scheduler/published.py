"""What others can do with a published schedule: find it, read about it, and run it with their own access."""

from dataclasses import replace
from typing import Any

from pydantic import Field, InstanceOf
from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call, Command
from core.actions.gate import check_action, check_way_in
from core.actions.origin import SCHEDULED, Origin
from core.actions.recipes import Recipe
from core.clock import Clock
from core.conversation.answer import keep
from core.errors import NotFound, Refusal
from core.features.briefs.composer import Brief
from core.linking.account import EVERYONE
from core.missions.missions import start_mission
from core.missions.turns import Turn, end_turn, start_turn
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.store.database import Database
from core.workspace.sight import spoken_form
from core.workspace.view import View, Views
from scheduler.pinning import view_at
from scheduler.preparation import NOTHING_TO_REPORT, Preparation, answered
from scheduler.publishing import PUBLISH, PUBLISHER
from scheduler.rights import OfSchedule
from scheduler.schedule import Destination, Schedule, find_schedule, find_schedules

RUN = "run"

_LISTED = 40


class Summons(OfSchedule):
    text: str = ""


class Listed(Reply):
    schedules: tuple[InstanceOf[Schedule], ...] = Field(exclude=True)


class Called(Reply):
    mission_id: str
    """The caller's own."""
    brief: InstanceOf[Brief] | None = Field(exclude=True)
    """None for an alert whose condition does not hold."""


def is_open_to(view: View, schedule: Schedule) -> bool:
    """Its title and description can name the metrics of any part or of its condition, so the caller needs them all."""
    account, publication, condition = view.account, schedule.publication, schedule.condition
    if not publication or not (account.role == "admin" or publication.group in (EVERYONE, *account.groups)):
        return False
    watched = [Recipe("", condition.query)] if condition and condition.query else []
    pinned = view_at(view, schedule, view.calendar.now)
    return view.is_cleared(schedule.footprint) and all(
        p.is_open_to(pinned) for p in (*schedule.outline.parts, *watched)
    )


def asks_to_run(text: str, title: str) -> bool:
    return spoken_form(text) in map(spoken_form, ("", RUN, title, f"{RUN} {title}"))


class Published:
    def __init__(self, db: Database, views: Views, preparation: Preparation, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._preparation = preparation
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        return [
            Action("list_published", Arguments, self.list_all, command=Command("", "published(?: missions)?", "")),
            Action("show_published", OfSchedule, self.show),
            Action("call_published", Summons, self.call),
        ]

    async def list_all(self, call: Call, _arguments: Arguments) -> Listed:
        def offered(tx: Connection) -> list[Schedule]:
            return [each for each in find_schedules(tx) if self._is_offered(tx, call.view, each)]

        return _listed(await self._db.read(offered))

    async def show(self, call: Call, arguments: OfSchedule) -> Listed:
        return _listed([await self._db.read(self._find, call.view, arguments.schedule)])

    async def call(self, call: Call, summons: Summons) -> Called:
        schedule, turn = await self._db.write(self._begin, call.view, summons)
        view = view_at(call.view, schedule, call.view.calendar.now)
        # Its words are the owner's, so they can only read, whatever its own runs may do.
        as_caller = Call(view, call.origin, turn.mission_id, turn.id, reads_only=True)
        to_caller = schedule.but(
            destination=Destination(kind="person", target=view.account.id, name=view.account.email)
        )
        try:
            brief = await self._preparation.brief(as_caller, turn, to_caller, (), None)
        except BaseException:
            await self._db.write(end_turn, replace(turn, status="failed"), self._clock())
            raise
        await self._db.write(keep, answered(turn, view, brief), self._clock())
        reply = brief.reply if brief else NOTHING_TO_REPORT
        return Called(**dict(reply.but(exposure="asker")), mission_id=turn.mission_id, brief=brief)

    def _begin(self, tx: Connection, view: View, summons: Summons) -> tuple[Schedule, Turn]:
        schedule = self._find(tx, view, summons.schedule)
        title, now = schedule.outline.title, self._clock()
        if not schedule.next_slot:
            raise Refusal(f"“{title}” is paused, so it cannot be called. Its owner can resume it.")
        if not asks_to_run(summons.text, title):
            raise Refusal(
                f"“{title}” takes no questions or parameters, so nothing was run. Send “{RUN}” to get it as it is, or "
                "put your question to Sayso in chat, through its API or through MCP."
            )
        return schedule, start_turn(tx, start_mission(tx, view.account.id, now), title, now)

    def _find(self, tx: Connection, view: View, schedule_id: str) -> Schedule:
        schedule = find_schedule(tx, schedule_id)
        if not schedule or not self._is_offered(tx, view, schedule):
            raise NotFound("No mission is published to you under that id.")
        return schedule

    def _is_offered(self, tx: Connection, view: View, schedule: Schedule) -> bool:
        """It stands only for as long as its owner could publish it."""
        if not is_open_to(view, schedule):
            return False
        try:
            owner = self._views.of(tx, schedule.owner_id)
            check_way_in(owner.account, owner.options.policy, Origin(SCHEDULED))
            check_action(owner.account, owner.options.policy, PUBLISH, PUBLISHER)
        except Refusal:
            return False
        return True


def _listed(schedules: list[Schedule]) -> Listed:
    shown = schedules[:_LISTED]
    return Listed(
        text=f"{counted(len(schedules), 'published mission')}:" if schedules else "No mission is published to you.",
        facts=tuple(Fact(label=each.outline.title, value=f"{each.description} · {each.id}") for each in shown),
        footprint=frozenset().union(*(each.footprint for each in schedules)),
        schedules=tuple(schedules),
    )
