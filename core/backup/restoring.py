"""Restores a backup into an empty home and database: all of it, or nothing."""

import contextlib
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, StatementError

from core.backup.archive import Manifest, Reader, from_newer_sayso, reading
from core.backup.home import UNPACKED, for_owner_only, machine_files
from core.backup.loose_ends import end_loose_ends
from core.backup.rotation import Rotation, replace_lost_key
from core.backup.state import load_state
from core.data.durable import sync
from core.errors import Refusal
from core.settings import Settings
from core.store import audit
from core.store.database import Database, lock
from core.store.migrations import configure, upgrade
from core.store.occupancy import IN_USE, alone
from core.store.schema import metadata
from core.store.secret_key import matching

_REVISIONS = "alembic_version"


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    dropped_jobs: int
    rotation: Rotation | None


def restore(settings: Settings, path: Path, who: str, now: datetime, *, lost_key: bool = False) -> Restored:
    """The folder of tables is what makes a home, so it is put in place last."""
    unpacked = settings.home / UNPACKED
    try:
        with reading(path) as archive, contextlib.ExitStack() as held:
            _require_empty_home(settings)
            if not lost_key:
                _require_key(settings, archive)
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(alone(settings.home / IN_USE, f"Another Sayso is using {settings.home}. Stop it first."))
            db = held.enter_context(contextlib.closing(Database(settings.database_url, migrate=False)))
            shutil.rmtree(unpacked, ignore_errors=True)
            with db.begin() as tx, contextlib.ExitStack() as on_failure:
                on_failure.callback(shutil.rmtree, unpacked, ignore_errors=True)
                staged = settings.model_copy(update={"sayso_home": unpacked})
                _make_tables(tx, archive, path.name)
                _unpack(archive, settings, staged)
                restored = _load(tx, archive, staged, who, now, lost_key)
                detail = f"{path.name}, made {archive.manifest.made_at.isoformat(timespec='seconds')}"
                audit.record(tx, audit.Entry(now, who, f"cli:{who}", "restore", detail=detail))
                on_failure.pop_all()
            for entry in sorted(unpacked.iterdir(), key=lambda entry: entry == staged.tables_dir):
                entry.rename(settings.home / entry.name)
            unpacked.rmdir()
            sync(settings.home)
            return restored
    except OSError as error:
        raise Refusal(f"Nothing was restored. {error.filename or settings.home}: {error.strerror}.") from None
    except DBAPIError as error:
        raise Refusal(f"Nothing was restored. The state database said: {str(error.orig).splitlines()[0]}") from None


def _require_empty_home(settings: Settings) -> None:
    if settings.home.exists() and set(settings.home.iterdir()) - machine_files(settings):
        raise Refusal(
            f"{settings.home} is not empty, and a restore never overwrites. "
            "Move it aside, or set SAYSO_HOME to a new folder."
        )


def _require_key(settings: Settings, archive: Reader) -> None:
    holds_key = settings.key_file.name in archive.manifest.files
    if matching(settings.given_keys, archive.manifest.key_check) or (holds_key and not settings.sayso_secret_key):
        return
    wrong = "SAYSO_SECRET_KEY is not the key that this backup was made with."
    if holds_key:
        raise Refusal(f"{wrong} Unset it, as the backup holds its own.")
    raise Refusal(
        f"{wrong if settings.sayso_secret_key else 'This backup does not hold its secret key.'} "
        "Set SAYSO_SECRET_KEY to the old server's key, or add --lost-key if that is gone for good."
    )


def _make_tables(tx: Connection, archive: Reader, name: str) -> None:
    lock(tx, "migrations")
    if {_REVISIONS, *metadata.tables} & set(inspect(tx).get_table_names()):
        raise Refusal(
            "The state database is not empty, and a restore never overwrites. "
            "Set SAYSO_DATABASE_URL to a new database, or move state.db out of the home."
        )
    known = {script.revision for script in ScriptDirectory.from_config(configure(tx)).walk_revisions()}
    if archive.manifest.revision not in known:
        raise from_newer_sayso(name)
    upgrade(tx, archive.manifest.revision)


def _unpack(archive: Reader, settings: Settings, staged: Settings) -> None:
    if (short := archive.size - shutil.disk_usage(settings.home).free) > 0:
        raise Refusal(f"The disk of {settings.home} is too small for this backup. Free {short // 10**6 + 1:,} MB more.")
    staged.create_home()
    folders, reserved = {staged.home}, machine_files(settings)
    for name in archive.manifest.files:
        if reserved & {settings.home / name, *(settings.home / name).parents}:
            raise archive.damaged("it names a file that no backup holds")
        path = staged.home / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "xb", opener=for_owner_only) as file:
            archive.extract(name, file)
        sync(path)
        folders.add(path.parent)
    for folder in folders:
        sync(folder)


def _load(tx: Connection, archive: Reader, staged: Settings, who: str, now: datetime, lost_key: bool) -> Restored:
    try:
        load_state(tx, {*metadata.tables, *archive.manifest.state}, archive)
    except StatementError as error:
        if isinstance(error, DBAPIError) and not isinstance(error, IntegrityError | DataError):
            raise
        raise archive.damaged("its rows do not fit together") from None
    upgrade(tx)
    rotation = replace_lost_key(tx, staged, who, now) if lost_key else None
    return Restored(archive.manifest, end_loose_ends(tx, now), rotation)
