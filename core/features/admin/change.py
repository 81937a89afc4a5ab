"""A change to who may see and do what, as the entries it takes away and those it puts in their place."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import JsonValue
from sqlalchemy import Connection

from core.access.grants import Grant
from core.actions.plan import Decision, Effect
from core.errors import Refusal
from core.linking.account import EVERYONE, Account
from core.linking.links import restore_links
from core.store.columns import dumps
from core.workspace.apply import State
from core.workspace.rules import AgentPolicy, Channel, Strict


class Access(Strict):
    """Each entry is keyed so that it can be compared, and replaced, by itself."""

    people: dict[str, Account]
    groups: dict[str, bool]
    grants: dict[str, Grant]
    channels: dict[str, Channel]
    policy: dict[str, JsonValue]

    @classmethod
    def of(cls, state: State) -> "Access":
        rules = state.workspace.rules
        return cls.model_construct(
            people={account.email: account for account in state.accounts},
            groups=dict.fromkeys(rules.groups, True),
            grants={dumps(grant): grant for grant in rules.grants},
            channels=rules.channels,
            policy=rules.options.policy.model_dump(mode="json"),
        )

    def without(self, other: "Access") -> "Access":
        differing: dict[str, Any] = {
            section: {key: entry for key, entry in entries.items() if entry != getattr(other, section).get(key, ...)}
            for section, entries in self
        }
        return self.model_copy(update=differing)

    def swapped(self, taken: "Access", put: "Access") -> "Access":
        """Refuses unless all that is touched still stands as it did."""
        sections = {}
        for section, entries in self:
            old, new = getattr(taken, section), getattr(put, section)
            for key in old | new:
                if entries.get(key, ...) != old.get(key, ...):
                    what = "one of these grants" if section == "grants" else key
                    raise Refusal(f"Someone has changed {what} meanwhile.")
            sections[section] = {key: entry for key, entry in entries.items() if key not in old} | new
        return self.model_copy(update=sections)

    def put_into(self, state: State) -> State:
        rules = state.workspace.rules
        parts = {
            "groups": tuple(sorted(self.groups)),
            "grants": tuple(self.grants.values()),
            "channels": self.channels,
            "options": rules.options.model_copy(update={"policy": AgentPolicy.model_validate(self.policy)}),
        }
        accounts = [self.people[email] for email in sorted(self.people)]
        return State(replace(state.workspace, rules=rules.model_copy(update=parts)), accounts)

    def but(self, **sections: Mapping[str, object]) -> "Access":
        return self.model_copy(update=sections)


class AccessChange(Effect):
    name: ClassVar[str] = "access"

    taken: Access
    put: Access

    @classmethod
    def between(cls, old: State, new: State) -> "AccessChange":
        before, after = Access.of(old), Access.of(new)
        return cls(taken=before.without(after), put=after.without(before))

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        return _swap(tx, decision, self.taken, self.put)

    def undo(self, tx: Connection, decision: Decision) -> str:
        for email in self.taken.people.keys() - self.put.people.keys():
            restore_links(tx, self.taken.people[email].id)
        return _swap(tx, decision, self.put, self.taken)


def check_whole(state: State) -> None:
    """Nothing may name a group, an account or a table that is not there."""
    rules, ids = state.workspace.rules, {account.id for account in state.accounts}
    groups = {EVERYONE, *rules.groups}
    for group, named_by in _uses_of_groups(state):
        if group not in groups:
            raise Refusal(f"{named_by} needs the group {group}. Change that first.")
    for grant in rules.grants:
        if grant.account_id and grant.account_id not in ids:
            raise Refusal("That would leave a grant to a person who has no account.")
        if grant.table_id not in state.workspace.tables:
            raise Refusal("A table that it grants is gone.")


def check_admin_stays(new: State, admin: Account) -> None:
    """For chat only. The operator can always make a new admin."""
    if not any(account.active and account.role == "admin" for account in new.accounts):
        raise Refusal("That would leave no active admin. Make someone else an admin first.")
    if not any(account.active and account.id == admin.id for account in new.accounts):
        raise Refusal("You cannot disable or remove your own account. Ask another admin.")


def _swap(tx: Connection, decision: Decision, taken: Access, put: Access) -> str:
    old = State.load(tx)
    new = Access.of(old).swapped(taken, put).put_into(old)
    check_whole(new)
    check_admin_stays(new, decision.asker.account)
    return " ".join(new.save(tx, old, decision.departures, decision.now))


def _uses_of_groups(state: State) -> Iterator[tuple[str, str]]:
    rules = state.workspace.rules
    yield from ((group, "The policy") for group in rules.options.policy.who)
    yield from ((channel.audience, f"The channel {name}") for name, channel in rules.channels.items())
    yield from ((grant.group, "A grant") for grant in rules.grants if grant.group)
    yield from ((group, account.email) for account in state.accounts for group in account.groups)
