"""What one person sees of the workspace, at one moment."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache, partial
from typing import Generic, TypeVar, get_args
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from core.access.clearance import is_cleared
from core.access.grants import Grant
from core.access.made import without_uncleared
from core.access.policy import WHOLE, Footprint, Policy, policy_of, policy_of_group
from core.clock import Clock
from core.data.catalog import Catalog
from core.errors import Refusal
from core.linking.account import EVERYONE, Account
from core.linking.accounts import active_account
from core.semantic.layer import Layer
from core.semantic.periods import Calendar
from core.workspace.rules import Options, Weekday, Workspace
from core.workspace.sight import Extent, Sight
from core.workspace.stored import current_revision, load_workspace

T = TypeVar("T")

_KEPT = 256


@dataclass(frozen=True)
class View:
    account: Account
    workspace: Workspace
    sight: Sight
    calendar: Calendar

    @property
    def catalog(self) -> Catalog:
        return self.sight.catalog

    @property
    def layer(self) -> Layer:
        return self.sight.layer

    @property
    def options(self) -> Options:
        return self.workspace.rules.options

    def descriptions(self, table_id: str) -> Mapping[str, str]:
        return self.workspace.rules.descriptions.get(table_id, {})

    def is_cleared(self, footprint: Footprint) -> bool:
        return self.account.role == "admin" or is_cleared(self.sight.policy, footprint)

    def require_clearance(self, footprint: Footprint) -> None:
        if not self.is_cleared(footprint):
            raise Refusal("Your access does not cover that result. Ask the question again for what you can see.")

    def when(self, moment: datetime) -> str:
        local = moment.astimezone(self.calendar.now.tzinfo)
        return f"today at {local:%H:%M}" if local.date() == self.calendar.now.date() else f"{local.day} {local:%B %Y}"


@dataclass(frozen=True)
class _Keyed(Generic[T]):
    """Stands for all values with the same key."""

    key: Hashable
    value: T = field(compare=False)


class Snapshot:
    """One revision of the workspace, with the sights worked out from it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._extents = lru_cache(_KEPT)(partial(Extent, workspace, workspace.rules.definitions))
        self._sights = lru_cache(_KEPT)(lambda policy: self._new_sight(policy.value))
        self._sights_by_account = lru_cache(_KEPT)(lambda account: self.sight(self.policy(account.value)))
        self._footprints = {table.id: table.footprint for table in workspace.tables.values() if table.footprint}
        live = {table.id for table in workspace.tables.values() if table.live}
        self._grants = [grant.without_hashes() if grant.table_id in live else grant for grant in workspace.rules.grants]
        self._places: dict[str | None, list[int]] = {}
        """Where the grants to each group or account stand among them all."""
        for place, grant in enumerate(self._grants):
            self._places.setdefault(grant.group or grant.account_id, []).append(place)
        self._attributes = sorted({name for grant in self._grants if grant.rows for name in grant.rows.attributes})
        self._owned: dict[str, Policy] = {}
        owners = {table.id: table.owner for table in workspace.tables.values() if table.owner}
        for table_id, owner in (workspace.rules.dropped | owners).items():
            self._owned.setdefault(owner, {})[table_id] = WHOLE

    def policy(self, account: Account) -> Policy:
        shared = (table.id for table in self.workspace.tables.values() if not table.is_private)
        policy = policy_of(account, self._grants_near(account), shared) | self._owned.get(account.id, {})
        return policy if account.role == "admin" else without_uncleared(policy, self._footprints)

    def policies_of(self, accounts: Iterable[Account]) -> list[Policy]:
        """Thousands of people come down to fewer distinct policies, so work each out once."""
        return [self.policy(account.value) for account in dict.fromkeys(map(self._keyed, accounts))]

    def policy_of_group(self, group: str) -> Policy:
        return without_uncleared(policy_of_group(group, self._grants), self._footprints)

    def sight_of(self, account: Account) -> Sight:
        return self._sights_by_account(self._keyed(account))

    def sights_of(self, accounts: Iterable[Account]) -> list[Sight]:
        """These are not kept, or one large audience would push out the sights of those who are asking."""
        return [self._new_sight(policy) for policy in self.policies_of(accounts)]

    def sight_of_group(self, group: str) -> Sight:
        return self.sight(self.policy_of_group(group))

    def sight(self, policy: Policy) -> Sight:
        limits = repr([(id_, rules) for id_, rules in policy.items() if rules is not WHOLE])
        return self._sights(_Keyed((frozenset(policy), limits), policy))

    def _new_sight(self, policy: Policy) -> Sight:
        return Sight(policy, self._extents(frozenset(policy)))

    def _grants_near(self, account: Account) -> list[Grant]:
        """All that could reach it, in their order."""
        places = (place for to in {EVERYONE, account.id, *account.groups} for place in self._places.get(to, ()))
        return [self._grants[place] for place in sorted(places)]

    def _keyed(self, account: Account) -> _Keyed[Account]:
        """By all that its policy depends on. Values go by repr, since Python holds 1 and True equal."""
        own = account.id if account.id in self._places or account.id in self._owned else None
        groups = frozenset(group for group in account.groups if group in self._places)
        values = repr([account.attributes.get(name) for name in self._attributes])
        return _Keyed((account.role == "admin", own, groups, values), account)


class Views:
    """Reads the account afresh each time, and the workspace only when its revision has moved."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._snapshot: Snapshot | None = None

    def snapshot(self, tx: Connection) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is None or snapshot.workspace.revision != current_revision(tx):
            snapshot = self._snapshot = Snapshot(load_workspace(tx))
        return snapshot

    def of(self, tx: Connection, account_id: str) -> View:
        account = active_account(tx, account_id)
        snapshot = self.snapshot(tx)
        options = snapshot.workspace.rules.options
        now = self._clock().astimezone(ZoneInfo(options.timezone))
        calendar = Calendar(now, get_args(Weekday).index(options.week_starts))
        return View(account, snapshot.workspace, snapshot.sight_of(account), calendar)
