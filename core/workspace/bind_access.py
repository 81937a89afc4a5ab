"""Turns a document's people, groups, grants and channels into their stored form, checking each."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from core.access.grants import Grant
from core.data.catalog import Catalog
from core.data.engine import Engine
from core.data.table import Table
from core.errors import Refusal
from core.linking.account import EVERYONE, Account
from core.store.columns import new_id
from core.workspace.file import Document, GrantEntry, at
from core.workspace.rules import AgentPolicy

_ALWAYS_ON = ("show_policy", "set_policy", "approve", "decline")


def bind_people(document: Document, kept: Sequence[Account], known: Sequence[Account]) -> list[Account]:
    accounts = {account.email: account for account in kept}
    before = {account.email: account for account in known}
    for address, person in document.people.items():
        old = before.get(email := address.lower())
        accounts[email] = Account(
            old.id if old else new_id("a"),
            email,
            person.role,
            frozenset(person.groups) - {EVERYONE},
            person.attributes,
            person.active and (old is None or old.active),
        )
    return sorted(accounts.values(), key=lambda account: account.email)


def check_group(name: str, groups: Collection[str]) -> None:
    if name != EVERYONE and name not in groups:
        raise Refusal(f"Nobody is in a group named {name}. Put a person in it, or add it to the groups.")


def check_policy(policy: AgentPolicy, groups: Collection[str], actions: Collection[str]) -> None:
    with at("policy", "who"):
        for group in policy.who:
            check_group(group, groups)
    with at("policy", "tools_off"):
        for name in policy.tools_off:
            if name not in actions:
                closest = ", ".join(get_close_matches(name, list(actions), cutoff=0))
                raise Refusal(f"There is no action named {name}. The closest are {closest}.")
            if name in _ALWAYS_ON:
                raise Refusal(f"{name} cannot be switched off, as admins need it to change the policy back.")


async def bind_grants(
    document: Document, catalog: Catalog, accounts: Sequence[Account], groups: Collection[str], engine: Engine
) -> tuple[Grant, ...]:
    by_email = {account.email: account for account in accounts}
    grants = []
    for index, entry in enumerate(document.grants):
        with at("grants", index, "to"):
            group, account_id = grantee(entry.to, by_email, groups)
        with at("grants", index, "tables"):
            tables = [table for name in entry.tables for table in tables_named(name, catalog)]
        with at("grants", index, "write"):
            if entry.write and (entry.rows or entry.masks):
                raise Refusal("A grant to write covers the whole table, so it takes no `rows` or `masks`.")
        for name in entry.masks:
            with at("grants", index, "masks", name):
                if not any(table.column(name) for table in tables):
                    raise Refusal(f"There is no column {name} in {' or '.join(table.name for table in tables)}.")
        receivers = (account for account in accounts if entry.rows and _receives(account, entry))
        samples = [*{repr(account.attributes): account.attributes for account in receivers}.values()]
        for table in tables:
            with at("grants", index, "rows"):
                rows = await engine.check_row_filter(table, entry.rows, catalog, samples) if entry.rows else None
            masks = sorted((column.name, mask) for name, mask in entry.masks.items() if (column := table.column(name)))
            grants.append(Grant(table.id, group, account_id, rows, tuple(masks), entry.write))
    return tuple(dict.fromkeys(grants))


def grantee(to: str, by_email: Mapping[str, Account], groups: Collection[str]) -> tuple[str | None, str | None]:
    if "@" not in to:
        check_group(to, groups)
        return to, None
    if to not in by_email:
        raise Refusal(f"There is no account for {to}. Add the person first.")
    return None, by_email[to].id


def _receives(account: Account, entry: GrantEntry) -> bool:
    return entry.to in (EVERYONE, account.email, *account.groups)


def tables_named(name: str, catalog: Catalog) -> list[Table]:
    """`source.*` stands for the tables that the source has now, never for later ones."""
    among = catalog.visible.values() if name.endswith(".*") else ()
    of_source = [v.table for v in among if f"{v.table.source}.*".lower() == name.lower()]
    return of_source or [catalog.find(name).table]
