"""Which immutable file holds each table now, and when the others can go."""

import shutil
import time
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Connection, delete, select, update

from core.access.policy import Footprint
from core.data.rows import Column
from core.data.table import Live, Table
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import dropped_tables, tables, versions

GRACE = timedelta(hours=2)
"""A turn reads one set of versions from start to end, so a superseded file outlives any turn."""

MADE_KEPT = timedelta(days=30) + GRACE
"""A made table's superseded version is what an undo goes back to."""

ABANDONED_AFTER = timedelta(days=1)
"""A file that no version or approval names is either being loaded, or was left by a crash."""


def current_tables(tx: Connection) -> dict[str, Table]:
    return {
        row.id: Table(
            row.id,
            row.source,
            row.name,
            row.file,
            _columns_in(row.columns),
            row.row_count,
            row.loaded_at,
            row.fingerprint,
            row.owner,
            loads(Footprint, row.footprint),
            loads(Live, row.live) if row.live else None,
        )
        for row in tx.execute(select(tables, *(c for c in versions.c if c.name != "file")).join(versions))
    }


@lru_cache(maxsize=1 << 14)
def _columns_in(stored: str) -> tuple[Column, ...]:
    """Every table is read again after any change to the workspace."""
    return loads(tuple[Column, ...], stored)


def move_tables(tx: Connection, old: Mapping[str, Table], new: Mapping[str, Table], now: datetime) -> None:
    """Make `new` the current tables. Its files are closed and synced already."""
    for table in new.values():
        if table != old.get(table.id):
            upsert(
                tx,
                versions,
                file=table.file,
                columns=dumps(table.columns),
                row_count=table.row_count,
                fingerprint=table.fingerprint,
                loaded_at=table.loaded_at,
                live=dumps(table.live) if table.live else None,
                keep_until=None,
            )
            place = {"source": table.source, "name": table.name, "owner": table.owner}
            upsert(tx, tables, id=table.id, file=table.file, footprint=dumps(table.footprint), **place)
    for table in old.values():
        if table.id not in new:
            tx.execute(delete(tables).where(tables.c.id == table.id))
            upsert(tx, dropped_tables, id=table.id, source=table.source, name=table.name)
        if table.id not in new or table.file != new[table.id].file:
            keep_until = now + (MADE_KEPT if table.owner else GRACE)
            tx.execute(update(versions).where(versions.c.file == table.file).values(keep_until=keep_until))


def remove_old_files(tx: Connection, tables_dir: Path, now: datetime, staged: Collection[str] = ()) -> None:
    expired = set(tx.scalars(delete(versions).where(versions.c.keep_until < now).returning(versions.c.file)))
    kept = {*tx.scalars(select(versions.c.file)), *staged}
    for path in tables_dir.iterdir():
        try:
            abandoned = path.name not in kept and path.stat().st_mtime < time.time() - ABANDONED_AFTER.total_seconds()
        except FileNotFoundError:  # a worker's draft, gone since the folder was listed
            continue
        if abandoned and path.is_dir():  # the scratch folder of a load that was killed
            shutil.rmtree(path)
        elif abandoned or path.name in expired:
            path.unlink(missing_ok=True)
