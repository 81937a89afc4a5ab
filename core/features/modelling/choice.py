"""Which tables a person means."""

import re

from core.data.catalog import VisibleTable
from core.errors import NotUnderstood, Refusal
from core.workspace.view import View


def tables_meant(view: View, words: str) -> list[VisibleTable]:
    """`words` lists tables and sources, or is "all"."""
    found: dict[str, VisibleTable] = {}
    for name in (each.strip('"`') for each in re.split(r"\s*,\s*(?:and\s+)?|\s+and\s+", words.strip(), flags=re.I)):
        shared = (visible for visible in view.catalog.visible.values() if not visible.table.is_private)
        tables = [visible for visible in shared if name.lower() in ("all", visible.table.source.lower())]
        if not tables and name.lower() == "all":
            raise Refusal("You have not been granted any shared data yet. Ask an admin.")
        try:
            found |= {visible.table.id: visible for visible in tables or [view.catalog.find(name)]}
        except Refusal as refusal:
            raise NotUnderstood(f"{refusal} Name tables from `tables`, or a source, or say “model all”.") from None
    return list(found.values())
