"""The preview of an UPDATE, against plain DuckDB copying the table's file and running it."""

import asyncio
import contextlib
import shutil
import tempfile
import time
from pathlib import Path

import duckdb

from benchmarks.stage import ORDERS, report
from bots.cli.local import call_as
from bots.server import open_sayso
from core.actions.action import Outcome, Request
from core.actions.plan import Waiting
from core.data.engine import warm_up
from core.settings import Settings
from core.workers import Workers
from tests.world import apply_text

ROWS = 10_000_000
UPDATE = "UPDATE orders SET revenue = revenue * 1.1 WHERE region = 'north'"
_RUNS = 7


def time_duckdb(original: Path) -> float:
    copy, started = original.with_name("copy.duckdb"), time.perf_counter()
    shutil.copyfile(original, copy)
    with duckdb.connect(copy) as connection:
        connection.execute(f"SET enable_progress_bar = false; {UPDATE}; CHECKPOINT")
    seconds = time.perf_counter() - started
    copy.unlink()
    return seconds


async def measure(folder: Path) -> None:
    select, original = ORDERS.replace("?", str(ROWS)), folder / "plain.duckdb"
    with duckdb.connect(original) as connection:
        connection.execute(f"SET enable_progress_bar = false; CREATE TABLE orders AS {select}")
    settings = Settings(sayso_home=folder / "changes")
    with (
        contextlib.closing(Workers(1, settings.sayso_worker_memory_mb, [warm_up])) as workers,
        open_sayso(settings, workers) as sayso,
    ):

        async def run(action: str, **arguments: str) -> Outcome:
            return await sayso.runner.run(call_as(sayso, "builder@example.com"), Request(action, arguments))

        await apply_text(sayso, folder, "people: {builder@example.com: {role: builder}}")
        await run("run_sql", sql=f"CREATE TABLE orders AS {select}")
        ours, plain = [], []
        for _ in range(_RUNS):
            started = time.perf_counter()
            waiting = await run("run_sql", sql=UPDATE)
            ours.append(time.perf_counter() - started)
            assert isinstance(waiting, Waiting)
            await run("decline", approval=waiting.approval_id)
            plain.append(time_duckdb(original))
    preview = report(f"The card for an UPDATE of a quarter of {ROWS:,} rows", ours)
    print(f"  Ratio: {preview / report('Plain DuckDB: copy the file, update, checkpoint', plain):.2f}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
