"""Finds the tables that some words are about, among those that a person can see."""

import re

from core.data.catalog import VisibleTable
from core.workspace.view import View


def words_of(text: str) -> set[str]:
    """Splits snake_case and CamelCase too, and drops a plural's ending."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {re.sub(r"(?<=\w\w)(ies|y|es|e|s)$", "", word) for word in re.findall(r"[^\W_]+", spaced)}


def rank_tables(view: View, text: str) -> list[VisibleTable]:
    """The tables that match at all, best first."""
    wanted = words_of(text)

    def score(visible: VisibleTable) -> int:
        columns = " ".join(column.name for column in visible.table.columns)
        described = " ".join(view.descriptions(visible.table.id).values())
        return sum(
            weight * len(wanted & words_of(part)) for weight, part in ((5, visible.name), (2, columns), (1, described))
        )

    scored = [(score(visible), visible) for visible in view.catalog.visible.values()]
    return [visible for points, visible in sorted(scored, key=lambda pair: -pair[0]) if points]
