"""Publishing a schedule for other agents to call, and withdrawing it."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator
from sqlalchemy import Connection

from core.actions.action import Action, Call, Command
from core.actions.plan import Decision, Effect, Plan
from core.errors import Forbidden, Refusal
from core.linking.account import EVERYONE, Role
from core.rendering.reply import Fact, Reply
from core.settings import Settings
from core.store.columns import new_id
from scheduler.rights import ID, OfSchedule, Rights
from scheduler.schedule import Publication, Schedule, find_schedule, save_schedule

PUBLISH = "publish_schedule"
PUBLISHER: Role = "builder"
A2A = "a2a"
"""The way in of other agents, and the first part of their paths."""


class ToPublish(OfSchedule):
    group: Annotated[str, AfterValidator(str.lower)] = EVERYONE


class PublishSchedule(Effect):
    name: ClassVar[str] = "publish schedule"

    schedule: Schedule
    """As its card showed it."""
    publication: Publication

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        self._swap(tx, self.schedule.publication, self.publication)
        return f"It is published at {address_of(self.schedule, decision.settings.public_url)}"

    def undo(self, tx: Connection, decision: Decision) -> str:
        earlier = self.schedule.publication
        self._swap(tx, self.publication, earlier)
        return f"It is published to {earlier.group} again." if earlier else "It is no longer published."

    def _swap(self, tx: Connection, old: Publication | None, new: Publication | None) -> None:
        current = find_schedule(tx, self.schedule.id, locking=True)
        if not current or current.orphaned or current.publication != old or not current.says_as(self.schedule):
            raise Refusal("That schedule has been changed since.")
        save_schedule(tx, current.but(publication=new))


class Publishing:
    def __init__(self, rights: Rights, settings: Settings) -> None:
        self._rights = rights
        self._settings = settings

    def actions(self) -> list[Action[Any]]:
        publish = Command("", rf"publish (?:schedule )?{ID}(?: to (?P<group>[\w-]+))?", "")
        unpublish = Command("", rf"unpublish (?:schedule )?{ID}", "")
        return [
            Action(PUBLISH, ToPublish, self.publish, PUBLISHER, "publish", publish, effects=(PublishSchedule,)),
            Action("unpublish_schedule", OfSchedule, self.unpublish, kind="change", command=unpublish),
        ]

    async def publish(self, call: Call, arguments: ToPublish) -> Plan:
        view, group = call.view, arguments.group
        schedule = await self._rights.one(call, arguments.schedule)
        if schedule.orphaned or schedule.owner_id != view.account.id:
            raise Forbidden(f"Only its owner can publish it. To become that, say “take over {schedule.id}”.")
        if not view.is_cleared(schedule.footprint):
            raise Forbidden("Your access no longer covers that schedule's data, so you cannot publish it.")
        if A2A not in view.options.policy.ways:
            raise Refusal(f"An admin has switched off using Sayso through {A2A}, so no agent could call it.")
        if group != EVERYONE and group not in view.workspace.rules.groups:
            raise Refusal(f"There is no group named {group}.")
        if schedule.publication and schedule.publication.group == group:
            raise Refusal(f"It is published to {group} already, at {address_of(schedule, self._settings.public_url)}")
        effect = PublishSchedule(schedule=schedule, publication=Publication(id=new_id("pub"), group=group))
        return Plan(effect, self._card(schedule, group), "publish")

    async def unpublish(self, call: Call, arguments: OfSchedule) -> Reply:
        def withdraw(tx: Connection, schedule: Schedule) -> None:
            if not schedule.publication:
                raise Refusal(f"{schedule.id} is not published.")
            save_schedule(tx, schedule.but(publication=None))

        await self._rights.change(call, arguments.schedule, withdraw)
        return Reply(text="It is no longer published. Its timetable is as it was.", exposure="anyone")

    def _card(self, schedule: Schedule, group: str) -> Reply:
        who = "Anyone with a Sayso token" if group == EVERYONE else f"Admins and members of {group} with a Sayso token,"
        facts = {
            "Who can find and call it": f"{who} whose access covers all the data that it names",
            "They see": "Its title, its queries, and this description",
            "Description": schedule.description,
            "Access used": "Each caller's own, never the owner's",
            "Calls": f"Read only. Nothing is sent to {schedule.destination.name}",
            "Paused": schedule.paused_because and "Calls are refused until it is resumed",
            "Address": address_of(schedule, self._settings.public_url),
        }
        return Reply(
            text=f"Publish “{schedule.outline.title}” to {group}, for other agents to call.",
            code=";\n\n".join(part.sql for part in schedule.outline.parts if part.sql),
            facts=tuple(Fact(label=label, value=value) for label, value in facts.items() if value),
            footprint=schedule.footprint,
        )


def address_of(schedule: Schedule, base_url: str) -> str:
    return f"{base_url}/{A2A}/{schedule.id}"
