"""What one reader's grants come to, and what a query read under them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from core.access.grants import Grant, Mask, RowFilter
from core.linking.account import EVERYONE, Account, AttributeValue


@dataclass(frozen=True)
class Rule:
    """One grant on one table, with the reader's attributes filled in."""

    rows: RowFilter | None = None
    values: tuple[tuple[str, tuple[AttributeValue, ...]], ...] = ()
    """The reader's values for each attribute that `rows` names. With none for one of them, no row is admitted."""
    masks: tuple[tuple[str, Mask], ...] = ()

    def mask_on(self, column: str) -> Mask | None:
        return next((mask for name, mask in self.masks if name.lower() == column.lower()), None)


WHOLE = (Rule(),)
"""The rules of a reader who sees every cell."""

Policy = dict[str, tuple[Rule, ...]]
"""By table id. A table that is not in it is hidden."""


@dataclass(frozen=True)
class Read:
    table_id: str
    columns: frozenset[str]
    rules: tuple[Rule, ...]
    """The rules it was read under."""
    inherited: bool = False
    """Whether it was read to make a table, rather than by the query at hand."""

    @classmethod
    def naming(cls, table_id: str, columns: Iterable[str] = ()) -> "Read":
        """For text that names a table and shows none of its cells: whoever sees the table at all is cleared."""
        return cls(table_id, frozenset(columns), ())


Footprint = frozenset[Read]


def policy_of(account: Account, grants: Iterable[Grant], table_ids: Iterable[str]) -> Policy:
    if account.role == "admin":
        return dict.fromkeys(table_ids, WHOLE)
    return _add_up(grants_of(account, grants), account.attributes)


def grants_of(account: Account, grants: Iterable[Grant]) -> list[Grant]:
    return [grant for grant in grants if grant.reaches(account)]


def policy_of_group(group: str, grants: Iterable[Grant]) -> Policy:
    """What any member is sure to have. Attributes differ from person to person, so none are assumed."""
    return _add_up((grant for grant in grants if grant.group in (group, EVERYONE)), {})


def _add_up(grants: Iterable[Grant], attributes: Mapping[str, tuple[AttributeValue, ...]]) -> Policy:
    policy: Policy = {}
    for grant in grants:
        if not (grant.rows or grant.masks):
            policy[grant.table_id] = WHOLE
        elif (rules := policy.get(grant.table_id, ())) is not WHOLE:
            names = grant.rows.attributes if grant.rows else ()
            rule = Rule(grant.rows, tuple((name, attributes.get(name, ())) for name in names), grant.masks)
            policy[grant.table_id] = rules if rule in rules else (*rules, rule)
    return policy
