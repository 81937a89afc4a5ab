"""One refresh of one source: all its tables move at once, or it keeps its last good version and says so."""

import asyncio
import contextlib
import logging
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection

from core.clock import Clock
from core.data.origins.origin import Busy
from core.data.table import Table
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.errors import Refusal
from core.features.admin.feature import ADMINS_ONLY
from core.features.sources.checks import LEASE, Check, claim, renew, save_check
from core.linking.links import reachable
from core.logs import Harmless
from core.rendering.reply import Reply
from core.store.database import Database, lock
from core.workspace.allowed import reach_for
from core.workspace.rules import Trouble, Workspace
from core.workspace.sources import Copied, Copier
from core.workspace.stored import WORKSPACE_LOCK, load_workspace, save_workspace

log = logging.getLogger(__name__)

_A_LONG_REBUILD = timedelta(hours=1)


class AlreadyRefreshing(Refusal):
    pass


@dataclass(frozen=True)
class Refreshed:
    changed: tuple[Table, ...]
    notes: tuple[str, ...]


class Refresher:
    def __init__(self, db: Database, copier: Copier, home: Path, clock: Clock) -> None:
        self._db = db
        self._copier = copier
        self._home = home
        self._clock = clock

    async def stamp(self, workspace: Workspace, name: str) -> str | None:
        source = workspace.rules.sources[name]
        try:
            return await self._copier.stamp(source, reach_for(source, workspace.rules, self._home))
        except Refusal:
            return "unreadable"

    async def refresh(self, old: Workspace, name: str, seen: Check, *, whole: bool) -> Refreshed:
        if not await self._db.write(claim, name, seen):
            raise AlreadyRefreshing(f"{name} is being refreshed already.")
        now, source = self._clock(), old.rules.sources[name]
        done = asyncio.Event()
        holding = asyncio.create_task(self._hold(name, done))
        first_loaded = min((table.loaded_at for table in old.tables_of(name).values()), default=now)
        check = replace(seen, leased_until=None, whole_at=seen.whole_at or first_loaded)
        try:
            check = replace(check, stamp=await self.stamp(old, name))
            reach = reach_for(source, old.rules, self._home)
            copied = await self._copier.copy(name, source, old.tables, reach, whole=whole)
            refreshed = await self._keep(old, name, copied)
            check = replace(check, at=now, whole_at=now if whole else check.whole_at, failing_since=None)
        except (AlreadyRefreshing, asyncio.CancelledError):
            check = replace(check, stamp=seen.stamp)
            raise
        except Exception as error:
            since = seen.failing_since or now
            check = replace(check, at=now, failing_since=since)
            cause = str(error) if isinstance(error, Refusal) else "Something went wrong; the log has the cause."
            if not isinstance(error, Busy) or now - since >= _A_LONG_REBUILD:
                await self._db.write(self._move, old, name, {}, Trouble(since=since, cause=cause))
            raise
        finally:
            done.set()
            await holding
            await self._db.write(save_check, name, check)
        return refreshed

    async def _hold(self, name: str, done: asyncio.Event) -> None:
        while not done.is_set():
            try:
                await asyncio.wait_for(done.wait(), LEASE.total_seconds() / 4)
            except TimeoutError:
                with contextlib.suppress(Exception):  # a lapsed lease only wastes work, as `_move` checks again
                    await self._db.write(renew, name)

    async def _keep(self, old: Workspace, name: str, copied: Copied) -> Refreshed:
        before = old.tables_of(name)
        changed = tuple(t for t in copied.tables.values() if _content(t) != _content(before.get(t.id)))
        notes, trouble = copied.notes, None
        if gone := {id_: table.name for id_, table in before.items() if id_ not in copied.tables}:
            cause = f"No longer there: {', '.join(gone.values())}. `sayso apply --prune` drops such tables."
            notes, trouble = (*notes, cause), Trouble(since=self._clock(), cause=cause, tables=tuple(gone))
        if not await self._db.write(self._move, old, name, copied.tables if changed else {}, trouble):
            self._copier.discard(copied.tables, old.tables)
            raise AlreadyRefreshing(f"{name} was changed while it was being refreshed. Try again.")
        return Refreshed(changed, notes)

    def _move(
        self, tx: Connection, start: Workspace, name: str, tables: dict[str, Table], trouble: Trouble | None
    ) -> bool:
        """Onto the workspace as it is now, unless this very source has changed since `start`."""
        lock(tx, WORKSPACE_LOCK)
        old = load_workspace(tx)
        if (old.rules.sources.get(name), old.tables_of(name)) != (start.rules.sources[name], start.tables_of(name)):
            return False
        troubles = dict(old.rules.troubles)
        known = troubles.pop(name, None)
        if trouble and known and known.tables == trouble.tables:
            trouble = trouble.model_copy(update={"since": known.since})
        elif trouble:
            _tell_admins(tx, name, trouble)
        if trouble:
            troubles[name] = trouble
        new = Workspace(old.revision, old.rules.model_copy(update={"troubles": troubles}), {**old.tables, **tables})
        if new != old:
            save_workspace(tx, old, new, self._clock())
        return True


def _content(table: Table | None) -> Table | None:
    return table and replace(table, fingerprint="")


def _tell_admins(tx: Connection, name: str, trouble: Trouble) -> None:
    log.warning("The source %s keeps its last good version. `sayso source list` says why", Harmless(name))
    reply = Reply(
        text=f"The source {name} could not be {'fully ' if trouble.tables else ''}refreshed, "
        "so answers use its last good version.",
        findings=(trouble.cause,),
        footprint=ADMINS_ONLY,
    )
    for account_id, admin in reachable(tx, roles=["admin"]).items():
        post(tx, Outgoing(reply=reply, place=Place.direct(admin), asker=admin, account_id=account_id))
