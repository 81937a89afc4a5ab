"""Writes a backup while Sayso goes on working."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError

from core.backup.archive import FORMAT, Manifest, Writer
from core.backup.home import other_files
from core.backup.state import dump_state, hold_still
from core.data.durable import sync
from core.errors import Refusal
from core.settings import Settings
from core.store import audit
from core.store.database import Database
from core.store.schema import REVISION, metadata, tables, versions
from core.store.sealing import Seal
from core.store.secret_key import check_of

Staged = Callable[[Connection], Collection[str]]
"""The files that waiting approvals have in the folder of tables."""


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    holds_key: bool
    lost: tuple[str, ...]
    """Tables whose files were gone from the home already."""


def back_up(
    db: Database, settings: Settings, staged: Staged, target: Path, who: str, now: datetime, *, with_key: bool = True
) -> Backup:
    if target.resolve().is_relative_to(settings.home):
        raise Refusal(f"A backup inside {settings.home} would be lost along with it. Name a file somewhere else.")
    try:
        with (
            _new_file(target) as file,
            contextlib.closing(Writer(file)) as archive,
            tempfile.TemporaryDirectory(prefix="backup_", dir=settings.tables_dir) as folder,
        ):
            backup = _write(db, settings, staged, archive, Path(folder), now, with_key)
    except FileExistsError:
        raise Refusal(f"{target} is there already, and a backup never overwrites. Choose another name.") from None
    except OSError as error:
        unread = error.filename and Path(error.filename).is_relative_to(settings.home)
        raise Refusal(f"No backup was made. {error.filename if unread else target}: {error.strerror}.") from None
    except DBAPIError as error:
        raise Refusal(f"No backup was made. The state database said: {str(error.orig).splitlines()[0]}") from None
    detail = f"{target.name}, {'with' if backup.holds_key else 'without'} the secret key"
    with db.begin() as tx:
        audit.record(tx, audit.Entry(now, who, f"cli:{who}", "backup", detail=detail))
    return backup


def _write(
    db: Database, settings: Settings, staged: Staged, archive: Writer, pins: Path, now: datetime, with_key: bool
) -> Backup:
    with _snapshot(db, settings.tables_dir, staged, pins) as (tx, pinned, gone):
        key = Seal(settings).key_in_force(tx)
        lost = tuple(f"{row.source}.{row.name}" for row in tx.execute(select(tables)) if row.file in gone)
        state = dump_state(tx, metadata.tables, archive)
    for name in sorted(pinned):
        os.utime(pins)  # upkeep clears a folder that has been still for a day, as a killed backup's will be
        archive.add_file(f"{settings.tables_dir.name}/{name}", pins / name)
    for path in other_files(settings):
        with contextlib.suppress(FileNotFoundError):  # a saved chart can expire meanwhile
            archive.add_file(path.relative_to(settings.home).as_posix(), path)
    if holds_key := with_key and key not in settings.given_keys:
        archive.add_bytes(settings.key_file.name, key)
    manifest = Manifest(
        format=FORMAT, made_at=now, revision=REVISION, key_check=check_of(key), state=state, files=tuple(archive.files)
    )
    archive.add_manifest(manifest)
    return Backup(manifest, holds_key, lost)


@contextlib.contextmanager
def _snapshot(
    db: Database, tables_dir: Path, staged: Staged, pins: Path
) -> Iterator[tuple[Connection, set[str], set[str]]]:
    """One moment of the state, the files that it names, and those of them that are gone.

    Each file gets a second link, so that it outlives its removal. If one went between the moment and its link, a later
    moment no longer names it. If that names it too, it was lost before.
    """
    gone_before: set[str] = set()
    while True:
        with db.begin(writing=False) as tx:
            hold_still(tx)
            named = {*tx.scalars(select(versions.c.file).where(versions.c.live.is_(None))), *staged(tx)}
            for name in named:
                with contextlib.suppress(FileNotFoundError, FileExistsError):
                    (pins / name).hardlink_to(tables_dir / name)
            gone = {name for name in named if not (pins / name).exists()}
            if gone <= gone_before:
                yield tx, named - gone, gone
                return
        gone_before |= gone


@contextlib.contextmanager
def _new_file(target: Path) -> Iterator[IO[bytes]]:
    """It takes its name only once it is whole. Disks that backups go to often have no hard links to do that with."""
    if os.path.lexists(target):
        raise FileExistsError
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".sayso-backup-", suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        sync(draft)
        target.touch(mode=0o600, exist_ok=False)
        draft.replace(target)
        sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)
