"""Who may change a made table, and whether a change would show its readers more than their grants do."""

import re
from collections.abc import Iterable

from core.access.made import inherited, uncleared
from core.access.policy import Footprint, Policy, Read, grants_of
from core.data.table import MY, Table, quote_name
from core.errors import Refusal
from core.linking.account import EVERYONE, Account
from core.workspace.rules import Workspace
from core.workspace.view import Snapshot, View

_NAME = re.compile(r"[^\W\d][\w -]{0,62}(?<! )")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal("A table's name starts with a letter, and holds up to 63 letters, digits, _, - or spaces.")


def namesake(workspace: Workspace, source: str, name: str, owner: str | None) -> Table | None:
    """The made table that holds this name, whether or not anyone can see it."""
    alike = (t for t in workspace.tables.values() if t.source == source and t.name.lower() == name.lower())
    return next((table for table in alike if source != MY or table.owner == owner), None)


def check_may_write(view: View, table: Table) -> None:
    _check_made(table)
    granted = any(g.write and g.table_id == table.id for g in grants_of(view.account, view.workspace.rules.grants))
    if not (_controls(view.account, table) or granted):
        raise Refusal(
            f"You may read {table.full_name}, but not change it. Ask an admin for a grant with `write: true`."
        )


def check_controls(view: View, table: Table) -> None:
    """For dropping and publishing, which change who can read it."""
    _check_made(table)
    if not _controls(view.account, table):
        raise Refusal(f"Only the owner of {table.full_name}, or an admin, may do that.")


def kept_footprint(workspace: Workspace, reads: Iterable[Read], table_id: str) -> Footprint:
    """A private table has no grants to answer to, and what went into it is among the reads already."""
    passed_over = {table_id, *(table.id for table in workspace.tables.values() if table.is_private)}
    return inherited(read for read in reads if read.table_id not in passed_over)


def beyond_readers(workspace: Workspace, accounts: list[Account], table: Table, reads: Footprint) -> Footprint:
    """The reads that someone who can see the table is not cleared for. Its own cells may be masked for them."""
    groups = {grant.group for grant in workspace.rules.grants if grant.table_id == table.id and grant.group}
    readers = (policy for policy in _policies(workspace, accounts, groups) if table.id in policy)
    return uncleared(readers, kept_footprint(workspace, reads, ""))


def beyond_group(workspace: Workspace, accounts: list[Account], group: str, footprint: Footprint) -> Footprint:
    members = [account for account in accounts if group in (EVERYONE, *account.groups)]
    return uncleared(_policies(workspace, members, {group}), footprint)


def _policies(workspace: Workspace, accounts: list[Account], groups: set[str]) -> list[Policy]:
    """A group without members, and `everyone`, are judged by their own grants."""
    snapshot, active = Snapshot(workspace), [account for account in accounts if account.active]
    unpeopled = groups - {group for account in active for group in account.groups}
    people = snapshot.policies_of(account for account in active if account.role != "admin")
    return [*people, *map(snapshot.policy_of_group, unpeopled)]


def _controls(account: Account, table: Table) -> bool:
    return table.owner == account.id or account.role == "admin"


def _check_made(table: Table) -> None:
    if not table.owner:
        raise Refusal(
            f"{table.name} is copied from the source {table.source}, so it is read-only. "
            f"Make a copy of your own first: CREATE TABLE my.copy AS FROM {quote_name(table.name)}."
        )
