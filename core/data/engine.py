"""SQL as a person. This side only hands work to the workers, so importing it does not load DuckDB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.access.grants import RowFilter
from core.access.policy import Footprint
from core.data.catalog import Catalog
from core.data.rows import Rows
from core.data.table import Table
from core.errors import Refusal
from core.linking.account import AttributeValue
from core.workers import Workers

LONGEST_SQL = 100_000

Samples = Sequence[Mapping[str, tuple[AttributeValue, ...]]]


@dataclass(frozen=True)
class QueryLimits:
    seconds: float = 60
    rows: int = 100_000
    megabytes: int = 64
    """Rows beyond either size limit are counted but not kept."""


@dataclass(frozen=True)
class Queried:
    rows: Rows
    footprint: Footprint


@dataclass(frozen=True)
class Setup:
    """What a worker needs to know of its engine."""

    tables_dir: Path
    memory_mb: int
    mask_key: bytes = field(repr=False)


class Engine:
    def __init__(self, workers: Workers, tables_dir: Path, mask_key: bytes) -> None:
        self._workers = workers
        self._setup = Setup(tables_dir.resolve(), workers.memory_mb, mask_key)

    async def query(
        self,
        catalog: Catalog,
        sql: str,
        *,
        timezone: str = "UTC",
        limits: QueryLimits = QueryLimits(),
    ) -> Queried:
        """Run one SELECT over the tables as the catalog's reader sees them. Cancelling this kills the query."""
        named = _named_in(sql, catalog)
        return await self._workers.call(limits.seconds, _query, self._setup, named, sql, timezone, limits)

    async def check_row_filter(self, table: Table, sql: str, tables: Catalog, samples: Samples) -> RowFilter:
        """Bind a condition on `table` to ids, or refuse it. `samples` are the attributes of those it will apply to."""
        named, plain = _named_in(sql, tables), [dict(sample) for sample in samples]
        return await self._workers.call(QueryLimits.seconds, _check_row_filter, self._setup, table, sql, named, plain)


def _named_in(sql: str, catalog: Catalog) -> Catalog:
    if len(sql) > LONGEST_SQL:
        raise Refusal(f"That SQL is longer than {LONGEST_SQL:,} characters. Shorten it.")
    return catalog.narrowed_to(sql)


def warm_up() -> None:
    from core.data import querying, syntax  # noqa: F401

    syntax.parse("SELECT 1")


def _query(setup: Setup, catalog: Catalog, sql: str, timezone: str, limits: QueryLimits) -> Queried:
    from core.data.querying import run_query

    return run_query(setup, catalog, sql, timezone, limits)


def _check_row_filter(setup: Setup, table: Table, sql: str, tables: Catalog, samples: Samples) -> RowFilter:
    from core.data.row_filters import check_row_filter

    return check_row_filter(setup, table, sql, tables, samples)
