"""Opens a made table to a group."""

from dataclasses import replace

from core.access.grants import Grant
from core.actions.plan import Plan
from core.data.table import SHARED, Table
from core.errors import Refusal
from core.features.changes.cards import card, why_admin
from core.features.changes.effects import PublishTable
from core.features.changes.rights import beyond_group, check_controls, namesake
from core.features.changes.standing import Standing
from core.linking.account import EVERYONE, Account
from core.rendering.formats import counted, listed
from core.workspace.view import View

_FURTHER = "This needs an admin: the table is shared already, and may hold data meant only for its present readers."


def plan_publishing(view: View, accounts: list[Account], table: Table, group: str) -> Plan:
    workspace = view.workspace
    check_controls(view, table)
    if group not in (EVERYONE, *workspace.rules.groups):
        raise Refusal(f"There is no group named {group}. Name a group, or everyone.")
    if table.is_private and namesake(workspace, SHARED, table.name, None):
        raise Refusal(f"The name {SHARED}.{table.name} is taken. Copy your table under another name, and publish that.")
    before, grant = Standing.of(workspace, table), Grant(table.id, group)
    if grant in before.grants:
        raise Refusal(f"{table.full_name} is published to {group} already.")
    lifted = beyond_group(workspace, accounts, group, table.footprint)
    why = why_admin(view, f"in {group}", lifted) if table.is_private else _FURTHER
    published = replace(table, source=SHARED, footprint=table.footprint - lifted)
    after = replace(before, table=published, grants=(*before.grants, grant))
    preview = card(
        f"Publish {table.full_name} to {group}, as {published.full_name}: {counted(table.row_count, 'row')}.",
        "",
        table.in_full,
        f"Columns: {listed([column.name for column in table.columns], 20)}.",
        why,
    )
    effect = PublishTable(before=before, after=after, group=group)
    return Plan(effect, preview, "publish", deciders="admin" if why else "asker")
