"""Pausing a schedule that cannot go on, and telling someone who can put it right."""

from collections.abc import Collection

from sqlalchemy import Connection

from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.linking.account import Account
from core.linking.links import reachable
from core.rendering.reply import Button, Reply
from core.store.schema import schedules
from scheduler.schedule import Schedule, find_schedules, save_schedule

_MOST_TOLD = 10


def tell_people(tx: Connection, account_ids: Collection[str], reply: Reply) -> None:
    """If none of them can be reached in chat, the admins."""
    people = reachable(tx, ids=account_ids) or reachable(tx, roles=["admin"])
    for account_id, person in list(people.items())[:_MOST_TOLD]:
        own = reply.but(buttons=tuple(Button(**button.model_dump(exclude={"id"})) for button in reply.buttons))
        post(tx, Outgoing(reply=own, place=Place.direct(person), asker=person, account_id=account_id))


def tell(tx: Connection, schedule: Schedule, text: str, account_ids: Collection[str] = (), *buttons: Button) -> None:
    """Its owner, unless others are named."""
    reply = Reply(
        text=f"“{schedule.outline.title}” ({schedule.id}) {text}", buttons=buttons, footprint=schedule.footprint
    )
    tell_people(tx, account_ids or [schedule.owner_id], reply)


def button_for(schedule: Schedule, label: str, action: str) -> Button:
    return Button(label=label, action=action, arguments={"schedule": schedule.id})


def pause(tx: Connection, schedule: Schedule, why: str) -> None:
    if schedule.next_slot:
        save_schedule(tx, schedule.but(next_slot=None, paused_because=why))
        tell(tx, schedule, f"is paused: {why}", (), button_for(schedule, "Resume", "resume_schedule"))


def orphan(tx: Connection, schedule: Schedule, why: str) -> None:
    if not schedule.orphaned:
        save_schedule(tx, schedule.but(next_slot=None, paused_because=why, orphaned=True, publication=None))
        admins = reachable(tx, roles=["admin"])
        tell(
            tx,
            schedule,
            f"is paused: {why} A builder can take it over.",
            admins,
            button_for(schedule, "Take over", "take_over_schedule"),
        )


def orphan_all(tx: Connection, account: Account) -> list[str]:
    """For when a person leaves. Says what was paused."""
    owned = find_schedules(tx, schedules.c.owner_id == account.id, locking=True)
    for schedule in owned:
        orphan(tx, schedule, "its owner's account is disabled.")
    return [f"Paused the schedule {schedule.id}" for schedule in owned if not schedule.orphaned]
