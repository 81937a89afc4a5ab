"""The state database as lines of JSON, which read alike on SQLite and PostgreSQL, at any revision."""

import base64
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import IO, Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, DateTime, LargeBinary, MetaData, Table, Text, event, func, insert, select

from core.backup.archive import Dumped, Reader, Writer
from core.store.columns import Words

_ROWS_READ_TOGETHER = 100
"""A single row can hold a large result or a file."""
_BYTES_WRITTEN_TOGETHER = 1 << 20


def hold_still(tx: Connection) -> None:
    """Every later read of this transaction sees one moment. On SQLite, it does anyway."""
    if tx.dialect.name == "postgresql":
        tx.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")


def dump_state(tx: Connection, names: Collection[str], archive: Writer) -> dict[str, Dumped]:
    dumped = {}
    for table in _as_they_stand(tx, names):
        count = 0
        with archive.rows(table.name) as member:
            for rows in tx.execute(select(table).execution_options(yield_per=_ROWS_READ_TOGETHER)).partitions():
                member.write(b"".join(to_json(tuple(row), bytes_mode="base64") + b"\n" for row in rows))
                count += len(rows)
        dumped[table.name] = Dumped(columns=tuple(table.c.keys()), rows=count)
    return dumped


def load_state(tx: Connection, names: Collection[str], archive: Reader) -> None:
    """Into empty tables, at the backup's own revision."""
    tables, state = _as_they_stand(tx, names), archive.manifest.state
    if {t.name: sorted(t.c.keys()) for t in tables} != {name: sorted(each.columns) for name, each in state.items()}:
        raise archive.damaged("its tables are not those of its revision")
    for table in tables:
        count = 0
        with archive.rows(table.name) as member:
            for rows in _batches(archive, table, member):
                tx.execute(insert(table), rows)
                count += len(rows)
        if count != state[table.name].rows:
            raise archive.damaged(f"rows of {table.name} are missing")
        _move_sequence(tx, table)


def _as_they_stand(tx: Connection, names: Collection[str]) -> list[Table]:
    """Each after those that it refers to."""
    found = MetaData()

    @event.listens_for(found, "column_reflect")
    def as_words(_inspector: object, _table: Table, column: dict[str, Any]) -> None:
        if isinstance(column["type"], Text):
            column["type"] = Words()

    found.reflect(tx, only=lambda name, _: name in names)
    return found.sorted_tables


def _batches(archive: Reader, table: Table, member: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    columns = archive.manifest.state[table.name].columns
    readers: dict[str, Callable[[str], object]] = {
        column.name: read
        for column in table.c
        for kind, read in ((DateTime, datetime.fromisoformat), (LargeBinary, base64.urlsafe_b64decode))
        if isinstance(column.type, kind)
    }
    while lines := member.readlines(_BYTES_WRITTEN_TOGETHER):
        try:
            rows = [dict(zip(columns, from_json(line), strict=True)) for line in lines]
            for row in rows:
                row.update({name: read(row[name]) for name, read in readers.items() if row[name] is not None})
        except (ValueError, TypeError):
            raise archive.damaged(f"a row of {table.name} cannot be read") from None
        yield rows


def _move_sequence(tx: Connection, table: Table) -> None:
    """PostgreSQL does not notice rows that come with their numbers. Given no sequence or no rows, this does nothing."""
    if tx.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        tx.execute(select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial))))
