"""The tables that one reader can see, under the names they go by for that reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.access.grants import Mask
from core.access.policy import Policy, Rule
from core.data.masks import columns_seen
from core.data.rows import Column
from core.data.table import MY, SHARED, Table, quote_name
from core.errors import Refusal

RESERVED_SCHEMAS = frozenset({"information_schema", "memory", "pg_catalog", "system", "temp"})
"""DuckDB's own names. The table of a source so named is qualified inside one pair of quotes: `"temp.orders"`."""


@dataclass(frozen=True)
class VisibleTable:
    table: Table
    rules: tuple[Rule, ...]
    qualified: bool
    """Whether it goes by `source.table`: it is private, or the bare name does not mean it alone."""

    @property
    def name(self) -> str:
        return f"{self.table.source}.{self.table.name}" if self.qualified else self.table.name

    @property
    def sql_name(self) -> str:
        if self.table.source.lower() in RESERVED_SCHEMAS:
            return quote_name(self.name)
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

    @property
    def columns(self) -> tuple[Column, ...]:
        """With the types that the reader's queries meet: a partial or hashed column is text."""
        return columns_seen(self.table.columns, self.rules)


class Catalog:
    def __init__(self, tables: Mapping[str, Table], policy: Policy) -> None:
        self.all_tables = tables
        """Hidden ones too, by id, since a row filter may consult them. Never show these to the reader."""
        self._left_out: dict[str, str] = {}
        seen = sorted((tables[id_] for id_ in policy if id_ in tables), key=lambda t: (t.name.lower(), t.source))
        alike: dict[str, list[Table]] = {}
        for table in seen:
            alike.setdefault(table.name.lower(), []).append(table)
        self.visible = {
            t.id: VisibleTable(t, policy[t.id], t.is_private or _foremost(alike[t.name.lower()]) != [t]) for t in seen
        }

    @cached_property
    def _by_name(self) -> dict[str, list[VisibleTable]]:
        by_name: dict[str, list[VisibleTable]] = {}
        for visible in self.visible.values():
            for name in (visible.table.name, f"{visible.table.source}.{visible.table.name}"):
                by_name.setdefault(name.lower(), []).append(visible)
        return by_name

    def find(self, name: str) -> VisibleTable:
        """The table called `table` or `source.table`, in any letter case. A hidden one reads as missing."""
        if self.is_left_out(name):
            raise Refusal(f"{self._left_out[name.lower()]} is private. Publish it before building on it.")
        return _only(name, self._by_name.get(name.lower(), []))

    def is_left_out(self, name: str) -> bool:
        """Whether it names one of the reader's private tables, which `without_private` took away."""
        return name.lower() in self._left_out and name.lower() not in self._by_name

    def resolve(self, path: Sequence[str]) -> VisibleTable:
        """The table that a name in SQL means, given in its parts. `main` stands for any source, unless one has it."""
        written, name = ".".join(path), path[-1].lower()
        candidates = self._by_name.get(name, [])
        match [part.lower() for part in path[:-1]]:
            case []:
                return _only(written, [each for each in candidates if each.table.name.lower() == name] or candidates)
            case [source]:
                named = [each for each in candidates if each.table.name.lower() == name]
                in_source = [each for each in named if each.table.source.lower() == source]
                return _only(written, in_source or (named if source == "main" else []))
            case _:
                return _only(written, [])

    def behind(self, visible: VisibleTable) -> list[Table]:
        """The table itself and those that its row filters consult, which may be hidden."""
        ids = [id_ for rule in visible.rules if rule.rows for _, id_ in rule.rows.consults]
        return [visible.table, *(self.all_tables[id_] for id_ in ids if id_ in self.all_tables)]

    def without_private(self) -> "Catalog":
        """What shared definitions may be built on."""
        shared = Catalog(self.all_tables, {id_: v.rules for id_, v in self.visible.items() if not v.table.is_private})
        shared._left_out = {name: v.name for name, found in self._by_name.items() for v in found if v.table.is_private}
        return shared

    def narrowed_to(self, sql: str) -> "Catalog":
        """Only the tables whose names occur in this text. It resolves the SQL alike, and is cheap to send."""
        text = _unquoted(sql)
        named = [visible for name, visible in self._spellings if name in text]
        tables = {table.id: table for visible in named for table in self.behind(visible)}
        return Catalog(tables, {visible.table.id: visible.rules for visible in named})

    @cached_property
    def _spellings(self) -> list[tuple[str, VisibleTable]]:
        return [(_unquoted(visible.table.name), visible) for visible in self.visible.values()]


def _unquoted(text: str) -> str:
    return text.casefold().replace('"', "").replace("'", "")


def _foremost(tables: Sequence[Table]) -> list[Table]:
    """A source's table comes first, then a published one, so that making a table changes no one else's queries."""
    if len(tables) == 1:
        return list(tables)
    ranks = [{SHARED: 1, MY: 2}.get(table.source, 0) for table in tables]
    return [table for table, rank in zip(tables, ranks, strict=True) if rank == min(ranks)]


def _only(name: str, matches: Sequence[VisibleTable]) -> VisibleTable:
    foremost = _foremost([visible.table for visible in matches])
    match [visible for visible in matches if visible.table in foremost]:
        case [visible]:
            return visible
        case []:
            raise Refusal(f"There is no table named {name}.")
        case several:
            raise Refusal(f"{name} could be {' or '.join(visible.name for visible in several)}. Say which.")
