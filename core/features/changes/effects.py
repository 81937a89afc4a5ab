"""What lands when a change to a table is approved. Each moves a pointer, and its undo moves it back."""

from dataclasses import replace

from sqlalchemy import Connection

from core.access.policy import Footprint
from core.actions.plan import Decision, Effect
from core.data.table import Table
from core.errors import Refusal
from core.features.changes.rights import beyond_group, beyond_readers, check_controls, check_may_write
from core.features.changes.standing import Standing, check_keeps_columns, check_unmoved, move
from core.linking.account import EVERYONE
from core.linking.accounts import all_accounts
from core.rendering.formats import counted
from core.workspace.stored import save_workspace

_READERS_CHANGED = "Not all who would read the table are cleared for its data any more."


class _Undoable(Effect):
    @property
    def can_undo(self) -> bool:
        return True


class CreateTable(_Undoable):
    name = "create table"

    table: Table

    @property
    def staged(self) -> tuple[str, ...]:
        return (self.table.file,)

    def apply(self, tx: Connection, decision: Decision) -> str:
        move(tx, decision, None, Standing(self.table))
        return f"Made {self.table.full_name}, with {counted(self.table.row_count, 'row')}. It is private."

    def undo(self, tx: Connection, decision: Decision) -> str:
        move(tx, decision, Standing(self.table), None)
        return f"{self.table.full_name} is gone again."


class WriteTable(_Undoable):
    name = "write table"

    before: Table
    after: Table
    unlifted: Footprint
    """What the statement read, less what an admin's approval lets the table's readers see."""

    @property
    def staged(self) -> tuple[str, ...]:
        return (self.after.file,)

    def apply(self, tx: Connection, decision: Decision) -> str:
        workspace = decision.asker.workspace
        check_unmoved(workspace, self.before)
        if not self.before.is_private and beyond_readers(workspace, all_accounts(tx), self.before, self.unlifted):
            raise Refusal(_READERS_CHANGED)
        _swap(tx, decision, self.before, self.after)
        return f"{self.after.full_name} now has {counted(self.after.row_count, 'row')}."

    def undo(self, tx: Connection, decision: Decision) -> str:
        check_unmoved(decision.asker.workspace, self.after)
        _swap(tx, decision, self.after, self.before)
        return f"{self.before.full_name} is as it was."


def _swap(tx: Connection, decision: Decision, old: Table, new: Table) -> None:
    workspace = decision.asker.workspace
    check_may_write(decision.asker, old)
    check_keeps_columns(workspace, old, new)
    save_workspace(tx, workspace, replace(workspace, tables={**workspace.tables, new.id: new}), decision.now)


class DropTable(_Undoable):
    name = "drop table"

    before: Standing

    def apply(self, tx: Connection, decision: Decision) -> str:
        check_controls(decision.asker, self.before.table)
        move(tx, decision, self.before, None)
        return f"Dropped {self.before.table.full_name}."

    def undo(self, tx: Connection, decision: Decision) -> str:
        check_controls(decision.asker, self.before.table)
        move(tx, decision, None, self.before)
        return f"{self.before.table.full_name} is back."


class PublishTable(_Undoable):
    name = "publish table"

    before: Standing
    after: Standing
    group: str

    def apply(self, tx: Connection, decision: Decision) -> str:
        workspace, table = decision.asker.workspace, self.after.table
        check_controls(decision.asker, self.before.table)
        if beyond_group(workspace, all_accounts(tx), self.group, table.footprint):
            raise Refusal(_READERS_CHANGED)
        if self.group not in (EVERYONE, *workspace.rules.groups):
            raise Refusal(f"There is no longer a group named {self.group}.")
        move(tx, decision, self.before, self.after)
        return f"The group {self.group} can now read {table.full_name}."

    def undo(self, tx: Connection, decision: Decision) -> str:
        check_controls(decision.asker, self.after.table)
        move(tx, decision, self.after, self.before)
        return f"{self.before.table.full_name} is no longer published to {self.group}."
