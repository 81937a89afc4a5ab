"""How a change reads: the workspace file's own difference, and what an admin should know before making it."""

from collections.abc import Iterator

from core.access.grants import Grant
from core.features.admin.change import AccessChange
from core.linking.account import EVERYONE
from core.workspace.apply import LATER_JOINERS, State
from core.workspace.difference import differences
from core.workspace.export import entries_of
from core.workspace.stored import Entries

ENDS_AT_ONCE = (
    "Their access ends at once, and what they have running or waiting is cancelled. Undoing does not bring that back."
)


def lines_between(old: State, new: State) -> list[str]:
    return differences(_entries(old), _entries(new))


def warnings_for(old: State, new: State) -> list[str]:
    change = AccessChange.between(old, new)
    grants = [*change.put.grants.values(), *change.taken.grants.values()]
    warnings = [
        *(LATER_JOINERS.format(name) for name in change.put.channels),
        *(warning for grant in grants for warning in _other_grants(new, grant)),
    ]
    if days := change.put.policy.get("keep_missions_days"):
        warnings.append(
            f"All that is older than {days} days is deleted within a minute. Undoing does not bring it back."
        )
    return list(dict.fromkeys(warnings))


def _entries(state: State) -> Entries:
    """A file lists only empty groups, so that a group's first member would read as the group's removal."""
    return entries_of(state.document.model_copy(update={"groups": state.workspace.rules.groups}))


def _other_grants(state: State, grant: Grant) -> Iterator[str]:
    """Grants add up, so neither a narrower one nor a revocation takes away what another gives."""
    account = next((account for account in state.accounts if account.id == grant.account_id), None)
    if not account and grant.group not in (EVERYONE, *state.workspace.rules.groups):
        return
    for other in state.workspace.rules.grants:
        if (
            other != grant
            and other.table_id == grant.table_id
            and (other.reaches(account) if account else other.group in (grant.group, EVERYONE))
        ):
            table = state.workspace.tables[grant.table_id].name
            yield f"Another grant on {table}, to {other.group or 'this person'}, also applies. Grants add up."
