"""Writing a version's file from SQL, and telling whether two hold the same."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from core.data.durable import block_size, sync
from core.data.encoding import column_of
from core.data.files import Loaded
from core.data.files.cells import one_row
from core.data.rows import Column
from core.data.table import STORED_AS, quote_name, quote_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BYTES_A_ROW = 100


class Bench:
    """A DuckDB that spills to a scratch folder, in which one version is put together."""

    def __init__(self, db: "DuckDBPyConnection", scratch: Path) -> None:
        self.db = db
        self.scratch = scratch
        self.written = scratch / "version.duckdb"

    def attach(self, file: Path, name: str, options: str = "READ_ONLY") -> None:
        self.db.execute(f"ATTACH {quote_text(str(file))} AS {quote_name(name)} ({options})")

    def write(self, query: str, rows_expected: int, notes: tuple[str, ...] = ()) -> Loaded:
        self.attach(self.written, "sayso_version", f"BLOCK_SIZE {block_size(rows_expected * _BYTES_A_ROW)}")
        table = f"sayso_version.{STORED_AS}"
        self.db.execute(f"CREATE TABLE {table} AS {query}")
        self.db.execute("CHECKPOINT sayso_version")
        columns = tuple(column_of(name, kind) for name, kind, *_ in self.db.execute(f"DESCRIBE {table}").fetchall())
        return Loaded(columns, one_row(self.db, f"SELECT count(*) FROM {table}")[0], notes)


@contextlib.contextmanager
def bench_for(target: Path) -> Iterator[Bench]:
    """What was written appears at `target` on leaving, whole and synced."""
    import duckdb

    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
        scratch = Path(folder).absolute()
        with duckdb.connect(":memory:") as db:
            db.execute(
                "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;"
                "SET python_enable_replacements = false; SET enable_progress_bar = false; SET TimeZone = 'UTC';"
                f"SET memory_limit = '512MB'; SET threads = {min(os.cpu_count() or 1, 4)};"
                f"SET temp_directory = {quote_text(str(scratch / 'spill'))}"
            )
            bench = Bench(db, scratch)
            yield bench
        if bench.written.exists():
            sync(bench.written)
            bench.written.replace(target)
            sync(target.parent)


def same_rows(one: Path, other: Path, columns: tuple[Column, ...]) -> bool:
    row = ", ".join(quote_name(column.name) for column in columns)
    with bench_for(other) as bench:
        bench.attach(one, "one")
        bench.attach(other, "other")
        digest = f"SELECT sum(hash(row({row})::VARCHAR)::HUGEINT) FROM "
        return one_row(bench.db, f"{digest} one.{STORED_AS}") == one_row(bench.db, f"{digest} other.{STORED_AS}")
