"""SQL as a person. This side only hands work to the workers, so importing it does not load DuckDB."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from core.access.grants import RowFilter
from core.access.policy import Footprint
from core.data.catalog import Catalog
from core.data.change import Cleaned, Staged, Statement
from core.data.live.remote import Remote
from core.data.rows import Rows
from core.data.table import Table
from core.errors import Refusal
from core.linking.account import AttributeValue
from core.workers import Workers

T = TypeVar("T")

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
        native: bool = False,
    ) -> Queried:
        """Run one SELECT over the tables as the catalog's reader sees them. Cancelling this kills the query.

        It is in DuckDB's dialect, unless it is `native` and reads a live source: then it is in that source's.
        """
        named = _named_in(sql, catalog)
        if any(visible.table.live for visible in named.visible.values()) and (
            remote := await self._workers.call(limits.seconds, _rewrite, named, sql, timezone, native)
        ):
            return Queried(await _run_remote(remote, timezone, limits), remote.footprint)
        return await self._workers.call(limits.seconds, _query, self._setup, named, sql, timezone, limits)

    async def read_statement(self, sql: str) -> Statement:
        """What a statement that writes would do, and to what. Nothing is run."""
        return await self._workers.call(QueryLimits.seconds, _read_statement, sql)

    async def stage(self, catalog: Catalog, statement: Statement, timezone: str, seconds: float) -> Staged:
        """Run a write into a new file. Whoever calls this has checked that its author may change its target."""
        return await self._staging(_stage, _named_in(statement.sql, catalog), timezone, seconds, statement)

    async def clean(self, catalog: Catalog, table_id: str, timezone: str, seconds: float) -> Cleaned:
        """Stage a cleaned copy of a table, as the catalog's reader sees it."""
        named = catalog.narrowed_to(catalog.visible[table_id].sql_name)
        return await self._staging(_clean, named, timezone, seconds, table_id)

    def discard(self, file: str) -> None:
        """Remove a staged file, with whatever was left beside it."""
        for path in self._setup.tables_dir.glob(f"{Path(file).stem}.*"):
            path.unlink(missing_ok=True)

    async def _staging(
        self, work: Callable[..., T], catalog: Catalog, timezone: str, seconds: float, what: object
    ) -> T:
        path = self._setup.tables_dir / f"v_{secrets.token_hex(8)}.duckdb"
        try:
            return await self._workers.call(seconds, work, self._setup, catalog, timezone, path, what)
        except BaseException:
            self.discard(path.name)
            raise

    async def check_row_filter(self, table: Table, sql: str, tables: Catalog, samples: Samples) -> RowFilter:
        """Bind a condition on `table` to ids, or refuse it. `samples` are the attributes of those it will apply to."""
        named, plain = _named_in(sql, tables), [dict(sample) for sample in samples]
        if table.live:
            row_filter, trial = await self._workers.call(QueryLimits.seconds, _trial_of, table, sql, named, plain)
            await _run_remote(trial, "UTC", QueryLimits())
            return row_filter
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


def _rewrite(catalog: Catalog, sql: str, timezone: str, native: bool) -> Remote | None:
    from core.data.live.rewriting import rewrite

    return rewrite(catalog, sql, timezone, native)


def _trial_of(table: Table, sql: str, tables: Catalog, samples: Samples) -> tuple[RowFilter, Remote]:
    from core.data.live.rewriting import trial_of

    return trial_of(table, sql, tables, samples)


async def _run_remote(remote: Remote, timezone: str, limits: QueryLimits) -> Rows:
    from core.data.live.running import run_remote

    return await run_remote(remote, timezone, limits)


def _read_statement(sql: str) -> Statement:
    from core.data.statements import read_statement

    return read_statement(sql)


def _stage(setup: Setup, catalog: Catalog, timezone: str, path: Path, statement: Statement) -> Staged:
    from core.data.staging import stage

    return stage(setup, catalog, timezone, path, statement)


def _clean(setup: Setup, catalog: Catalog, timezone: str, path: Path, table_id: str) -> Cleaned:
    from core.data.cleaning import clean

    return clean(setup, catalog, timezone, path, table_id)


def _check_row_filter(setup: Setup, table: Table, sql: str, tables: Catalog, samples: Samples) -> RowFilter:
    from core.data.row_filters import check_row_filter

    return check_row_filter(setup, table, sql, tables, samples)
