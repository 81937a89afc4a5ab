"""Finding out what data there is."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.data.catalog import VisibleTable
from core.rendering.formats import counted, listed
from core.rendering.reply import Fact, Reply
from core.semantic.definitions import Dimension, Metric
from core.workspace.profile import profile_table
from core.workspace.reader import Reader
from core.workspace.search import rank_definitions, words_of
from core.workspace.view import View

Item = TypeVar("Item")

NOTHING_GRANTED = "You have not been granted any data yet. Ask an admin."

_PAGE = 40
_FOUND = 10
_COLUMNS_NAMED = 8
_DESCRIBE = r'describe\s+(?!(?:it|this|that)\W*$)"?(?P<table>[^\s"]+|(?<=")[^"]+)"?'
_SEARCH = r"search(?!.*\s(?:by|per|last|named|called)\s)\s+(?:for\s+)?(?P<words>\S+(?:\s+\S+){0,2})"


class Search(Arguments):
    words: str = Field(max_length=500)


class Page(Arguments):
    page: int = Field(1, ge=1)


class OfTable(Arguments):
    table: str


class Browsing:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def actions(self) -> list[Action[Any]]:
        return [
            Action(
                "list_tables",
                Page,
                list_tables,
                command=Command("tables", r"tables(?: (?P<page>\d+))?", "The tables you can see"),
            ),
            Action(
                "list_metrics",
                Page,
                list_metrics,
                command=Command("metrics", r"metrics(?: (?P<page>\d+))?", "The company's verified metrics"),
            ),
            Action(
                "describe_table",
                OfTable,
                self.describe,
                command=Command("describe TABLE", _DESCRIBE, "A table's columns"),
                tool=Tool(
                    "A table's columns, with typical values and descriptions. Only needed if it is not listed.",
                    starters=("explain",),
                ),
            ),
            Action(
                "search_catalog",
                Search,
                search,
                command=Command("search WORDS", _SEARCH, "Find tables and metrics"),
                tool=Tool("Find tables, columns, metrics and dimensions by name or description."),
            ),
        ]

    async def describe(self, call: Call, arguments: OfTable) -> Reply:
        visible = call.view.catalog.find(arguments.table)
        profile = await profile_table(self._reader, call.view, visible)
        described = call.view.descriptions(visible.table.id)
        facts = (
            Fact(label=c.name, value=" · ".join(filter(None, (c.type, profile.notes(c.name, visible, described)))))
            for c in visible.columns
        )
        text = f"{visible.name} has {_size(visible)}. {described.get('', '')}".strip()
        return Reply(text=text, facts=tuple(facts), footprint=profile.footprint)


async def list_tables(call: Call, arguments: Page) -> Reply:
    if not (tables := list(call.view.catalog.visible.values())):
        return Reply(text=NOTHING_GRANTED)
    return _paged(tables, partial(_table, call.view), arguments.page, "table")


async def list_metrics(call: Call, arguments: Page) -> Reply:
    layer = call.view.layer
    if not layer.metrics:
        return Reply(text="No metrics are defined on the data you can see. An admin adds them in the workspace file.")
    reply = _paged(list(layer.metrics.values()), _defined, arguments.page, "metric")
    return reply.but(footer=(f"Split or filter them by: {', '.join(layer.dimensions)}",) if layer.dimensions else ())


async def search(call: Call, arguments: Search) -> Reply:
    view, wanted = call.view, words_of(arguments.words)
    defined: list[Metric | Dimension] = [*view.layer.metrics.values(), *view.layer.dimensions.values()]
    matching = rank_definitions(defined, arguments.words)
    tables = (await view.sight.extent.indexed()).matching(arguments.words)
    facts = [
        *(_defined(d, f" ({type(d).__name__.lower()})") for d in matching[:_FOUND]),
        *(_table(view, view.catalog.visible[table_id], wanted) for table_id in tables[:_FOUND]),
    ]
    return Reply(
        text=f"{'The best matches for' if facts else 'Nothing matches'} “{arguments.words}”.", facts=tuple(facts)
    )


def _paged(items: Sequence[Item], fact_of: Callable[[Item], Fact], page: int, noun: str) -> Reply:
    pages = -(-len(items) // _PAGE)
    page = min(page, pages)
    more = f" This is page {page} of {pages}." if pages > 1 else ""
    more += f" Say “{noun}s {page + 1}” for the next." if page < pages else ""
    facts = tuple(map(fact_of, items[(page - 1) * _PAGE :][:_PAGE]))
    return Reply(text=f"You can see {counted(len(items), noun)}.{more}", facts=facts)


def _size(visible: VisibleTable) -> str:
    """A filtered table's row count would tell of rows that the reader cannot see."""
    if visible.table.live:
        limited = ", with rows limited to your access" * visible.filtered
        return f"{counted(len(visible.table.columns), 'column')}, read live{limited}"
    rows = "rows limited to your access" if visible.filtered else counted(visible.table.row_count, "row")
    return f"{counted(len(visible.table.columns), 'column')} and {rows}"


def _table(view: View, visible: VisibleTable, wanted: set[str] | None = None) -> Fact:
    columns = [column.name for column in visible.table.columns if wanted and wanted & words_of(column.name)]
    matched = f"Matching columns: {', '.join(columns[:_COLUMNS_NAMED])}" if columns else ""
    described = view.descriptions(visible.table.id).get("", "")
    return Fact(label=visible.name, value=_sentences(described, _size(visible), matched))


def _defined(definition: Metric | Dimension, suffix: str = "") -> Fact:
    ratio = definition.ratio if isinstance(definition, Metric) else None
    formula = f"Defined as {' / '.join(ratio) if ratio else definition.sql}"
    also = (
        f"Also called {listed([f'“{name}”' for name in definition.synonyms], 8, 'or')}" if definition.synonyms else ""
    )
    return Fact(label=definition.name + suffix, value=_sentences(definition.description, formula, also))


def _sentences(*parts: str) -> str:
    return " ".join(part if part[-1] in ".?!" else f"{part}." for part in map(str.strip, parts) if part)
