"""Catches the ways in which free SQL runs cleanly and is still wrong."""

import asyncio
import contextlib
import re
from dataclasses import replace

from core.data.table import quote_text
from core.errors import Refusal
from core.features.scrutiny.periods import with_partial_periods
from core.missions.results import Result
from core.rendering.formats import listed
from core.workspace.reader import Reader
from core.workspace.view import View

_WORTH_PARSING = re.compile(r"\b(sum|avg)\s*\(|'|\blimit\b", re.IGNORECASE)
_NEAR_VALUES = 3


async def scrutinise(reader: Reader, view: View, result: Result) -> Result:
    """Each check is a further query with the asker's access. One that cannot be run finds nothing."""
    result = replace(result, shape=with_partial_periods(result.rows, result.shape, view.calendar))
    if not (result.reads and _WORTH_PARSING.search(result.sql)):
        return result
    from core.features.scrutiny.probes import find_probes  # sqlglot is slow to import

    probes = await asyncio.to_thread(find_probes, result.sql, view.catalog, result.rows.row_count)

    async def ask(sql: str) -> list[object]:
        with contextlib.suppress(Refusal):
            return [row[0] for row in (await reader.query(view, sql, 100)).rows.rows]
        return []

    doubts, notes = [], []
    for inflation in probes.inflations:
        if await ask(inflation.sql) == [True]:
            doubts.append(
                f"A join repeats rows of {inflation.tables}, so {inflation.aggregate} counts them more than once."
            )
    for value in probes.values:
        if await ask(f"SELECT NOT EXISTS (FROM {value.table} WHERE {value.column} = {quote_text(value.text)})") == [
            True
        ]:
            likeness = f"jaro_winkler_similarity(lower(v), {quote_text(value.text.lower())})"
            distinct = f"SELECT DISTINCT {value.column} AS v FROM {value.table}"
            near = await ask(
                f"SELECT v FROM ({distinct}) WHERE {likeness} > 0.75 ORDER BY {likeness} DESC LIMIT {_NEAR_VALUES}"
            )
            offer = f" Did you mean {listed([f'“{each}”' for each in near], joint='or')}?" if near else ""
            doubts.append(f"No {value.name} is “{value.text}” in the data you can see.{offer}")
    for count in await ask(probes.uncapped) if probes.uncapped else ():
        if isinstance(count, int) and count > result.rows.row_count:
            notes.append(f"The query keeps only {result.rows.row_count:,} of {count:,} rows.")
    return replace(result, doubts=tuple(doubts), notes=tuple(notes))
