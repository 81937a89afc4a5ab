"""The one way that a finished version's file becomes a private table."""

from collections.abc import Sequence

from core.actions.plan import Plan
from core.data.change import Staged
from core.data.table import MY, Table
from core.errors import Refusal
from core.features.changes.cards import card, samples
from core.features.changes.effects import CreateTable
from core.features.changes.rights import check_name, kept_footprint, namesake
from core.rendering.formats import counted
from core.store.columns import new_id
from core.workspace.view import View


def check_name_is_free(view: View, name: str) -> None:
    check_name(name)
    if own := namesake(view.workspace, MY, name, view.account.id):
        hidden = "" if own.id in view.catalog.visible else ", though your access no longer covers its data"
        raise Refusal(f"You have a table {own.full_name} already{hidden}. Choose another name, or drop it first.")


def plan_table(view: View, name: str, staged: Staged, sql: str = "", findings: Sequence[str] = ()) -> Plan:
    """The plan by which `staged` becomes my.NAME. Its action lists `CreateTable` among its effects."""
    check_name_is_free(view, name)
    id_ = new_id("t")
    table = Table(
        id_,
        MY,
        name,
        staged.file,
        staged.columns,
        staged.row_count,
        view.calendar.now,
        owner=view.account.id,
        footprint=kept_footprint(view.workspace, staged.footprint, id_),
    )
    text = f"Make {table.full_name}: {counted(table.row_count, 'row')}, {counted(len(table.columns), 'column')}."
    if any(visible.table.name.lower() == name.lower() for visible in view.catalog.visible.values()):
        findings = (*findings, f"Call it {table.full_name}, as {name} alone means another table.")
    return Plan(
        CreateTable(table=table), card(text, sql, staged.footprint, *findings, facts=samples(staged, "Row")), "create"
    )
