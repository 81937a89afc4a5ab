"""What one person can see, through which grants, and what looks unintended."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection

from core.access.grants import Grant
from core.data.catalog import Catalog, VisibleTable
from core.features.admin.listings import about_person, terms_of
from core.linking.account import EVERYONE, Account
from core.linking.accounts import account_named
from core.linking.links import platforms_linked
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.semantic.definitions import Join
from core.workspace.stored import load_workspace
from core.workspace.view import Snapshot


def explain_access(tx: Connection, email: str) -> Reply:
    account, workspace = account_named(tx, email), load_workspace(tx)
    rules = workspace.rules
    person = Fact(label="Account", value="; ".join(about_person(account, platforms_linked(tx).get(account.id, []))))
    if account.role == "admin" and account.active:
        return Reply(text=f"{account.email} is an admin, and sees every shared table in full.", facts=(person,))
    visible = Catalog(workspace.tables, Snapshot(workspace).policy(account)).visible
    grants = [grant for grant in rules.grants if grant.reaches(account) and grant.table_id in visible]
    facts = [Fact(label=visible[grant.table_id].name, value=_explained(grant, account)) for grant in grants]
    facts += [Fact(label=own.name, value="their own") for own in visible.values() if own.table.owner == account.id]
    withheld = [workspace.tables[g.table_id] for g in rules.grants if g.reaches(account) and g.table_id not in visible]
    warnings = [
        *_missing_attributes(account, grants, visible),
        *unfiltered_children(visible, rules.definitions.joins),
        *(f"{table.name} is granted but hidden, as it was made from data that they may not see." for table in withheld),
    ]
    sees = "can see"
    if not account.active:
        sees = "is disabled, and would otherwise see"
    elif not {EVERYONE, *account.groups} & set(rules.options.policy.who):
        sees = "is shut out by the policy, and would otherwise see"
    return Reply(
        text=f"{account.email} {sees} {counted(len(visible), 'table')}.",
        findings=tuple(dict.fromkeys(warnings)),
        facts=(person, *sorted(facts, key=lambda fact: fact.label.lower())),
    )


def unfiltered_children(visible: Mapping[str, VisibleTable], joins: Sequence[Join]) -> Iterator[str]:
    """An order's lines give away much of the order. A parent counts however many joins away it is."""
    for child in visible.values():
        if child.filtered:
            continue
        reached = [child.table.id]
        for table_id in reached:
            reached += [j.to_table_id for j in joins if j.from_table_id == table_id and j.to_table_id not in reached]
        if parents := [visible[id_].name for id_ in dict.fromkeys(reached) if id_ in visible and visible[id_].filtered]:
            yield f"{child.name} has no row filter, although it joins to {' and '.join(parents)}, where one applies."


def _explained(grant: Grant, account: Account) -> str:
    values = "".join(
        f"; :{name} is {', '.join(map(str, account.attributes.get(name, ()))) or 'missing'}"
        for name in (grant.rows.attributes if grant.rows else ())
    )
    return f"{f'through {grant.group}' if grant.group else 'granted directly'}: {terms_of(grant)}{values}"


def _missing_attributes(
    account: Account, grants: Sequence[Grant], visible: Mapping[str, VisibleTable]
) -> Iterator[str]:
    for grant in grants:
        for name in grant.rows.attributes if grant.rows else ():
            if not account.attributes.get(name):
                table, whom = visible[grant.table_id].name, grant.group or "them"
                yield f"They have no attribute {name}, so the grant of {table} to {whom} admits no rows."
