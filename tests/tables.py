"""Table versions for tests, made from a SELECT."""

import contextlib
import functools
from datetime import UTC, datetime
from uuid import uuid4

import duckdb

from core.data.encoding import column_of
from core.data.table import STORED_AS, Table, quote_text


@functools.cache
def _instance():
    """Starting DuckDB takes longer than making a small table."""
    return duckdb.connect()


@contextlib.contextmanager
def attached(path, options):
    """A connection to one database file."""
    with _instance().cursor() as connection:
        connection.execute(f"ATTACH {quote_text(str(path))} AS version ({options}); USE version")
        try:
            yield connection
        finally:
            connection.execute("USE memory; DETACH version")


def make_table(tables_dir, name, select_sql, source="shop"):
    """Its id is `source.name`, so making it again gives a new version of the same table."""
    tables_dir.mkdir(parents=True, exist_ok=True)
    file = f"{uuid4().hex}.duckdb"
    with attached(tables_dir / file, "BLOCK_SIZE 16384") as connection:
        [(row_count,)] = connection.execute(f"CREATE TABLE {STORED_AS} AS {select_sql}").fetchall()
        columns = tuple(column_of(*row[:2]) for row in connection.execute(f"DESCRIBE {STORED_AS}").fetchall())
    return Table(f"{source}.{name}", source, name, file, columns, row_count, datetime(2025, 1, 15, 12, tzinfo=UTC))
