"""Which tables, columns and definitions go in the prompt: all while they fit, and otherwise the most relevant."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from core.data.catalog import VisibleTable
from core.data.rows import Column
from core.semantic.definitions import Dimension, Metric
from core.workspace.search import is_key, rank_definitions, tables_under, telling_words, words_of
from core.workspace.view import View

Item = TypeVar("Item")

_BUDGET = 4_500
"""Tokens for all that the prompt says about the data."""
_FOR_TABLES, _FOR_DEFINITIONS = 3_000, 1_000
"""When not everything fits. What they leave goes to the columns' descriptions and sample values."""
_MOST_COLUMNS = 60
_MOST_WITH_NOTES = 16
_TOKEN = re.compile(r"[_(.]?(?:[A-Z]?[a-z]{1,8}|[A-Z]{1,7})|\d{1,3}|\S")


@dataclass(frozen=True)
class Fitted:
    tables: list[VisibleTable]
    """A very wide one holds only some of its columns."""
    by_relevance: list[VisibleTable]
    """Those whose columns get notes, as long as there is room."""
    definitions: list[Metric | Dimension]
    room: int
    """The tokens left for those notes."""


def fit(view: View, about: str, chosen: Iterable[str] = ()) -> Fitted:
    visible, layer = view.catalog.visible, view.layer
    defined: list[Metric | Dimension] = [*layer.metrics.values(), *layer.dimensions.values()]
    relevant = view.sight.extent.index.relevant(about, sorted(visible.keys() & set(chosen)))
    ranked = list(({table_id: visible[table_id] for table_id in relevant} | visible).values())

    def cost(table: VisibleTable) -> int:
        joins = (f"{table.name}.{j.from_column} -> " * 2 for j in layer.joins if j.from_table_id == table.table.id)
        columns = (f"{column.name} {column.type}," for column in table.columns)
        about_it = view.descriptions(table.table.id).get("", "")
        return tokens(" ".join((table.name, *columns, *joins, about_it))) + 12 * table.filtered + 3 * len(table.masks)

    everything, room = _within(_BUDGET, ranked, cost)
    if len(everything) == len(visible):
        definitions, room = _within(room, defined, _cost_of_definition)
        if len(definitions) == len(defined):
            return Fitted(list(visible.values()), ranked, defined, room)

    tables, room = _within(_FOR_TABLES, (_narrowed(view, table, about) for table in ranked), cost)
    ids = {table.table.id for table in tables}
    usable = [definition for definition in defined if tables_under(definition, layer) <= ids]
    foremost = dict.fromkeys([*rank_definitions(usable, about), *usable])
    definitions, room = _within(room + _FOR_DEFINITIONS, foremost, _cost_of_definition)
    return Fitted(tables, tables[:_MOST_WITH_NOTES], definitions, room + _BUDGET - _FOR_TABLES - _FOR_DEFINITIONS)


def tokens(text: str) -> int:
    """An estimate, since each model has its own tokenizer."""
    return len(_TOKEN.findall(text))


def _within(room: int, items: Iterable[Item], cost: Callable[[Item], int]) -> tuple[list[Item], int]:
    """The first items that fit, and the room that they leave. A few that are too large are passed over."""
    taken, misses = [], 0
    for item in items:
        if (needed := cost(item)) <= room:
            taken.append(item)
            room -= needed
        elif (misses := misses + 1) > 3:
            break
    return taken, room


def _cost_of_definition(definition: Metric | Dimension) -> int:
    return 12 + tokens(" ".join((definition.name, definition.sql or "", *definition.synonyms, definition.description)))


def _narrowed(view: View, visible: VisibleTable, about: str) -> VisibleTable:
    """Keeps a few keys and dates, the columns that the words name, and then the first."""
    columns = visible.table.columns
    if len(columns) <= _MOST_COLUMNS:
        return visible
    wanted, described = telling_words(about), view.descriptions(visible.table.id)

    def relevance(column: Column) -> int:
        return 2 * len(wanted & words_of(column.name)) + len(wanted & words_of(described.get(column.name, "")))

    links = [column for column in columns if column.is_time or is_key(column.name)][: _MOST_COLUMNS // 6]
    others = sorted((column for column in columns if column not in links), key=relevance, reverse=True)
    kept = {*links, *others[: _MOST_COLUMNS - len(links)]}
    return replace(visible, table=replace(visible.table, columns=tuple(c for c in columns if c in kept)))
