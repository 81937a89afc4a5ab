"""People, groups, grants, channels and the policy, as they stand."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection

from core.access.grants import Grant
from core.linking.account import EVERYONE, Account
from core.linking.links import platforms_linked
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.workspace.apply import State
from core.workspace.export import whole_catalog
from core.workspace.stored import load_workspace


def list_users(tx: Connection) -> Reply:
    accounts, linked = State.load(tx).accounts, platforms_linked(tx)
    return _listing("account", ((a.email, "; ".join(about_person(a, linked.get(a.id, [])))) for a in accounts))


def list_groups(tx: Connection) -> Reply:
    state, members = State.load(tx), defaultdict(list)
    for account in state.accounts:
        for group in account.groups:
            members[group].append(account.email)
    groups = ((group, ", ".join(members[group]) or "no members") for group in state.workspace.rules.groups)
    return _listing("group", [(EVERYONE, "the whole company"), *groups])


def list_grants(tx: Connection) -> Reply:
    state = State.load(tx)
    tables, emails = whole_catalog(state.workspace).visible, {account.id: account.email for account in state.accounts}
    grants = (
        (f"{tables[grant.table_id].name} to {grant.group or emails[grant.account_id or '']}", terms_of(grant))
        for grant in state.workspace.rules.grants
    )
    return _listing("grant", sorted(grants))


def list_channels(tx: Connection) -> Reply:
    channels = load_workspace(tx).rules.channels
    return _listing("declared audience", ((name, channel.audience) for name, channel in channels.items()))


def show_policy(tx: Connection) -> Reply:
    def worded(value: object) -> str:
        if isinstance(value, tuple):
            return ", ".join(value) or "none"
        return "forever" if value is None else ("on" if value else "off") if isinstance(value, bool) else str(value)

    facts = tuple(Fact(label=name, value=worded(value)) for name, value in load_workspace(tx).rules.options.policy)
    return Reply(text="The policy, which “policy set NAME VALUE” changes:", facts=facts)


def about_person(account: Account, platforms: list[str]) -> list[str]:
    return [
        account.role if account.active else f"{account.role}, disabled",
        *([f"groups: {', '.join(sorted(account.groups))}"] if account.groups else []),
        *(f"{name}: {', '.join(map(str, values))}" for name, values in account.attributes.items()),
        f"linked on {' and '.join(platforms)}" if platforms else "not linked",
    ]


def terms_of(grant: Grant) -> str:
    masks = (f"{column} masked ({mask})" for column, mask in grant.masks)
    return ", ".join(
        [f"rows where {grant.rows.sql}" if grant.rows else "all rows", *masks, *["may write"] * grant.write]
    )


def _listing(noun: str, entries: Iterable[tuple[str, str]]) -> Reply:
    facts = tuple(Fact(label=label, value=value) for label, value in entries)
    return Reply(text=f"{counted(len(facts), noun)}{':' if facts else '.'}", facts=facts)
