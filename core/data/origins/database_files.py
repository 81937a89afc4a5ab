"""SQLite and DuckDB files. Each is read from a snapshot, so that whatever builds it never finds it locked."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from core.data.files import Loaded
from core.data.files.cells import one_row
from core.data.origins.database import Database
from core.data.origins.folder import file_stamp
from core.data.origins.origin import Busy, Offered, Origin, in_schema
from core.data.origins.secrets import SecretUrl
from core.data.origins.version_file import Bench, bench_for
from core.data.table import quote_name, quote_text
from core.errors import Refusal

SUFFIXES = (".db", ".sqlite", ".sqlite3", ".duckdb", ".ddb")

_PATIENCE_SECONDS = 2
_PAGES_AT_ONCE = 4096


def database_file(path: Path) -> Origin | None:
    """Goes by the file's first bytes, as both kinds are often named `.db`."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(16)
    except OSError:
        return None
    if start == b"SQLite format 3\0":
        return SqliteFile(path)
    if start[8:12] == b"DUCK":
        return DuckdbFile(path)
    if path.suffix.lower() in SUFFIXES:
        raise Refusal(f"{path.name} is neither a SQLite nor a DuckDB file. It may be encrypted or incomplete.")
    return None


class _Snapshotted(Origin):
    log_suffix: str

    def __init__(self, path: Path) -> None:
        self._path = path
        self._log = Path(f"{path}{self.log_suffix}")
        self._cleanup = contextlib.ExitStack()
        self._busy = f"{path.name} is being written to. Try again once that has finished."

    def stamp(self) -> str:
        log = ""
        with contextlib.suppress(OSError, Refusal):  # a reader of SQLite leaves an empty log behind
            log = file_stamp(self._log) if self._log.stat().st_size else ""
        return f"{file_stamp(self._path)} {log}"

    def close(self) -> None:
        self._cleanup.close()

    def _scratch(self) -> Path:
        return Path(self._cleanup.enter_context(TemporaryDirectory()))


class SqliteFile(_Snapshotted):
    log_suffix = "-wal"

    def tables(self) -> list[Offered]:
        stamp = self.stamp()
        return [replace(table, fingerprint=stamp) for table in self._snapshot.tables()]

    def copy(self, table: Offered, target: Path) -> Loaded:
        return self._snapshot.copy(table, target)

    @cached_property
    def _snapshot(self) -> Database:
        file = self._scratch() / "snapshot.db"
        fewest_left, progressed_at = float("inf"), time.monotonic()

        def watch(status: int, left: int, _all: int) -> None:
            nonlocal fewest_left, progressed_at
            if status not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and left < fewest_left:
                fewest_left, progressed_at = left, time.monotonic()
            elif time.monotonic() - progressed_at > _PATIENCE_SECONDS:
                raise Busy(self._busy)

        try:
            with (
                contextlib.closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True, timeout=0)) as original,
                contextlib.closing(sqlite3.connect(file)) as copy,
            ):
                # With a log, a reader blocks no writer. Without one, the lock is let go between steps.
                original.backup(copy, pages=-1 if self._log.exists() else _PAGES_AT_ONCE, progress=watch, sleep=0.05)
        except sqlite3.Error as error:
            raise Refusal(f"{self._path.name} cannot be read: {error}.") from None
        database = Database(SecretUrl(self._path.name, f"sqlite:///{file}", ()))
        self._cleanup.callback(database.close)
        return database


class DuckdbFile(_Snapshotted):
    log_suffix = ".wal"

    def tables(self) -> list[Offered]:
        import duckdb

        stamp, found = self.stamp(), []
        with self._opened(self._snapshot.with_name("listing")) as bench:
            listing = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = ?"
            for schema, name in bench.db.execute(f"{listing} ORDER BY ALL", [self._catalog]).fetchall():
                table = replace(in_schema(schema, name, "main"), fingerprint=stamp)
                try:
                    bench.db.execute(f"DESCRIBE FROM {self._sql_name(table)}").fetchall()
                except duckdb.Error as error:
                    cause = str(error).partition("\n")[0].rstrip(".")
                    table = replace(table, skipped=f"it needs something outside the file ({cause})")
                found.append(table)
        return found

    def copy(self, table: Offered, target: Path) -> Loaded:
        with self._opened(target) as bench:
            name = self._sql_name(table)
            return bench.write(f"FROM {name}", one_row(bench.db, f"SELECT count(*) FROM {name}")[0])

    @property
    def _catalog(self) -> str:
        """As DuckDB would name it, since dbt writes that name into its views."""
        name = self._path.name.lstrip(".").partition(".")[0]
        return f"{name}_db" if name in ("main", "temp", "system", "memory") else name

    def _sql_name(self, table: Offered) -> str:
        return ".".join(map(quote_name, (self._catalog, *table.address)))

    @contextlib.contextmanager
    def _opened(self, target: Path) -> Iterator[Bench]:
        """A view is SQL that someone else wrote, so it reaches no other file."""
        import duckdb

        try:
            with bench_for(target) as bench:
                bench.attach(self._snapshot, self._catalog)
                bench.db.execute(f"SET allowed_directories = [{quote_text(str(bench.scratch))}]")
                bench.db.execute("SET enable_external_access = false")
                yield bench
        except duckdb.Error as error:
            cause = str(error).partition("\n")[0].replace(str(self._snapshot), self._path.name).rstrip(".")
            raise Refusal(f"{self._path.name} cannot be read: {cause}.") from None

    @cached_property
    def _snapshot(self) -> Path:
        file, stamp = self._scratch() / "snapshot.duckdb", self.stamp()
        try:
            self._check_no_writer()
            shutil.copyfile(self._path, file)
            if self._log.exists() and not self._log.is_symlink():
                shutil.copyfile(self._log, f"{file}.wal")
            self._check_no_writer()
        except OSError as error:
            raise Refusal(f"{self._path.name} cannot be copied: {error.strerror}.") from None
        if self.stamp() != stamp:
            raise Busy(self._busy)
        return file

    def _check_no_writer(self) -> None:
        """Half of a rebuild is not worth having. Testing for a lock takes none."""
        with self._path.open("rb") as file:
            try:
                os.lockf(file.fileno(), os.F_TEST, 0)
            except (PermissionError, BlockingIOError):
                raise Busy(self._busy) from None
