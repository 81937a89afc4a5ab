"""Sends what is in the outbox, to those who may read it."""

import logging
from collections.abc import Mapping

from sqlalchemy import Connection

from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.delivery.platform import Envelope, Platform, Undeliverable
from core.linking.links import linked_account
from core.missions.missions import put_on_thread
from core.rendering.reply import Reply
from core.store.database import Database
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.workspace.view import Views

log = logging.getLogger(__name__)

SENT_DIRECTLY = Reply(text="I sent this to you directly.", exposure="anyone")
NO_WAY_TO_YOU = Reply(text="I could not message you directly. Open a chat with me and ask there.", exposure="anyone")
WITHDRAWN = Reply(text="Your access changed while I was working, so I did not send that answer. Ask again.")


class Courier:
    def __init__(self, db: Database, views: Views, platforms: Mapping[str, Platform]) -> None:
        self._db = db
        self._views = views
        self._platforms = platforms

    async def deliver(self, job: Job) -> Commit | None:
        outgoing = Outgoing.model_validate_json(job.payload)
        if not await self._db.read(self._asker_is_cleared, outgoing):
            outgoing = outgoing.but(reply=WITHDRAWN)
        diverted = not (outgoing.place.person or outgoing.reply.exposure == "anyone")
        sent = outgoing.but(place=Place.direct(outgoing.asker), replacing=None) if diverted else outgoing
        try:
            await self._send(job, sent)
        except Undeliverable as error:
            log.warning("A reply to %s could not be delivered: %s", outgoing.asker, error)
            instead = _instead(outgoing, sent, str(error))
            return (lambda tx: post(tx, instead)) if instead else None

        def follow(tx: Connection) -> None:
            if sent.reply.text:
                for file in sent.reply.files:
                    alone = Reply(text="", files=(file,), footprint=sent.reply.footprint, exposure=sent.reply.exposure)
                    post(tx, sent.but(reply=alone, replacing=None))
            if diverted:
                post(tx, outgoing.but(reply=SENT_DIRECTLY))
                if sent.account_id and sent.mission_id:  # so that the person can follow up where the answer is
                    put_on_thread(tx, sent.account_id, sent.place.conversation, sent.mission_id)

        return follow

    async def _send(self, job: Job, outgoing: Outgoing) -> None:
        platform = self._platforms[outgoing.place.platform]
        envelope = Envelope(outgoing.place, job.key, outgoing.replacing, job.created_at if job.attempts > 1 else None)
        if outgoing.reply.text:
            await platform.send(envelope, outgoing.reply)
        else:
            await platform.send_file(envelope, outgoing.reply.files[0])

    def _asker_is_cleared(self, tx: Connection, outgoing: Outgoing) -> bool:
        if not outgoing.reply.footprint:
            return True
        account = linked_account(tx, outgoing.asker)
        if not account or account.id != outgoing.account_id or not account.active:
            return False
        return self._views.of(tx, account.id).is_cleared(outgoing.reply.footprint)


def _instead(asked: Outgoing, tried: Outgoing, reason: str) -> Outgoing | None:
    """What to say, and where, when a message cannot be delivered."""
    if not tried.reply.text:
        return tried.but(reply=Reply(text=f"I could not attach {tried.reply.files[0].name}: {reason}."))
    if tried.place != asked.place:
        return asked.but(reply=NO_WAY_TO_YOU)
    return None
