"""Puts a finished brief on its way to a schedule's destination."""

from sqlalchemy import Connection

from core.actions.action import Call
from core.actions.gate import check_action, check_way_in
from core.actions.origin import SCHEDULED, Origin
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.errors import Refusal
from core.features.briefs.composer import Brief
from core.linking.account import Role
from core.linking.links import reachable
from core.missions.missions import put_on_thread
from core.settings import Settings
from core.store.jobs import enqueue
from core.workspace.view import View
from scheduler.history import Run
from scheduler.mail import require_mail, write_mail
from scheduler.outside import PARCELS, Parcel
from scheduler.schedule import Schedule
from scheduler.webhooks import write_webhook


def least_role(view: View, schedule: Schedule) -> Role:
    """Anyone may schedule to themselves."""
    return "viewer" if schedule.destination.target in (view.account.id, view.account.email) else "builder"


def check_owner(view: View, schedule: Schedule) -> None:
    check_way_in(view.account, view.options.policy, Origin(SCHEDULED))
    check_action(view.account, view.options.policy, "schedule", least_role(view, schedule))


def dispatch(tx: Connection, settings: Settings, schedule: Schedule, run: Run, call: Call, brief: Brief) -> None:
    to, account = schedule.destination, call.view.account
    if to.kind in ("email", "webhook"):
        if to.kind == "email":
            content = write_mail(brief, require_mail(settings)[1], to.target, run.id, run.slot)
        else:
            content = write_webhook(brief, schedule.id, run.slot, run.late)
        parcel = Parcel(run_id=run.id, account_id=account.id, to=to, content=content, footprint=brief.reply.footprint)
        return enqueue(tx, PARCELS, f"parcel {run.id}", parcel.model_dump_json())
    if to.kind == "group" and to.target not in account.groups:
        raise Refusal("the group has no members")
    if not (person := reachable(tx, ids=[account.id]).get(account.id)):
        raise Refusal(f"{account.email} is not linked in any chat")
    place = Place.named(to.target) if to.kind == "channel" else Place.direct(person)
    if place.person and call.mission_id:  # so that a reply under it is about it
        put_on_thread(tx, account.id, place.conversation, call.mission_id)
    addressed = Outgoing(
        reply=brief.reply, place=place, asker=person, account_id=account.id, awaited=False, receipt=run.id
    )
    return post(tx, addressed.but(mission_id=call.mission_id, turn_id=call.turn_id))
