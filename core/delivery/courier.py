"""Sends what is in the outbox, to those who may read it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from core.clock import Clock
from core.delivery.audience import Audience
from core.delivery.audiences import Audiences
from core.delivery.buttons import open_buttons
from core.delivery.cards import note_copy
from core.delivery.held import hold
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.delivery.platform import Envelope, Platform, Undeliverable
from core.delivery.receipts import Receipt, issue_receipt
from core.events import Delivered, emit
from core.linking.links import linked_account
from core.logs import tag
from core.missions.missions import put_on_thread, still_there
from core.missions.turns import note_posted
from core.rendering.formats import one_line
from core.rendering.plain import plain_text
from core.rendering.reply import Button, Reply
from core.store import audit
from core.store.columns import dumps
from core.store.database import Database
from core.store.dispatcher import Commit, TryLater
from core.store.jobs import Job
from core.workers import Workers
from core.workspace.view import View, Views

log = logging.getLogger(__name__)

SENT_DIRECTLY = Reply(text="I sent this to you directly.", exposure="anyone")
NO_WAY_TO_YOU = Reply(text="I could not message you directly. Open a chat with me and ask there.", exposure="anyone")
WITHDRAWN = Reply(text="Your access changed while I was working, so I did not send that answer. Ask again.")

_FILE_GIVES_WAY_SECONDS = 1.0
_FILE_GOES_DIRECT = "I am sending the file to you directly"


class Courier:
    def __init__(
        self,
        db: Database,
        views: Views,
        audiences: Audiences,
        platforms: Mapping[str, Platform],
        workers: Workers,
        clock: Clock,
    ) -> None:
        self._db = db
        self._views = views
        self._audiences = audiences
        self._platforms = platforms
        self._workers = workers
        self._clock = clock

    async def deliver(self, job: Job) -> Commit | None:
        outgoing = Outgoing.model_validate_json(job.payload)
        tag(turn=outgoing.turn_id, account=outgoing.account_id)
        reply, place = outgoing.reply, outgoing.place
        if not reply.text and reply.files[0].optional:  # in a rush, answers go before files that nobody asked for
            await self._workers.lull(_FILE_GIVES_WAY_SECONDS)
        if reply.exposure == "anyone" or (place.person and not reply.footprint):
            return await self._send(job, outgoing)
        view = await self._db.read(self._view_of_asker, outgoing)
        if reply.footprint and not (view and view.is_cleared(reply.footprint)):
            outgoing = outgoing.but(
                reply=Reply(text=reply.card.brief) if reply.card and reply.card.stage else WITHDRAWN
            )
        if place.person:
            return await self._send(job, outgoing)
        if outgoing.reply.exposure == "asker" or not view:
            return partial(self._divert, outgoing=outgoing)
        audience = await self._audiences.of(place)
        if readable := audience.version_of(reply, view.sight):
            return await self._send(job, outgoing.but(reply=readable))
        return partial(self._divert, outgoing=outgoing, audience=audience, shareable=view.options.policy.share)

    async def _send(self, job: Job, outgoing: Outgoing) -> Commit | None:
        platform, reply = self._platforms.get(outgoing.place.platform), outgoing.reply
        if platform is None:
            raise TryLater(f"{outgoing.place.platform} is not set up in this process")
        since = job.created_at if job.attempts > 1 else None
        envelope = Envelope(outgoing.place, job.key, outgoing.replacing, since, in_doubt=job.tries > 1)
        files_here = platform.takes_files(outgoing.place)
        if not files_here:
            wanted = tuple(file for file in reply.files if not file.optional)
            reply = reply.but(files=wanted, footer=(*reply.footer, _FILE_GOES_DIRECT) if wanted else reply.footer)
        try:
            if not reply.text:
                await platform.send_file(envelope, reply.files[0])
                emit(Delivered(outgoing.place.platform, accepted=True))
                return None
            message_id = await platform.send(envelope, reply)
        except Undeliverable as error:
            log.warning("A reply could not be delivered: %s", error)
            emit(Delivered(outgoing.place.platform, accepted=False))
            return partial(_after_failing, outgoing=outgoing, reason=str(error), now=self._clock())
        emit(Delivered(outgoing.place.platform, accepted=True))
        return partial(
            self._after_sending, outgoing=outgoing.but(reply=reply), message_id=message_id, files_here=files_here
        )

    def _after_sending(self, tx: Connection, outgoing: Outgoing, message_id: str, files_here: bool) -> None:
        reply, detour = outgoing.reply, outgoing.detour
        if reply.card:
            note_copy(tx, outgoing, message_id)
        if outgoing.receipt:
            issue_receipt(
                tx, Receipt(outgoing.receipt, "their access no longer covers it" if reply == WITHDRAWN else None)
            )
        under = replace(outgoing.place, thread=outgoing.place.thread or message_id)
        following = outgoing.but(replacing=None, detour=None, receipt=None, awaited=False, question="")
        for detail in reply.details:
            post(tx, following.but(reply=detail, place=under, turn_id=None))
        for file in reply.files:
            alone = Reply(text="", files=(file,), footprint=reply.footprint, exposure=reply.exposure)
            follows = following.but(reply=alone, place=under if reply.details else outgoing.place)
            post(tx, follows if files_here else follows.rerouted())
        if detour and detour.announced:
            post(
                tx, Outgoing(reply=SENT_DIRECTLY, place=detour.place, asker=outgoing.asker, replacing=detour.replacing)
            )
        if not outgoing.place.person and reply.exposure != "anyone":
            open_buttons(tx, reply)
            if outgoing.turn_id:
                note_posted(tx, outgoing.turn_id, plain_text(reply), under.conversation)
            where = f"{outgoing.place.platform}:{outgoing.place.id}"
            entry = audit.Entry(self._clock(), str(outgoing.asker), where, "post", account_id=outgoing.account_id)
            audit.record(tx, replace(entry, turn_id=outgoing.turn_id, footprint=dumps(reply.footprint)))

    def _divert(
        self, tx: Connection, outgoing: Outgoing, audience: Audience | None = None, shareable: bool = False
    ) -> None:
        reply, outgoing = outgoing.reply, outgoing.but(mission_id=still_there(tx, outgoing.mission_id))
        if outgoing.receipt:
            gone = bool(audience and audience.gone)
            why = "I am no longer there" if gone else "not everyone who can read it there is cleared for it"
            issue_receipt(tx, Receipt(outgoing.receipt, why, place_is_gone=gone))
        if reply.text and outgoing.question:
            where = f" in {audience.name}" if audience else ""
            reply = reply.but(question=f"You asked{where}: {one_line(outgoing.question)}")
        if reply.text and not reply.card and shareable and audience and audience.sights and outgoing.mission_id:
            held = hold(tx, outgoing.but(replacing=None, receipt=None), self._clock())
            reply = reply.but(
                buttons=(*reply.buttons, Button(label="Share", action="preview_share", arguments={"held": held}))
            )
        post(tx, outgoing.but(reply=reply).rerouted(announced=outgoing.awaited))
        if outgoing.account_id and outgoing.mission_id and reply.footprint:  # to follow up where the answer is
            put_on_thread(tx, outgoing.account_id, Place.direct(outgoing.asker).conversation, outgoing.mission_id)

    def _view_of_asker(self, tx: Connection, outgoing: Outgoing) -> View | None:
        account = linked_account(tx, outgoing.asker)
        if not account or account.id != outgoing.account_id or not account.active:
            return None
        return self._views.of(tx, account.id)


def _after_failing(tx: Connection, outgoing: Outgoing, reason: str, now: datetime) -> None:
    where = f"{outgoing.place.platform}:{'direct' if outgoing.place.person else outgoing.place.id}"
    audit.record(tx, audit.Entry(now, str(outgoing.asker), where, "post", "failed", outgoing.account_id, detail=reason))
    if outgoing.receipt:
        issue_receipt(tx, Receipt(outgoing.receipt, reason, place_is_gone=True))
    elif instead := _instead(outgoing, reason):
        post(tx, instead)


def _instead(failed: Outgoing, reason: str) -> Outgoing | None:
    """What to say, and where, when a message cannot be delivered."""
    if failed.detour:
        return Outgoing(
            reply=NO_WAY_TO_YOU, place=failed.detour.place, asker=failed.asker, replacing=failed.detour.replacing
        )
    if not failed.reply.text:
        return failed.but(reply=Reply(text=f"I could not attach {failed.reply.files[0].name}: {reason}."))
    if not failed.place.person and failed.reply not in (NO_WAY_TO_YOU, SENT_DIRECTLY):
        return failed.rerouted()
    return None
