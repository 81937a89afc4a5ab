"""Text files as context. Each is kept as a private table, so that what a model makes of it is private too."""

import json
from collections.abc import Collection, Sequence

from core.access.policy import Footprint
from core.agent.history import recallable
from core.data.table import Table
from core.missions.turns import Turn
from core.workspace.reader import Reader
from core.workspace.view import View

DOCUMENT = "document "
"""How the fingerprint of such a table starts."""

_MOST_DOCUMENTS = 3


def is_document(table: Table) -> bool:
    return table.fingerprint.startswith(DOCUMENT)


async def read_documents(
    reader: Reader, view: View, chosen: Collection[str], earlier: Sequence[Turn]
) -> tuple[list[str], Footprint]:
    """A line for each of the latest chosen documents that the history does not hold already."""
    documents = [v for id_, v in view.catalog.visible.items() if id_ in chosen and is_document(v.table)]
    documents = sorted(documents, key=lambda visible: visible.table.loaded_at)[-_MOST_DOCUMENTS:]
    if not documents:
        return [], frozenset()
    told = "".join(str(turn.transcript[0].get("content")) for turn in recallable(view, earlier))
    lines = []
    for visible in documents:
        for text, *_ in (await reader.query(view, f"FROM {visible.sql_name}", 1)).rows.rows:
            # As one JSON string, nothing in it can pass for the end of the context.
            lines.append(f"The person's file {visible.name} says: {json.dumps(text, ensure_ascii=False)}")
    footprint = frozenset().union(*(visible.table.in_full for visible in documents))
    return [line for line in lines if line not in told], footprint
