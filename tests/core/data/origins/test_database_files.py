import contextlib
import sqlite3
import subprocess
import sys

import duckdb
import pytest

from core.data.origins import database_files
from core.data.origins.database_files import database_file
from core.data.origins.origin import Busy
from core.errors import Refusal
from tests.core.data.origins.copied import copied

LOOSE = [
    ("INTEGER", "1", "2", ("BIGINT", "1", "2")),
    ("INTEGER", "1", "1.5", ("DOUBLE", "1.0", "1.5")),
    ("INTEGER", "1", "'many'", ("VARCHAR", "1", "many")),
    ("INTEGER", "1", "''", ("BIGINT", "1", None)),
    ("NUMERIC(10,2)", "0.99", "2", ("DECIMAL(10,2)", "0.99", "2.00")),
    ("NUMERIC(10,2)", "0.125", "2", ("DECIMAL(38,3)", "0.125", "2.000")),
    ("NUMERIC(10,2)", "0.1 + 0.2", "2", ("DOUBLE", "0.30000000000000004", "2.0")),
    ("BOOLEAN", "1", "0", ("BOOLEAN", "true", "false")),
    ("DATE", "'2026-01-31'", "'2026-01-31T10:00'", ("TIMESTAMP", "2026-01-31 00:00:00", "2026-01-31 10:00:00")),
    ("DATETIME", "'2026-01-31 10:00:00+02:00'", "NULL", ("TIMESTAMP WITH TIME ZONE", "2026-01-31 08:00:00+00", None)),
    ("DATETIME", "1767225600", "NULL", ("VARCHAR", "1767225600", None)),
    ("TEXT", "'2026-01-31'", "NULL", ("DATE", "2026-01-31", None)),
    ("TEXT", "'12'", "''", ("VARCHAR", "12", "")),
    ("", "'007'", "8", ("VARCHAR", "007", "8")),
    ("", "7", "8", ("BIGINT", "7", "8")),
    ("BLOB", "x'00ff'", "x''", ("BLOB", r"\x00\xFF", "")),
    ("BLOB", "'a\\x41'", "NULL", ("BLOB", r"a\x5Cx41", None)),
]


def sqlite_file(path, script):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    return path


def test_sqlites_loose_values_lose_nothing(tmp_path):
    columns = ", ".join(f"c{n} {case[0]}" for n, case in enumerate(LOOSE))
    rows = ", ".join(f"({', '.join(case[n] for case in LOOSE)})" for n in (1, 2))
    file = sqlite_file(tmp_path / "a b?.db", f"CREATE TABLE t ({columns}); INSERT INTO t VALUES {rows}")
    found, notes = copied(database_file(file), "t", tmp_path)
    assert list(found.values()) == [case[3] for case in LOOSE]
    assert "c2 is text, as not all of its values fit BIGINT." in notes


def test_a_sqlite_writers_committed_rows_are_read_and_its_open_ones_are_not(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "app.db")) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
        writer.execute("INSERT INTO t VALUES (2)")
        origin = database_file(tmp_path / "app.db")
        stamp = origin.stamp()
        assert copied(origin, "t", tmp_path)[0] == {"n": ("BIGINT", "1")}
        assert origin.stamp() == stamp
        writer.commit()
        assert origin.stamp() != stamp


def test_a_locked_sqlite_file_is_busy(tmp_path, monkeypatch):
    monkeypatch.setattr(database_files, "_PATIENCE_SECONDS", 0)
    origin = database_file(sqlite_file(tmp_path / "app.db", "CREATE TABLE t (n)"))
    with contextlib.closing(sqlite3.connect(tmp_path / "app.db")) as writer, contextlib.closing(origin):
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Busy):
            origin.tables()


def test_a_broken_sqlite_view_is_skipped(tmp_path):
    file = sqlite_file(
        tmp_path / "app.db", "CREATE TABLE t (n); CREATE VIEW a AS SELECT 1; CREATE VIEW b AS SELECT * FROM x"
    )
    with contextlib.closing(database_file(file)) as origin:
        assert {table.name: bool(table.skipped) for table in origin.tables()} == {"a": False, "b": True, "t": False}


def test_duckdb_views_run_within_the_file_and_reach_no_other(tmp_path):
    (tmp_path / "outside.csv").write_text("n\n1\n")
    with duckdb.connect(tmp_path / "dev.duckdb") as db:
        db.execute(f"""
            CREATE TABLE t AS SELECT 1.50 AS n, [1, 2] AS list; CREATE SCHEMA marts;
            CREATE VIEW marts.v AS FROM dev.main.t; CREATE VIEW outside AS FROM '{tmp_path}/outside.csv'
        """)
    with contextlib.closing(database_file(tmp_path / "dev.duckdb")) as origin:
        assert {t.name: bool(t.skipped) for t in origin.tables()} == {"outside": True, "t": False, "marts_v": False}
    found, _ = copied(database_file(tmp_path / "dev.duckdb"), "marts_v", tmp_path)
    assert found == {"n": ("DECIMAL(3,2)", "1.50"), "list": ("INTEGER[]", "[1, 2]")}


def test_a_duckdb_rebuild_starts_during_a_copy_and_is_waited_for(tmp_path):
    file = tmp_path / "dev.duckdb"
    with duckdb.connect(file) as db:
        db.execute("CREATE TABLE t AS SELECT 1 AS n")
    rebuild = f"import duckdb; db = duckdb.connect('{file}'); db.execute('UPDATE t SET n = 2'); input('open\\n')"
    reading = database_file(file)
    reading.tables()
    with subprocess.Popen([sys.executable, "-c", rebuild], stdin=-1, stdout=-1, text=True) as writer:
        assert writer.stdout.readline() == "open\n"
        assert copied(reading, "t", tmp_path)[0] == {"n": ("INTEGER", "1")}
        with pytest.raises(Busy):
            copied(database_file(file), "t", tmp_path)
        writer.kill()
    assert copied(database_file(file), "t", tmp_path)[0] == {"n": ("INTEGER", "2")}


def test_another_kind_of_db_file_is_refused(tmp_path):
    (tmp_path / "thumbs.db").write_bytes(b"\xd0\xcf")
    with pytest.raises(Refusal, match="neither a SQLite nor a DuckDB file"):
        database_file(tmp_path / "thumbs.db")
