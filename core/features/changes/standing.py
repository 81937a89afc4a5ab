"""A made table with all that the workspace says about it, and moving it from one such state to another."""

from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from core.access.grants import Grant
from core.actions.plan import Decision
from core.data.table import Table
from core.errors import Refusal
from core.features.changes.rights import namesake
from core.linking.account import EVERYONE
from core.linking.accounts import all_accounts
from core.workspace.rules import Workspace
from core.workspace.stored import save_workspace


@dataclass(frozen=True)
class Standing:
    table: Table
    grants: tuple[Grant, ...] = ()
    descriptions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, workspace: Workspace, table: Table) -> "Standing":
        grants = tuple(grant for grant in workspace.rules.grants if grant.table_id == table.id)
        return cls(table, grants, workspace.rules.descriptions.get(table.id, {}))


def check_unmoved(workspace: Workspace, table: Table) -> None:
    if workspace.tables.get(table.id) != table:
        raise Refusal("The table has changed since.")


def check_unused(workspace: Workspace, table: Table) -> None:
    definitions = workspace.rules.definitions
    uses = (
        any(table.id in (metric.table_id, metric.time_table_id) for metric in definitions.metrics)
        or any(dimension.table_id == table.id for dimension in definitions.dimensions)
        or any(table.id in (join.from_table_id, join.to_table_id) for join in definitions.joins)
    )
    if uses:
        raise Refusal(f"Metrics, dimensions or joins are defined on {table.full_name}. Have those removed first.")


def check_keeps_columns(workspace: Workspace, old: Table, new: Table) -> None:
    if not set(old.columns) <= set(new.columns):
        check_unused(workspace, old)


def move(tx: Connection, decision: Decision, old: Standing | None, new: Standing | None) -> None:
    """None is the table's absence. Refuses unless it stands exactly as `old` says."""
    workspace = decision.asker.workspace
    rules, tables = workspace.rules, dict(workspace.tables)
    grants, descriptions, dropped = list(rules.grants), dict(rules.descriptions), dict(rules.dropped)
    if old:
        check_unmoved(workspace, old.table)
        now = Standing.of(workspace, old.table)
        if (set(now.grants), now.descriptions) != (set(old.grants), old.descriptions):
            raise Refusal("The table's grants or descriptions have changed since.")
        if not new or new.table.is_private:
            check_unused(workspace, old.table)
        del tables[old.table.id]
        grants = [grant for grant in grants if grant.table_id != old.table.id]
        descriptions.pop(old.table.id, None)
        dropped[old.table.id] = old.table.owner or ""
    if new:
        table = new.table
        if namesake(replace(workspace, tables=tables), table.source, table.name, table.owner):
            raise Refusal("Another table has taken its name since.")
        tables[table.id] = table
        grantees = {EVERYONE, *rules.groups, *(account.id for account in all_accounts(tx))}
        grants += [grant for grant in new.grants if (grant.group or grant.account_id) in grantees]
        descriptions |= {table.id: new.descriptions} if new.descriptions else {}
        dropped.pop(table.id, None)
    rules = rules.model_copy(update={"grants": tuple(grants), "descriptions": descriptions, "dropped": dropped})
    save_workspace(tx, workspace, Workspace(workspace.revision, rules, tables), decision.now)
