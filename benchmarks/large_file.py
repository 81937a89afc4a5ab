"""A large CSV from upload to table, against plain DuckDB, and then with ten times the rows."""

import asyncio
import contextlib
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from benchmarks.stage import ORDERS, report
from bots.cli.local import call_as
from bots.server import open_sayso
from core.data.engine import warm_up
from core.settings import Settings
from core.workers import Workers
from tests.world import apply_text

MEGABYTES = 99
_SAMPLE_ROWS = 100_000
_RUNS = 3


def write_orders(path: Path, rows: int) -> Path:
    with duckdb.connect() as connection:
        connection.execute(f"SET enable_progress_bar = false; COPY ({ORDERS.replace('?', str(rows))}) TO '{path}'")
    return path


def time_duckdb(file: Path) -> float:
    """It too judges types by every row, and writes a database file."""
    target, started = file.with_suffix(".duckdb"), time.perf_counter()
    with duckdb.connect(target) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"CREATE TABLE orders AS FROM read_csv('{file}', sample_size = -1); CHECKPOINT")
    seconds = time.perf_counter() - started
    target.unlink()
    return seconds


def peak_megabytes() -> float:
    """Linux hands a parent's peak on to its child in getrusage, but not here."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


async def time_uploads(file: Path, rows: int) -> float:
    settings = Settings(sayso_home=file.with_suffix(".home"))
    with (
        contextlib.closing(Workers(1, settings.sayso_worker_memory_mb, [warm_up])) as workers,
        open_sayso(settings, workers) as sayso,
    ):
        await apply_text(sayso, file.parent, "people: {viewer@example.com: {role: viewer}}\nuploads: {megabytes: 2000}")
        await workers.call(60, peak_megabytes)
        seconds = []
        for _ in range(_RUNS):
            started = time.perf_counter()
            received = await sayso.uploads.receive(call_as(sayso, "viewer@example.com"), file, "orders.csv")
            seconds.append(time.perf_counter() - started)
            assert f"{rows:,} rows" in received.reply.text
        peak = await workers.call(60, peak_megabytes)
    return report(f"Upload of {rows:,} rows (the worker's peak: {peak:.0f} MB)", seconds)


async def measure(folder: Path, megabytes: float = MEGABYTES) -> None:
    row_bytes = write_orders(folder / "sample.csv", _SAMPLE_ROWS).stat().st_size / _SAMPLE_ROWS
    rows = int(megabytes * 1_000_000 / row_bytes)
    file = write_orders(folder / "orders.csv", rows)
    ours = await time_uploads(file, rows)
    plain = report(f"Plain DuckDB, on the same {file.stat().st_size / 1e6:.0f} MB", map(time_duckdb, [file] * _RUNS))
    print(f"  Ratio: {ours / plain:.2f}")
    tenfold = await time_uploads(write_orders(folder / "tenfold.csv", rows * 10), rows * 10)
    print(f"  Ten times the rows take {tenfold / ours:.1f} times as long\n")


if __name__ == "__main__":
    from benchmarks import large_file  # a worker cannot find a function of __main__

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(large_file.measure(Path(scratch), *map(float, sys.argv[1:])))
