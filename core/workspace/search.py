"""Finds the tables and definitions that some words are about, among those that a person can see."""

import re
from collections.abc import Iterable
from typing import TypeVar

from core.data.catalog import VisibleTable
from core.semantic.definitions import Dimension, Metric
from core.workspace.view import View

Item = TypeVar("Item")


def words_of(text: str) -> set[str]:
    """Splits snake_case and CamelCase too, and drops a plural's ending."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {re.sub(r"(?<=\w\w)(ies|y|es|e|s)$", "", word) for word in re.findall(r"[^\W_]+", spaced)}


def rank_tables(view: View, text: str) -> list[VisibleTable]:
    """The tables that match at all, best first."""

    def parts(visible: VisibleTable) -> tuple[str, str, str]:
        columns = " ".join(column.name for column in visible.table.columns)
        return visible.name, columns, " ".join(view.descriptions(visible.table.id).values())

    return _ranked(((visible, parts(visible)) for visible in view.catalog.visible.values()), text)


def rank_definitions(definitions: Iterable[Metric | Dimension], text: str) -> list[Metric | Dimension]:
    return _ranked(((d, (d.name, " ".join(d.synonyms), d.description)) for d in definitions), text)


def _ranked(items: Iterable[tuple[Item, tuple[str, str, str]]], text: str) -> list[Item]:
    """Each item comes with its name, its other names and its description, which count in that order."""
    wanted = words_of(text)

    def score(parts: tuple[str, str, str]) -> int:
        found = [words_of(part) for part in parts]
        is_exact = bool(wanted) and found[0] == wanted
        return 5 * is_exact + sum(weight * len(wanted & words) for weight, words in zip((5, 2, 1), found, strict=True))

    scored = [(score(parts), item) for item, parts in items]
    return [item for points, item in sorted(scored, key=lambda pair: -pair[0]) if points]
