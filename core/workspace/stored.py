"""The workspace in the state database. Every change compares and raises its revision."""

from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import Connection, select, update

from core.data.versions import current_tables, move_tables
from core.errors import Refusal
from core.store.columns import dumps, loads
from core.store.database import insert_new, lock
from core.store.schema import workspace
from core.workspace.rules import Rules, Workspace

Entries = dict[str, JsonValue]
"""A workspace as flat, comparable entries, such as "people.admin@example.com"."""

WORKSPACE_LOCK = "workspace"

_REVISION = select(workspace.c.revision)


class Overtaken(Refusal):
    def __init__(self) -> None:
        super().__init__("The workspace was changed by someone else meanwhile, so nothing was done. Try again.")


def current_revision(tx: Connection) -> int:
    return tx.scalar(_REVISION) or 0


def load_workspace(tx: Connection) -> Workspace:
    while True:
        row = tx.execute(select(workspace.c.revision, workspace.c.rules)).first()
        if row is None:
            return Workspace(0, Rules(), {})
        tables = current_tables(tx)
        if current_revision(tx) == row.revision:  # on PostgreSQL, each statement sees the latest commit
            return Workspace(row.revision, Rules.model_validate_json(row.rules), tables)


def save_workspace(tx: Connection, old: Workspace, new: Workspace, now: datetime) -> None:
    lock(tx, WORKSPACE_LOCK)
    insert_new(tx, workspace, id=1, revision=0, rules="{}", applied="{}")
    moved = update(workspace).where(workspace.c.revision == old.revision)
    if not tx.execute(moved.values(revision=old.revision + 1, rules=new.rules.model_dump_json())).rowcount:
        raise Overtaken
    move_tables(tx, old.tables, new.tables, now)


def last_applied(tx: Connection) -> Entries:
    return loads(Entries, tx.scalar(select(workspace.c.applied)) or "{}")


def note_applied(tx: Connection, entries: Entries) -> None:
    tx.execute(update(workspace).values(applied=dumps(entries)))
