"""Ends what was under way when a backup was made, since the old server may have gone on to finish it."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, select, update

from core.clock import system_clock
from core.delivery.inbox import DEACTIVATIONS
from core.missions.said import Said, save_said
from core.rendering.reply import Reply
from core.store.notes import put_note
from core.store.schema import held_messages, jobs, link_codes, oauth_codes, runs, sign_ins, turns

RESTORED = "restored"
"""A note that stands from a restore until Sayso first serves."""

_CUT_OFF = Reply(text="Sayso was restored from a backup made while I worked on this. Ask again.", exposure="anyone")


def end_loose_ends(tx: Connection, now: datetime) -> int:
    """Returns how many jobs were dropped. Somebody who had left is still taken off."""
    for turn_id in tx.scalars(select(turns.c.id).where(turns.c.status == "running")).all():
        tx.execute(update(turns).where(turns.c.id == turn_id).values(status="failed", transcript="[]"))
        save_said(tx, turn_id, Said(_CUT_OFF), now, whole=False)
    under_way = update(runs).where(runs.c.state.in_(("queued", "sending")))
    tx.execute(under_way.values(state="skipped", note="It was under way at the backup that Sayso was restored from."))
    for good_once in (link_codes, sign_ins, oauth_codes, held_messages):
        tx.execute(delete(good_once))
    put_note(tx, RESTORED, now.isoformat().encode())
    return drop_jobs(tx, jobs.c.kind != DEACTIVATIONS)


def drop_jobs(tx: Connection, *which: ColumnElement[bool]) -> int:
    """They are finished and not deleted, so that their keys go on refusing repeats."""
    unfinished = update(jobs).where(jobs.c.finished_at.is_(None), *which)
    return tx.execute(unfinished.values(finished_at=system_clock(), payload="", error="dropped by a restore")).rowcount
