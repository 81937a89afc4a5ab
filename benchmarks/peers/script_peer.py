"""What one would write by hand: DuckDB and pyplot, with both already loaded. Its question is the SQL itself."""

import asyncio
import io
import sys
import time

import duckdb
from matplotlib import pyplot
from timing import serve

pyplot.switch_backend("agg")
orders = duckdb.connect(sys.argv[1], read_only=True)


async def answer_all(queries: list[str]) -> dict[str, float]:
    started = time.perf_counter()
    months, revenue = zip(*orders.execute(queries[0]).fetchall(), strict=True)
    figure, axes = pyplot.subplots(figsize=(12, 6.75), dpi=100)
    axes.plot(months, [float(amount) for amount in revenue])
    axes.set_title("Revenue by month")
    figure.tight_layout()
    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)
    return {"picture": time.perf_counter() - started}


asyncio.run(serve(answer_all))
