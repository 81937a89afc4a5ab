"""Reads data as a person, and stages what they would write."""

from collections.abc import Sequence
from datetime import timedelta

from core.data.as_of import as_of
from core.data.change import Cleaned, Staged, Statement
from core.data.engine import Engine, Queried, QueryLimits
from core.semantic.compiler import values_sql
from core.semantic.definitions import Dimension
from core.workspace.view import View

_MOST_VALUES = 20_000
_LIVE_REMEMBERED = timedelta(minutes=10)


class Reader:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def query(self, view: View, sql: str, rows: int | None = None, *, native: bool = False) -> Queried:
        """`native` is for SQL that a person or the model wrote, which over a live source is in its dialect."""
        limits = QueryLimits(view.options.queries.seconds, rows or view.options.queries.rows)
        return await self._engine.query(
            view.catalog, as_of(sql, view.calendar.now), timezone=view.options.timezone, limits=limits, native=native
        )

    async def read_statement(self, sql: str) -> Statement:
        return await self._engine.read_statement(sql)

    async def stage(self, view: View, statement: Statement) -> Staged:
        return await self._engine.stage(view.catalog, statement, view.options.timezone, view.options.queries.seconds)

    async def clean(self, view: View, table_id: str) -> Cleaned:
        return await self._engine.clean(view.catalog, table_id, view.options.timezone, view.options.queries.seconds)

    def discard(self, staged: Staged) -> None:
        self._engine.discard(staged.file)

    async def recall(self, view: View, sql: str) -> Queried:
        """For Sayso's own questions about the data, whose answers hold until a grant or a table changes."""
        now = view.calendar.now
        queried, until = view.sight.remembered.get(sql, (None, None))
        if queried is None or (until and until <= now):
            queried = await self.query(view, sql, _MOST_VALUES)
            # A live table changes without our knowing.
            is_live = any(view.workspace.tables[r.table_id].live for r in queried.footprint if not r.inherited)
            view.sight.remembered[sql] = queried, now + _LIVE_REMEMBERED if is_live else None
        return queried

    async def values(self, view: View, dimension: Dimension) -> Sequence[str] | None:
        """The values of a dimension that this person may see, or None if there are too many to list."""
        rows = (await self.recall(view, values_sql(dimension, view.layer))).rows
        return None if rows.truncated else [str(value) for (value,) in rows.rows if value is not None]
