"""What an admin grants."""

from dataclasses import dataclass, replace
from typing import Literal

from core.linking.account import EVERYONE, Account

Mask = Literal["partial", "hash", "redact", "null"]
"""From the most revealing to the least."""


@dataclass(frozen=True)
class RowFilter:
    sql: str
    """A condition as the admin wrote it, in which `:name` stands for the reader's attribute."""
    attributes: tuple[str, ...] = ()
    """The attributes it names."""
    consults: tuple[tuple[str, str], ...] = ()
    """The tables its subqueries read, as (name as written, table id)."""
    columns: tuple[tuple[str, str], ...] | None = None
    """The columns its names could mean when it was checked, as (table id, lower-case name)."""


@dataclass(frozen=True)
class Grant:
    table_id: str
    group: str | None = None
    account_id: str | None = None
    """A grant is to a group or to an account, never both."""
    rows: RowFilter | None = None
    masks: tuple[tuple[str, Mask], ...] = ()
    """(column, mask), the column spelled as its table spells it."""
    write: bool = False

    def without_hashes(self) -> "Grant":
        """As it holds on a live table, where `hash` gives null. Clearance must go by what is really shown."""
        return replace(self, masks=tuple((column, "null" if mask == "hash" else mask) for column, mask in self.masks))

    def reaches(self, account: Account) -> bool:
        return self.account_id == account.id or self.group == EVERYONE or self.group in account.groups
