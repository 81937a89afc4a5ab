"""A worker's locked DuckDB instance. During a query it holds views of the tables that query names, and no others."""

import contextlib
import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import duckdb

from core.data.encoding import column_of
from core.data.engine import Setup
from core.data.rows import Column
from core.data.table import STORED_AS, Table, quote_name, quote_text
from core.errors import Refusal

OPEN_FILES = 64
_MB_PER_THREAD = 256


@dataclass(frozen=True)
class View:
    kind: Literal["VIEW", "SECURE VIEW", "TABLE"]
    select: str


ViewName = tuple[str, str]
"""(schema, name), folded."""


class Sandbox:
    def __init__(self, setup: Setup) -> None:
        self._tables_dir = setup.tables_dir
        self._prefix = f"v{secrets.token_hex(8)}"
        self._attached: dict[str, None] = {}  # the least recently used comes first
        self._views: dict[ViewName, View] = {}
        self._timezone = ""
        # DuckDB does not count all it allocates, and the worker holds Python, results and charts as well.
        soft_mb = setup.memory_mb // 2
        self.connection = duckdb.connect(
            config={
                "memory_limit": f"{soft_mb}MiB",
                "threads": max(1, min(os.cpu_count() or 1, soft_mb // _MB_PER_THREAD)),
                "temp_directory": str(Path(tempfile.gettempdir(), self._prefix)),
                "max_temp_directory_size": f"{8 * setup.memory_mb}MiB",
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self.connection.execute(
            f"SET allowed_directories = [{quote_text(str(setup.tables_dir))}]; SET enable_external_access = false;"
            "SET enable_progress_bar = false; SET allowed_configs = ['TimeZone']; SET lock_configuration = true"
        )

    def catalog_of(self, table: Table) -> str:
        """The unguessable name under which this version is attached."""
        return f"{self._prefix}_{hashlib.sha256(table.file.encode()).hexdigest()[:32]}"

    def is_named_in(self, message: str) -> bool:
        return self._prefix in message or str(self._tables_dir) in message

    def attach(self, tables: Iterable[Table]) -> None:
        needed = {self.catalog_of(table): table for table in tables}
        if any(table.live for table in needed.values()):
            raise Refusal("A live table can only be read, by one SELECT in its own dialect over that source alone.")
        for catalog, table in needed.items():
            if catalog in self._attached:
                del self._attached[catalog]
            else:
                path = quote_text(str(self._tables_dir / table.file))
                try:
                    self.connection.execute(f"ATTACH {path} AS {catalog} (TYPE duckdb, READ_ONLY)")
                except duckdb.Error:
                    raise Refusal("The stored data for that could not be opened. Ask an admin to refresh it.") from None
            self._attached[catalog] = None
        for catalog in list(self._attached)[: -max(OPEN_FILES, len(needed))]:
            self.connection.execute(f"DETACH {catalog}")
            del self._attached[catalog]

    def show(self, views: Mapping[ViewName, View]) -> None:
        """Make these the only views. Those that the last query left are kept if they are the same."""
        for name, view in list(self._views.items()):
            if views.get(name) != view:
                self.connection.execute(f"DROP {view.kind.removeprefix('SECURE ')} {_sql_name(name)}")
                del self._views[name]
                if name[0] != "main" and all(schema != name[0] for schema, _ in self._views):
                    self.connection.execute(f"DROP SCHEMA memory.{quote_name(name[0])}")
        for name, view in views.items():
            if name not in self._views:
                if name[0] != "main":
                    self.connection.execute(f"CREATE SCHEMA IF NOT EXISTS memory.{quote_name(name[0])}")
                self.connection.execute(f"CREATE {view.kind} {_sql_name(name)} AS {view.select}")
                self._views[name] = view

    def set_timezone(self, timezone: str) -> None:
        if timezone != self._timezone:
            try:
                self.connection.execute(f"SET TimeZone = {quote_text(timezone)}")
            except duckdb.NotImplementedException:
                raise Refusal(f"{timezone} is not a time zone. Use a name such as Europe/Berlin.") from None
            self._timezone = timezone

    def columns_of(self, sql: str) -> tuple[Column, ...]:
        """Binds without running. Selecting from it numbers repeated names: id, id_1."""
        relation = self.connection.sql(f"FROM (\n{sql}\n)")
        return tuple(column_of(name, str(type_)) for name, type_ in zip(relation.columns, relation.types, strict=True))

    @contextlib.contextmanager
    def reading(self, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
        self.connection.execute("BEGIN TRANSACTION READ ONLY")
        try:
            yield self.connection.execute(sql)
        finally:
            self.connection.abort()  # rows may still be streaming
            self.connection.execute("ROLLBACK")

    @contextlib.contextmanager
    def writing(self, path: Path, block_size: int | None = None) -> Iterator[str]:
        """One transaction on a staged file, which ends checkpointed and closed. Yields the name of its table."""
        catalog, options = f"{self._prefix}_staged", f", BLOCK_SIZE {block_size}" if block_size else ""
        self.run(f"ATTACH {quote_text(str(path))} AS {catalog} (TYPE duckdb{options}); BEGIN TRANSACTION")
        try:
            yield f"{catalog}.{STORED_AS}"
        except BaseException:
            self.run("ROLLBACK")
            raise
        else:
            self.run(f"COMMIT; CHECKPOINT {catalog}")
        finally:
            self.run(f"DETACH {catalog}")

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()


def _sql_name(name: ViewName) -> str:
    return f"memory.{quote_name(name[0])}.{quote_name(name[1])}"


@lru_cache(maxsize=1)
def sandbox_for(setup: Setup) -> Sandbox:
    return Sandbox(setup)
