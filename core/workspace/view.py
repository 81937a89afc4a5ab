"""What one person sees of the workspace, at one moment."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import get_args
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from core.access.clearance import is_cleared
from core.access.made import without_uncleared
from core.access.policy import WHOLE, Footprint, Policy, Rule, policy_of, policy_of_group
from core.clock import Clock
from core.data.catalog import Catalog
from core.data.engine import Queried
from core.errors import Refusal
from core.linking.account import Account
from core.linking.accounts import active_account
from core.semantic.layer import Layer
from core.semantic.periods import Calendar
from core.workspace.rules import Options, Weekday, Workspace
from core.workspace.search import TableIndex
from core.workspace.stored import current_revision, load_workspace


@dataclass(frozen=True)
class Sight:
    """Shared by all whose grants come to the same policy, for as long as the workspace stays as it is."""

    policy: Policy
    catalog: Catalog
    layer: Layer
    descriptions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Of hidden tables too. Never show these to the reader."""
    remembered: dict[str, tuple[Queried, datetime | None]] = field(default_factory=dict)
    """By SQL, each with when it goes stale, if ever."""

    @cached_property
    def index(self) -> TableIndex:
        return TableIndex(self.layer, self.descriptions)

    @cached_property
    def names(self) -> frozenset[str]:
        """Of every table, column and definition in sight."""
        tables = [visible.table for visible in self.catalog.visible.values()]
        columns = (column.name for table in tables for column in table.columns)
        names = {*(table.name for table in tables), *columns, *self.layer.metrics, *self.layer.dimensions}
        return frozenset(map(spoken_form, names)) - {""}


def spoken_form(text: str) -> str:
    """annual_pay, AnnualPay and "Annual pay" all read alike."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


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


class Snapshot:
    """One revision of the workspace, with the sights worked out from it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._sights = lru_cache(maxsize=256)(partial(_sight, workspace))
        self._footprints = {table.id: table.footprint for table in workspace.tables.values() if table.footprint}
        live = {table.id for table in workspace.tables.values() if table.live}
        self._grants = [grant.without_hashes() if grant.table_id in live else grant for grant in workspace.rules.grants]
        self._owned: dict[str, Policy] = {}
        owners = {table.id: table.owner for table in workspace.tables.values() if table.owner}
        for table_id, owner in (workspace.rules.dropped | owners).items():
            self._owned.setdefault(owner, {})[table_id] = WHOLE

    def policy(self, account: Account) -> Policy:
        shared = (table.id for table in self.workspace.tables.values() if not table.is_private)
        policy = policy_of(account, self._grants, shared) | self._owned.get(account.id, {})
        return policy if account.role == "admin" else without_uncleared(policy, self._footprints)

    def policies_of(self, accounts: Iterable[Account]) -> list[Policy]:
        """Thousands of people come down to a few distinct policies, so work each out once."""
        named = {grant.account_id for grant in self.workspace.rules.grants} | self._owned.keys()
        alike = {(a.role, a.groups, repr(a.attributes), a.id if a.id in named else ""): a for a in accounts}
        return [self.policy(account) for account in alike.values()]

    def policy_of_group(self, group: str) -> Policy:
        return without_uncleared(policy_of_group(group, self._grants), self._footprints)

    def sights_of(self, accounts: Iterable[Account]) -> list[Sight]:
        return [self.sight(policy) for policy in self.policies_of(accounts)]

    def sight_of_group(self, group: str) -> Sight:
        return self.sight(self.policy_of_group(group))

    def sight(self, policy: Policy) -> Sight:
        return self._sights(tuple(policy.items()))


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
        return View(account, snapshot.workspace, snapshot.sight(snapshot.policy(account)), calendar)


def _sight(workspace: Workspace, rules: tuple[tuple[str, tuple[Rule, ...]], ...]) -> Sight:
    policy = dict(rules)
    catalog = Catalog(workspace.tables, policy)
    layer = Layer(workspace.rules.definitions, catalog, workspace.rules.options.currency)
    return Sight(policy, catalog, layer, workspace.rules.descriptions)
