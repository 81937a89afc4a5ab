"""Time and memory of a backup and its restore, with a million audit rows and 2 GB of tables.

Set SAYSO_DATABASE_URL to an empty PostgreSQL database to restore into it, and back that up too.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import insert

from core.clock import system_clock
from core.settings import Settings
from core.store import audit, schema
from core.store.database import Database

_AUDIT_ROWS, _BATCH = 1_000_000, 10_000
_FILES, _MEGABYTES_EACH = 4, 500


def fill(settings: Settings) -> None:
    """A backup never looks inside a table's file, so random bytes do."""
    settings.create_home()
    now = system_clock()
    entry = vars(audit.Entry(now, "viewer@example.com", "slack:C0123", "run_sql"))
    sql = "SELECT region, sum(gross) FROM orders WHERE customer_id = {} GROUP BY ALL ORDER BY 2 DESC"
    with contextlib.closing(Database(settings.database_url)) as db, db.begin() as tx:
        for start in range(0, _AUDIT_ROWS, _BATCH):
            tx.execute(insert(schema.audit), [entry | {"sql": sql.format(n)} for n in range(start, start + _BATCH)])
        for name in (f"v_{number}.duckdb" for number in range(_FILES)):
            with (settings.tables_dir / name).open("wb") as file:
                file.writelines(os.urandom(10**6) for _ in range(_MEGABYTES_EACH))
            version = {"file": name, "columns": "[]", "row_count": 0, "fingerprint": "", "loaded_at": now}
            tx.execute(insert(schema.versions), version)


def measure(command: str, file: Path, home: Path, url: str = "") -> None:
    started = time.perf_counter()
    variables = os.environ | {"SAYSO_HOME": str(home), "SAYSO_DATABASE_URL": url}
    process = subprocess.Popen([sys.executable, "-m", "bots.cli", command, file], env=variables, stdout=subprocess.PIPE)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    database = "PostgreSQL" if url else "SQLite"
    print(f"{command}, {database}: {seconds:.0f} s ({cpu:.0f} s of CPU), at most {used.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, url = Path(scratch), os.environ.get("SAYSO_DATABASE_URL", "")
        fill(Settings(sayso_home=folder / "old"))
        measure("backup", folder / "first.zip", folder / "old")
        measure("restore", folder / "first.zip", folder / "new", url)
        measure("backup", folder / "second.zip", folder / "new", url)


if __name__ == "__main__":
    main()
