"""Deletes what is older than the policy's `keep_missions_days`. The audit remains."""

import asyncio
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, select

from core.actions.approval import find_approvals, save_approval
from core.delivery.held import HELD_FOR
from core.rendering.reply import Reply
from core.store.database import Database, lock
from core.store.schema import (
    approvals,
    buttons,
    card_copies,
    cards,
    held_messages,
    held_replies,
    missions,
    notes,
    results,
    turns,
)
from core.workspace.stored import WORKSPACE_LOCK

PURGED = "Its details were deleted, as the policy keeps missions for a limited time."

_AT_ONCE = 500


async def purge_missions(db: Database, saved_dir: Path, days: int, now: datetime) -> None:
    """In short transactions, so that the first purge of a long history holds nobody up."""
    cutoff, purged = now - timedelta(days), False
    while await db.write(_purge_some, cutoff, now):
        purged = True
    if purged:
        await db.clear_log()
    await asyncio.to_thread(_remove_files, saved_dir, cutoff)


def _purge_some(tx: Connection, cutoff: datetime, now: datetime) -> bool:
    """A direct conversation can be one mission for years, so old turns go even where their mission lives on."""
    in_use = exists().where(turns.c.mission_id == missions.c.id) | exists().where(
        approvals.c.mission_id == missions.c.id, approvals.c.state == "waiting"
    )
    old = {
        turns: turns.c.started_at < cutoff,
        missions: (missions.c.updated_at < cutoff) & ~in_use,
        results: results.c.created_at < cutoff,
        buttons: buttons.c.created_at < cutoff,
        held_replies: held_replies.c.expires_at < cutoff + HELD_FOR,
        held_messages: held_messages.c.expires_at < now,
        notes: notes.c.expires_at < now,
    }
    return bool(_blank_approvals(tx, cutoff) + sum(_delete_some(tx, table, which) for table, which in old.items()))


def _delete_some(tx: Connection, table: Table, which: ColumnElement[bool]) -> int:
    (key,) = table.primary_key
    return tx.execute(delete(table).where(key.in_(select(key).where(which).limit(_AT_ONCE).correlate(None)))).rowcount


def _blank_approvals(tx: Connection, cutoff: datetime) -> int:
    """The effect stays, since undo and a definition's history need it."""
    lock(tx, WORKSPACE_LOCK)
    old = (approvals.c.state != "waiting", approvals.c.created_at < cutoff, ~approvals.c.about.contains(PURGED))
    found = find_approvals(tx, *old, most=_AT_ONCE)
    for approval in found:
        save_approval(tx, replace(approval, preview=Reply(text=PURGED, footprint=approval.preview.footprint)))
    ids = [approval.id for approval in found]
    tx.execute(delete(cards).where(cards.c.id.in_(ids)))
    tx.execute(delete(card_copies).where(card_copies.c.card_id.in_(ids)))
    return len(found)


def _remove_files(folder: Path, cutoff: datetime) -> None:
    for path in folder.glob("*"):
        if path.is_file() and path.stat().st_mtime < cutoff.timestamp():
            path.unlink(missing_ok=True)
