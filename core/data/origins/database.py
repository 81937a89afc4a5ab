"""Any database that SQLAlchemy reaches. All its tables are read in one transaction, a batch of rows at a time."""

import json
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Numeric,
    Text,
    cast,
    column,
    func,
    inspect,
    select,
    table,
    type_coerce,
    types,
)
from sqlalchemy.exc import DBAPIError, SAWarning

from core.data.files import Loaded
from core.data.origins.column_types import declared, is_binary, settle
from core.data.origins.connections import engine_for, scrubbed
from core.data.origins.origin import Offered, Origin, Since, in_schema
from core.data.origins.secrets import SecretUrl
from core.data.origins.version_file import Bench, bench_for
from core.data.table import quote_name

_STATEMENT_SECONDS = 3600
_BATCH = 2000
_SAMPLED = 50
_FLUSHED_BYTES = 32_000_000
_SYSTEM_SCHEMAS = frozenset({"information_schema", "performance_schema", "mysql", "sys"})
# SQLAlchemy would list each partition beside its table, and tables that this role may not read.
_POSTGRES_TABLES = """
    SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relispopulated AND NOT relispartition
      AND nspname !~ '^pg_' AND nspname <> 'information_schema'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY 1, 2
"""


class Database(Origin):
    def __init__(self, url: SecretUrl) -> None:
        self._url = url

    @cached_property
    def _connection(self) -> Connection:
        connection = engine_for(self._url, _STATEMENT_SECONDS).connect()
        if connection.dialect.name in ("postgresql", "mysql"):
            connection.execution_options(isolation_level="REPEATABLE READ")
        return connection

    def tables(self) -> list[Offered]:
        with scrubbed(self._url):
            connection = self._connection
            if connection.dialect.name == "postgresql":
                return [in_schema(s, name, "public") for s, name in connection.exec_driver_sql(_POSTGRES_TABLES)]
            inspector = inspect(connection)
            usual = inspector.default_schema_name
            others = [name for name in inspector.get_schema_names() if name.lower() not in _SYSTEM_SCHEMAS]
            return [
                in_schema(schema, name, usual, skipped=self._fault(schema, name) if name in views else "")
                for schema in ([usual] if usual and connection.dialect.name == "mysql" else others)
                for views in [inspector.get_view_names(schema)]
                for name in sorted({*inspector.get_table_names(schema), *views})
            ]

    def copy(self, table: Offered, target: Path) -> Loaded:
        return self._copy(table, target, None)

    def copy_since(self, table: Offered, target: Path, since: Since) -> Loaded | None:
        return self._copy(table, target, since)

    def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            connection.invalidate()  # a rollback would fail on a broken connection, and hide the cause

    def _fault(self, schema: str, view: str) -> str:
        """MySQL and SQLite keep a view whose tables are gone."""
        try:
            if self._connection.dialect.name in ("mysql", "sqlite"):
                self._connection.execute(select(1).select_from(table(view, schema=schema)).limit(0)).all()
        except DBAPIError as error:
            if error.connection_invalidated:
                raise
            return "it is a view that cannot be run"
        return ""

    def _copy(self, offered: Offered, target: Path, since: Since | None) -> Loaded:
        with scrubbed(self._url, f"{offered.label} cannot be read"), bench_for(target) as bench:
            (schema, name), dialect = offered.address, self._connection.dialect.name
            with warnings.catch_warnings(action="ignore", category=SAWarning):  # a type it does not know is text
                kinds = {c["name"]: c["type"] for c in inspect(self._connection).get_columns(name, schema)}
            values = (_as_text(name, kind, dialect).label(f"c{n}") for n, (name, kind) in enumerate(kinds.items()))
            query = select(*values).select_from(table(name, schema=schema))
            if since:
                query = query.where(column(since.column) >= since.value)
            bench.attach(bench.scratch / "stage.duckdb", "stage", "READ_WRITE")
            bench.db.execute(f"USE stage; CREATE TABLE cells ({', '.join(f'c{n} TEXT' for n in range(len(kinds)))})")
            with self._connection.execute(query, execution_options={"yield_per": _BATCH}) as result:
                count = _stage(bench, result.partitions(_BATCH))
            typed, notes = [], list[str]()
            for number, (name, kind) in enumerate(kinds.items()):
                sql, said = settle(
                    bench.db, "cells", f"c{number}", declared(name, kind, dialect), loose=dialect == "sqlite"
                )
                typed.append(f"{sql} AS {quote_name(name)}")
                notes += said
            return bench.write(f"SELECT {', '.join(typed)} FROM cells", count, tuple(notes))


def _stage(bench: Bench, batches: Iterable[Sequence[Sequence[object]]]) -> int:
    count = unflushed = 0
    with bench.db.appender("cells") as appender:
        for rows in batches:
            cells = [[c if c is None or type(c) is str else _text(c) for c in row] for row in rows]
            appender.append_rows(cells)
            count += len(cells)
            unflushed += _SAMPLED * sum(len(cell) for row in cells[::_SAMPLED] for cell in row if cell)
            if unflushed > _FLUSHED_BYTES:  # flushing each batch would double the time
                appender.flush()
                unflushed = 0
    return count


def _as_text(name: str, kind: types.TypeEngine[Any], dialect: str) -> ColumnElement[Any]:
    """A server's own text is quicker than Python's objects, and can say what they cannot, such as infinity."""
    value: ColumnElement[Any] = column(name)
    spelled = type(kind).__name__
    if dialect == "postgresql" and not is_binary(kind):
        if isinstance(kind, types.ARRAY):
            value = func.to_json(value)
        return cast(cast(value, Numeric) if spelled == "MONEY" else value, Text)
    if dialect == "sqlite" and is_binary(kind):
        return type_coerce(cast(value, types.BLOB), types.NullType)
    if dialect == "mysql" and spelled == "BIT":
        return value.op("+")(0)
    if dialect == "mysql" and isinstance(kind, types.Date | types.DateTime | types.Time):
        return cast(value, Text)
    return value


def _text(value: object) -> str:
    match value:
        case int() | float():
            return str(value)
        case bytes() | bytearray() | memoryview():
            return "\\x" + value.hex(" ").replace(" ", "\\x") if value else ""
        case dict() | list():
            return json.dumps(value, default=str, ensure_ascii=False)
        case Decimal():
            return f"{value:f}"
    return str(value)
