"""A source coming or going, made to the workspace as it stands at that moment."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from core.actions.plan import Decision, Effect
from core.data.origins.reach import overlap
from core.data.table import Table
from core.errors import Refusal
from core.features.sources.checks import forget_check
from core.rendering.formats import counted
from core.store.database import lock
from core.workspace.allowed import reach_for
from core.workspace.apply import check_source_name
from core.workspace.rules import Rules, Source, Workspace
from core.workspace.stored import WORKSPACE_LOCK, load_workspace, save_workspace


def source_named(names: Iterable[str], name: str) -> str:
    if not (found := next((each for each in names if each.lower() == name.lower()), None)):
        raise Refusal(f"There is no source named {name}. `source list` shows those there are.")
    return found


def check_new(rules: Rules, name: str, source: Source) -> None:
    if name.lower() in map(str.lower, rules.sources):
        raise Refusal(f"There is a source named {name} already. Choose another name.")
    check_source_name(name, rules.sources)
    if source.path and any(overlap(Path(source.path), Path(export.path)) for export in rules.exports.values()):
        raise Refusal("That overlaps an export folder, so an export could become data. Choose a place apart from it.")


def add_source(tx: Connection, name: str, source: Source, tables: dict[str, Table], now: datetime) -> None:
    lock(tx, WORKSPACE_LOCK)
    old = load_workspace(tx)
    check_new(old.rules, name, source)
    rules = old.rules.model_copy(update={"sources": old.rules.sources | {name: source}})
    save_workspace(tx, old, replace(old, rules=rules, tables={**old.tables, **tables}), now)


def remove_source(tx: Connection, name: str, now: datetime) -> str:
    lock(tx, WORKSPACE_LOCK)
    old = load_workspace(tx)
    name = source_named(old.rules.sources, name)
    new = without_source(old, name)
    save_workspace(tx, old, new, now)
    forget_check(tx, name)
    tables, grants = len(old.tables) - len(new.tables), len(old.rules.grants) - len(new.rules.grants)
    return f"Removed {name}, with {counted(tables, 'table')} and {counted(grants, 'grant')}."


def without_source(workspace: Workspace, name: str) -> Workspace:
    """Its grants, joins and descriptions go with it. What would break without it must go first."""
    rules, defined = workspace.rules, workspace.rules.definitions
    gone = workspace.tables_of(name).keys()
    grants = tuple(grant for grant in rules.grants if grant.table_id not in gone)
    if any(id_ in gone for grant in grants if grant.rows for _, id_ in grant.rows.consults):
        raise Refusal(f"A row filter on another source's table consults {name}. Change that grant first.")
    used = [table_id for metric in defined.metrics for table_id in (metric.table_id, metric.time_table_id)]
    if gone & {*used, *(dimension.table_id for dimension in defined.dimensions)}:
        raise Refusal(f"Metrics or dimensions are built on {name}. Remove them first.")
    joins = tuple(join for join in defined.joins if not gone & {join.from_table_id, join.to_table_id})
    parts = {
        "sources": {other: source for other, source in rules.sources.items() if other != name},
        "troubles": {other: trouble for other, trouble in rules.troubles.items() if other != name},
        "grants": grants,
        "definitions": replace(defined, joins=joins),
        "descriptions": {id_: texts for id_, texts in rules.descriptions.items() if id_ not in gone},
    }
    tables = {id_: table for id_, table in workspace.tables.items() if id_ not in gone}
    return replace(workspace, rules=rules.model_copy(update=parts), tables=tables)


def is_granted(workspace: Workspace, name: str) -> bool:
    tables = workspace.tables_of(name)
    return any(grant.table_id in tables for grant in workspace.rules.grants)


class AddSource(Effect):
    name = "add source"

    called: str
    source: Source
    tables: dict[str, Table]

    @property
    def staged(self) -> tuple[str, ...]:
        return tuple(table.file for table in self.tables.values() if table.file)

    def apply(self, tx: Connection, decision: Decision) -> str:
        reach_for(self.source, decision.asker.workspace.rules, decision.settings.home)
        add_source(tx, self.called, self.source, self.tables, decision.now)
        return (
            f"Added {self.called}. Only admins can read its tables until one of them grants them. "
            f"Then “survey {self.called}” profiles them, and “model {self.called}” proposes joins and metrics."
        )


class RemoveSource(Effect):
    name = "remove source"

    called: str
    source: Source

    def apply(self, tx: Connection, decision: Decision) -> str:
        workspace = decision.asker.workspace
        if workspace.rules.sources.get(self.called) != self.source:
            raise Refusal(f"Someone has changed {self.called} meanwhile.")
        if is_granted(workspace, self.called) and not decision.decider.account.has_role("admin"):
            raise Refusal(f"{self.called} has been granted meanwhile, so an admin has to decide.")
        return remove_source(tx, self.called, decision.now)
