"""The tables that one reader can see, under the names they go by for that reader."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from core.access.grants import Mask
from core.access.policy import Policy, Rule
from core.data.table import Table, quote_name
from core.errors import Refusal


@dataclass(frozen=True)
class VisibleTable:
    table: Table
    rules: tuple[Rule, ...]
    qualified: bool
    """Whether the reader sees another table of this name, so that it must be called `source.table`."""

    @property
    def name(self) -> str:
        return f"{self.table.source}.{self.table.name}" if self.qualified else self.table.name

    @property
    def sql_name(self) -> str:
        name = quote_name(self.table.name)
        return f"{quote_name(self.table.source)}.{name}" if self.qualified else name

    @property
    def filtered(self) -> bool:
        return all(rule.rows for rule in self.rules)

    @property
    def masks(self) -> dict[str, Mask]:
        """The columns that are, or may be, masked in some row that the reader sees."""
        open_rules = [dict(rule.masks) for rule in self.rules if not rule.rows]
        masks = {column: mask for rule in self.rules for column, mask in rule.masks}
        return {column: mask for column, mask in masks.items() if all(column in rule for rule in open_rules)}


class Catalog:
    def __init__(self, tables: Mapping[str, Table], policy: Policy) -> None:
        self.all_tables = tables
        """Hidden ones too, by id, since a row filter may consult them. Never show these to the reader."""
        seen = sorted((tables[id_] for id_ in policy if id_ in tables), key=lambda t: (t.name.lower(), t.source))
        names = Counter(table.name.lower() for table in seen)
        self.visible = {t.id: VisibleTable(t, policy[t.id], names[t.name.lower()] > 1) for t in seen}

    @cached_property
    def _by_name(self) -> dict[str, list[VisibleTable]]:
        by_name: dict[str, list[VisibleTable]] = {}
        for visible in self.visible.values():
            for name in (visible.table.name, f"{visible.table.source}.{visible.table.name}"):
                by_name.setdefault(name.lower(), []).append(visible)
        return by_name

    def find(self, name: str) -> VisibleTable:
        """The table called `table` or `source.table`, in any letter case. A hidden one reads as missing."""
        match self._by_name.get(name.lower(), []):
            case [visible]:
                return visible
            case []:
                raise Refusal(f"There is no table named {name}.")
            case several:
                raise Refusal(f"{name} could be {' or '.join(visible.name for visible in several)}. Say which.")
