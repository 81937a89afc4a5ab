"""Delivers briefs outside chat. The allow-lists and the audience rule are checked again at each attempt."""

from functools import partial

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from core.access.policy import Footprint
from core.delivery.audience import Audience
from core.delivery.audiences import sights_of_group
from core.delivery.platform import Undeliverable
from core.delivery.receipts import Receipt, issue_receipt
from core.errors import Refusal
from core.events import Delivered, emit
from core.linking.accounts import find_account
from core.settings import Settings
from core.store.database import Database
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.workspace.view import Snapshot, Views
from scheduler.mail import send_mail
from scheduler.schedule import Destination
from scheduler.webhooks import send_webhook

PARCELS = "parcel"


class Parcel(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")

    run_id: str
    account_id: str
    to: Destination
    content: bytes
    footprint: Footprint


class Outside:
    def __init__(self, db: Database, views: Views, settings: Settings) -> None:
        self._db = db
        self._views = views
        self._settings = settings

    async def deliver(self, job: Job) -> Commit:
        parcel = Parcel.model_validate_json(job.payload)
        try:
            snapshot = await self._db.read(self._check, parcel)
            if parcel.to.kind == "email":
                await send_mail(self._settings, parcel.to.target, parcel.content)
            else:
                await send_webhook(
                    snapshot.workspace.rules.options.webhooks[parcel.to.target], parcel.run_id, parcel.content
                )
        except (Refusal, Undeliverable) as error:
            emit(Delivered(parcel.to.kind, accepted=False))
            return partial(issue_receipt, receipt=Receipt(parcel.run_id, str(error)))
        emit(Delivered(parcel.to.kind, accepted=True))
        return partial(issue_receipt, receipt=Receipt(parcel.run_id))

    def _check(self, tx: Connection, parcel: Parcel) -> Snapshot:
        snapshot = self._views.snapshot(tx)
        self._views.of(tx, parcel.account_id).require_clearance(parcel.footprint)
        if not audience_outside(tx, snapshot, parcel.to).is_cleared(parcel.footprint):
            raise Refusal(f"{parcel.to.name} is not cleared for this data.")
        return snapshot


def audience_outside(tx: Connection, snapshot: Snapshot, to: Destination) -> Audience:
    """Refuses a destination that no admin has listed."""
    options = snapshot.workspace.rules.options
    if to.kind == "webhook":
        if not (webhook := options.webhooks.get(to.target)):
            raise Refusal(f"There is no webhook named {to.target}. An admin lists them under `webhooks`.")
        return Audience(to.name, tuple(sights_of_group(tx, snapshot, webhook.audience)))
    if to.target.rpartition("@")[2] not in options.mail_domains:
        raise Refusal(f"Mail to {to.target} is not allowed. An admin lists the domains under `mail_domains`.")
    if not (account := find_account(tx, to.target)) or not account.active:
        raise Refusal(f"{to.target} has no active account, so I cannot tell what it may see.")
    return Audience(to.name, tuple(snapshot.sights_of([account])))
