"""Which immutable file holds each table now, and when the others can go."""

import shutil
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from core.data.rows import Column
from core.data.table import Table
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import tables, versions

GRACE = timedelta(hours=2)
"""A turn reads one set of versions from start to end, so a superseded file outlives any turn."""

ABANDONED_AFTER = timedelta(days=1)
"""A file that no version names is either being loaded, or was left by a crash."""


def current_tables(tx: Connection) -> dict[str, Table]:
    return {
        row.id: Table(
            row.id,
            row.source,
            row.name,
            row.file,
            loads(tuple[Column, ...], row.columns),
            row.row_count,
            row.loaded_at,
            row.fingerprint,
        )
        for row in tx.execute(select(tables, *(c for c in versions.c if c.name != "file")).join(versions))
    }


def move_tables(tx: Connection, old: Mapping[str, Table], new: Mapping[str, Table], now: datetime) -> None:
    """Make `new` the current tables. Its files are closed and synced already."""
    for table in new.values():
        if table != old.get(table.id):
            tx.execute(
                insert(versions).values(
                    file=table.file,
                    columns=dumps(table.columns),
                    row_count=table.row_count,
                    fingerprint=table.fingerprint,
                    loaded_at=table.loaded_at,
                )
            )
            upsert(tx, tables, id=table.id, source=table.source, name=table.name, file=table.file)
    for table in old.values():
        if table.id not in new:
            tx.execute(delete(tables).where(tables.c.id == table.id))
        if table != new.get(table.id):
            tx.execute(update(versions).where(versions.c.file == table.file).values(keep_until=now + GRACE))


def remove_old_files(tx: Connection, tables_dir: Path, now: datetime) -> None:
    expired = set(tx.scalars(delete(versions).where(versions.c.keep_until < now).returning(versions.c.file)))
    kept = set(tx.scalars(select(versions.c.file)))
    for path in tables_dir.iterdir():
        abandoned = path.name not in kept and path.stat().st_mtime < time.time() - ABANDONED_AFTER.total_seconds()
        if abandoned and path.is_dir():  # the scratch folder of a load that was killed
            shutil.rmtree(path)
        elif abandoned or path.name in expired:
            path.unlink(missing_ok=True)
