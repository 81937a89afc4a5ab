"""Edits to people and groups."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator

from core.access.grants import Grant
from core.errors import Refusal
from core.features.admin.change import Access
from core.features.admin.edit import Draft, Edit
from core.features.admin.typed import Settings, Values, values_in
from core.linking.account import EVERYONE, Account, AttributeValue
from core.linking.accounts import no_account
from core.rendering.formats import listed
from core.workspace.bind_access import bind_people, check_group
from core.workspace.export import whole_catalog
from core.workspace.file import Mistake, validated

Lower = Annotated[str, AfterValidator(lambda text: text.strip().lower())]
Details = Mapping[str, str]
"""As typed: `role`, `groups`, and any other name for an attribute. An empty value clears."""


class SetPeople(Edit):
    """Adds those who are new, and changes only what is given for the others."""

    people: dict[str, dict[str, str]]
    disabled: frozenset[str] = frozenset()

    async def made_to(self, draft: Draft) -> Access:
        return await _with_people(draft, self.people, self.disabled)


class OfPerson(Edit):
    email: Lower

    def account(self, draft: Draft) -> Account:
        return _account(draft, self.email)


class AddUser(OfPerson):
    details: Settings = {}

    @property
    def summary(self) -> str:
        return f"Add {self.email}."

    async def made_to(self, draft: Draft) -> Access:
        if self.email in draft.access.people:
            raise Refusal(f"{self.email} has an account already. Change it with `user set`.")
        return await _with_people(draft, {self.email: self.details})


class SetUser(OfPerson):
    details: Settings

    @property
    def summary(self) -> str:
        return f"Change {self.email}."

    async def made_to(self, draft: Draft) -> Access:
        return await _with_people(draft, {self.account(draft).email: self.details})


class DisableUser(OfPerson):
    @property
    def summary(self) -> str:
        return f"Disable {self.email}."

    async def made_to(self, draft: Draft) -> Access:
        return _replacing(draft.access, [replace(self.account(draft), active=False)])


class EnableUser(OfPerson):
    @property
    def summary(self) -> str:
        return f"Enable {self.email}."

    async def made_to(self, draft: Draft) -> Access:
        return _replacing(draft.access, [replace(self.account(draft), active=True)])


class RemoveUser(OfPerson):
    @property
    def summary(self) -> str:
        return f"Remove {self.email}."

    async def made_to(self, draft: Draft) -> Access:
        gone, access = self.account(draft), draft.access
        return access.but(
            people={email: account for email, account in access.people.items() if account != gone},
            grants={key: grant for key, grant in access.grants.items() if grant.account_id != gone.id},
        )


class OfGroup(Edit):
    group: Lower
    emails: Values = []

    def members(self, draft: Draft) -> list[Account]:
        if self.group == EVERYONE:
            raise Refusal("The group everyone always holds the whole company, so it cannot be changed.")
        return [_account(draft, email) for typed in self.emails for email in typed.lower().split()]


class AddGroup(OfGroup):
    @property
    def summary(self) -> str:
        return f"Put {listed(self.emails)} in {self.group}." if self.emails else f"Add the group {self.group}."

    async def made_to(self, draft: Draft) -> Access:
        validated({"groups": [self.group]})
        joined = [replace(account, groups=account.groups | {self.group}) for account in self.members(draft)]
        await _check_filters(draft, joined)
        return _replacing(draft.access, joined).but(groups={**draft.access.groups, self.group: True})


class RemoveGroup(OfGroup):
    @property
    def summary(self) -> str:
        return f"Take {listed(self.emails)} out of {self.group}." if self.emails else f"Remove the group {self.group}."

    async def made_to(self, draft: Draft) -> Access:
        check_group(self.group, draft.access.groups)
        leaving = self.members(draft) or draft.state.accounts
        access = _replacing(draft.access, [replace(a, groups=a.groups - {self.group}) for a in leaving])
        if self.emails:
            return access
        return access.but(
            groups={group: True for group in access.groups if group != self.group},
            grants={key: grant for key, grant in access.grants.items() if grant.group != self.group},
        )


def _account(draft: Draft, email: str) -> Account:
    if email not in draft.access.people:
        raise no_account(email)
    return draft.access.people[email]


def _replacing(access: Access, accounts: Sequence[Account]) -> Access:
    return access.but(
        people=access.people | {account.email: account for account in accounts},
        groups=access.groups | {group: True for account in accounts for group in account.groups},
    )


async def _with_people(draft: Draft, people: Mapping[str, Details], disabled: frozenset[str] = frozenset()) -> Access:
    known, grants = draft.access.people, draft.access.grants.values()
    in_use = [
        *(name for a in known.values() for name in a.attributes),
        *(n for g in grants if g.rows for n in g.rows.attributes),
    ]
    spellings = {name.lower(): name for name in in_use}
    entries = {
        email: _entry(known.get(email), details, spellings) | {"active": email not in disabled}
        for email, details in people.items()
    }
    accounts = bind_people(validated({"people": entries}), [], draft.state.accounts)
    await _check_filters(draft, [account for account in accounts if account != known.get(account.email)])
    return _replacing(draft.access, accounts)


def _entry(old: Account | None, details: Details, spellings: Mapping[str, str]) -> dict[str, Any]:
    old = old or Account("", "", "viewer")
    role, groups, attributes = str(old.role), sorted(old.groups), dict(old.attributes)
    for name, text in details.items():
        if name.lower() == "role":
            role = unicodedata.normalize("NFKC", text).strip(" .").lower() or role
        elif name.lower() in ("group", "groups"):
            groups = values_in(text)
        else:
            name = spellings.get(name.lower(), name)
            attributes[name] = _typed(values_in(text), attributes.get(name, ()))
    return {"role": role, "groups": groups, "attributes": {name: vs for name, vs in attributes.items() if vs}}


def _typed(texts: Sequence[str], old: Sequence[AttributeValue]) -> tuple[AttributeValue, ...]:
    """Digits stay text, which fits a column of numbers as well as one of codes such as 007."""
    meanings = {"true": True, "false": False} | {
        str(value).lower(): value for value in old if not isinstance(value, str)
    }
    return tuple(meanings.get(text.lower(), text) for text in texts)


async def _check_filters(draft: Draft, accounts: Sequence[Account]) -> None:
    """A value that does not fit its row filter would silently admit no rows."""
    for grant in draft.access.grants.values():
        if grant.rows and grant.rows.attributes:
            await _check_filter(draft, grant, [a for a in accounts if a.role != "admin" and grant.reaches(a)])


async def _check_filter(draft: Draft, grant: Grant, accounts: Sequence[Account]) -> None:
    if not (accounts and grant.rows):
        return
    workspace = draft.state.workspace
    table, samples = workspace.tables[grant.table_id], [account.attributes for account in accounts]
    try:
        await draft.engine.check_row_filter(table, grant.rows.sql, whole_catalog(workspace), samples)
    except Refusal as refusal:
        if len(accounts) == 1:
            raise Mistake(("people", accounts[0].email), f"In the row filter on {table.name}: {refusal}") from None
        for half in (accounts[: len(accounts) // 2], accounts[len(accounts) // 2 :]):  # to find whose value it is
            await _check_filter(draft, grant, half)
