"""How a change reads: the workspace file's own difference, and what an admin should know before making it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from core.access.grants import Grant
from core.features.admin.change import AccessChange
from core.linking.account import EVERYONE, Account
from core.workspace.apply import LATER_JOINERS, State
from core.workspace.difference import differences
from core.workspace.export import entries_of
from core.workspace.stored import Entries

ENDS_AT_ONCE = (
    "Their access ends at once, and what they have running or waiting is cancelled. Undoing does not bring that back."
)


def lines_between(old: State, new: State) -> list[str]:
    """Writing out thousands of people is slow, so those who stay as they are, and whom no grant names, are left out."""
    before = {account.id: account for account in old.accounts}
    named = {grant.account_id for state in (old, new) for grant in state.workspace.rules.grants}
    same = {account.id for account in new.accounts if account == before.get(account.id)} - named
    return differences(_entries(old, same), _entries(new, same))


def warnings_for(old: State, new: State) -> list[str]:
    change = AccessChange.between(old, new)
    grants = [*change.put.grants.values(), *change.taken.grants.values()]
    by_table = defaultdict(list)
    for grant in new.workspace.rules.grants:
        by_table[grant.table_id].append(grant)
    accounts = {account.id: account for account in new.accounts}
    warnings = [
        *(LATER_JOINERS.format(name) for name in change.put.channels),
        *(warning for grant in grants for warning in _other_grants(new, grant, accounts, by_table[grant.table_id])),
    ]
    if days := change.put.policy.get("keep_missions_days"):
        warnings.append(
            f"All that is older than {days} days is deleted within a minute. Undoing does not bring it back."
        )
    return list(dict.fromkeys(warnings))


def _entries(state: State, left_out: set[str]) -> Entries:
    """A file lists only empty groups, so that a group's first member would read as the group's removal."""
    document = replace(state, accounts=[account for account in state.accounts if account.id not in left_out]).document
    return entries_of(document.model_copy(update={"groups": state.workspace.rules.groups}))


def _other_grants(state: State, grant: Grant, accounts: dict[str, Account], on_table: list[Grant]) -> Iterator[str]:
    """Grants add up, so neither a narrower one nor a revocation takes away what another gives."""
    account = accounts.get(grant.account_id or "")
    if not account and grant.group not in (EVERYONE, *state.workspace.rules.groups):
        return
    for other in on_table:
        if other != grant and (other.reaches(account) if account else other.group in (grant.group, EVERYONE)):
            table = state.workspace.tables[grant.table_id].name
            yield f"Another grant on {table}, to {other.group or 'this person'}, also applies. Grants add up."
