"""Changes that need no card: the operator's, and a chat platform's word that someone has left."""

from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from core.actions.origin import Origin
from core.clock import Clock
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.errors import Refusal
from core.features.admin.edit import Edit, Editor
from core.features.admin.preview import lines_between, warnings_for
from core.linking.departures import Departures
from core.linking.links import Identity, linked_account, reachable, unlink
from core.rendering.reply import Reply
from core.store import audit
from core.store.columns import loads
from core.store.database import Database, lock
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.workspace.apply import Applied, State
from core.workspace.stored import WORKSPACE_LOCK


class DirectChanges:
    def __init__(self, db: Database, editor: Editor, departures: Departures, clock: Clock) -> None:
        self._db = db
        self._editor = editor
        self._departures = departures
        self._clock = clock

    async def make(self, action: str, edit: Edit, operator: str, *, dry_run: bool = False) -> Applied:
        entry, old = audit.Entry(self._clock(), operator, "cli", action), await self._db.read(State.load)
        try:
            new = await self._editor.edited(old, edit, Origin("cli", operator=operator))
            lines = lines_between(old, new)
            ended = await self._db.write(self._save, old, new, lines, entry) if lines and not dry_run else []
        except Refusal as refusal:
            await self._db.write(audit.record, replace(entry, outcome="refused", detail=str(refusal)))
            raise
        return Applied(tuple(lines), (*warnings_for(old, new), *ended))

    async def on_deactivation(self, job: Job) -> Commit:
        return partial(self._see_off, person=loads(Identity, job.payload))

    def _see_off(self, tx: Connection, person: Identity) -> None:
        """The link goes too, or an account that an admin enables again would be disabled at the next look-up."""
        lock(tx, WORKSPACE_LOCK)
        if not (account := linked_account(tx, person)):
            return
        unlink(tx, person, self._clock())
        if not account.active:
            return
        old = State.load(tx)
        new = replace(old, accounts=[replace(a, active=False) if a == account else a for a in old.accounts])
        entry = audit.Entry(self._clock(), str(person), person.platform, "disable_user", account_id=account.id)
        ended = self._save(tx, old, new, lines_between(old, new), entry)
        text = f"{account.email} was deactivated in {person.platform.capitalize()}, so I disabled their account."
        for account_id, admin in reachable(tx, roles=["admin"]).items():
            notice = Reply(text=text, findings=tuple(ended))
            post(tx, Outgoing(reply=notice, place=Place.direct(admin), asker=admin, account_id=account_id))

    def _save(self, tx: Connection, old: State, new: State, lines: list[str], entry: audit.Entry) -> list[str]:
        ended = new.save(tx, old, self._departures, entry.at)
        audit.record(tx, replace(entry, detail="\n".join([*lines, *ended])))
        return ended
