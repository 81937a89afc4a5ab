import asyncio

import pytest

from core.data.engine import QueryLimits

pytestmark = pytest.mark.services

ENDLESS = "SELECT max(a.n * b.n + c.n * d.n + e.n) AS endless FROM many a, many b, many c, many d, many e"
RUNNING = {
    "postgres": "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'FETCH%'",
    "trino": "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE 'SELECT MAX%'",
}


@pytest.fixture(scope="session")
def many(warehouse):
    warehouse.create("many", {"n": "BIGINT"}, [(n,) for n in range(300)])
    warehouse.list()
    return warehouse


async def until_running(warehouse, count):
    async with asyncio.timeout(20):
        while await asyncio.to_thread(warehouse.run, RUNNING[warehouse.grammar]) not in ([(count,)], [[count]]):
            pass


def test_rows_beyond_the_limit_are_counted(many):
    rows = many.query("SELECT a.n, b.n FROM many a, many b ORDER BY 1, 2", limits=QueryLimits(rows=2)).rows
    assert (rows.rows, rows.row_count) == (((0, 0), (0, 1)), 90_000)
    assert [column.name for column in rows.columns] == ["n", "n_1"]


def test_rows_beyond_the_size_limit_are_counted(many):
    rows = many.query("SELECT a.n, b.n FROM many a, many b", limits=QueryLimits(megabytes=1)).rows
    assert (len(rows.rows), rows.row_count) == (2**20 // 32, 90_000)


def test_the_time_limit_ends_the_remote_query(many):
    many.rows("SELECT 1 FROM many LIMIT 1")  # so that the worker is warm
    assert "took longer than 2 seconds" in many.refusal(ENDLESS, limits=QueryLimits(seconds=2))
    asyncio.run(until_running(many, 0))


async def test_stop_ends_the_remote_query(many):
    task = asyncio.create_task(many.engine.query(many.catalog(), ENDLESS))
    await until_running(many, 1)
    task.cancel()
    await until_running(many, 0)
    assert task.cancelled()
