import contextlib
import errno
import os
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import delete, select

from core.backup import saving
from core.backup.archive import Writer
from core.backup.restoring import restore
from core.data.versions import current_tables, remove_old_files
from core.errors import Refusal
from core.settings import Settings
from core.store import schema
from core.store.database import Database
from core.store.notes import put_note
from tests.company import NOW


def back_up(sayso, target, staged=None, **options):
    staged = staged or sayso.approvals.staged_files
    return saving.back_up(sayso.db, sayso.settings, staged, target, "operator", NOW, **options)


def state_of(db):
    with db.begin(writing=False) as tx:
        return {name: set(tx.execute(select(table))) for name, table in schema.metadata.tables.items()}


def files_of(settings):
    return {path.name: path.read_bytes() for path in settings.tables_dir.iterdir()}


def test_it_is_one_moment_whatever_changes_or_is_removed_meanwhile(old, new, tmp_path, monkeypatch):
    with old.db.begin() as tx:
        put_note(tx, "odd \N{LINE SEPARATOR}\n", bytes(range(256)), NOW + timedelta(microseconds=1))
    state, files, dump_state = state_of(old.db), files_of(old.settings), saving.dump_state

    def after_changes(*arguments):
        with old.db.begin() as tx:
            tx.execute(delete(schema.accounts))
        for name in files:
            (old.settings.tables_dir / name).unlink()
        return dump_state(*arguments)

    monkeypatch.setattr(saving, "dump_state", after_changes)
    back_up(old, tmp_path / "backup.zip")
    restore(new, tmp_path / "backup.zip", "operator", NOW)

    with contextlib.closing(Database(new.database_url)) as db:
        restored = state_of(db)
    assert files_of(new) == files
    assert [row.action for row in restored.pop("audit") - state.pop("audit")] == ["restore"]
    assert {row.key for row in restored.pop("jobs")} == {row.key for row in state.pop("jobs")}
    assert restored.pop("notes") >= state.pop("notes")
    assert restored == state
    assert max(state_of(old.db)["audit"]).action == "backup"
    assert files_of(old.settings) == {}
    assert not any(
        path.stat().st_mode & 0o077 for path in [tmp_path / "backup.zip", new.home, *new.home.glob("[!.s]*")]
    )


def test_a_file_that_goes_before_it_is_pinned_leads_to_a_later_moment(old, tmp_path):
    def declined_meanwhile(tx):
        staged = old.approvals.staged_files(tx)
        with old.db.begin() as other:
            old.approvals.cancel_all(other, max(other.execute(select(schema.approvals))).account_id, "")
        return staged

    back_up(old, tmp_path / "backup.zip", declined_meanwhile)

    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert b'"waiting"' not in archive.read("state/approvals.jsonl")


def test_a_table_that_was_lost_before_is_named_and_the_rest_is_kept(old, tmp_path):
    with old.db.begin() as tx:
        (orders,) = (table for table in current_tables(tx).values() if table.name == "orders")
    (old.settings.tables_dir / orders.file).unlink()

    assert back_up(old, tmp_path / "backup.zip").lost == ("shop.orders",)


def test_what_a_killed_backup_pinned_is_cleared_after_a_day(old):
    (pins := old.settings.tables_dir / "backup_killed").mkdir()
    (pins / "v_1.duckdb").touch()
    os.utime(pins, (0, 0))
    with old.db.begin() as tx:
        remove_old_files(tx, old.settings.tables_dir, NOW)

    assert not pins.exists()


def test_a_backup_that_cannot_be_made_leaves_nothing_and_overwrites_nothing(old, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder := tmp_path / "backups").mkdir()
    (folder / "taken.zip").write_text("mine")
    monkeypatch.setattr(Writer, "add_file", full)
    for target, said in [
        (folder / "taken.zip", "never overwrites"),
        (old.settings.home / "a.zip", "somewhere else"),
        (folder / "missing" / "a.zip", "No such file"),
        (folder / "a.zip", "No space left"),
    ]:
        with pytest.raises(Refusal, match=said):
            back_up(old, target)

    assert {path.name: path.read_text() for path in folder.iterdir()} == {"taken.zip": "mine"}
    assert not [*old.settings.tables_dir.glob("backup_*")]


@pytest.mark.services
def test_without_its_key_it_restores_only_with_that_key_or_by_giving_it_up(old, new, tmp_path):
    key, backup = old.settings.key_file.read_text(), tmp_path / "backup.zip"
    assert not back_up(old, backup, with_key=False).holds_key
    with zipfile.ZipFile(backup) as archive:
        assert not any(key.encode() in archive.read(name) for name in archive.namelist())

    for given, said in (None, "does not hold"), ("another-key-altogether", "is not the key"):
        with pytest.raises(Refusal, match=said):
            restore(Settings(sayso_home=new.home, sayso_secret_key=given), backup, "operator", NOW)
    restore(Settings(sayso_home=new.home, sayso_secret_key=key), backup, "operator", NOW)
    lost = restore(Settings(sayso_home=tmp_path / "third"), backup, "operator", NOW, lost_key=True)

    assert not new.key_file.exists()
    assert (lost.rotation.unopened, lost.rotation.stale_tables) == (2, ("my.buyers",))
