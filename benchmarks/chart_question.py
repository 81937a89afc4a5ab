"""One chart question at a time, Sayso and Vanna taking turns against the same scripted model."""

import asyncio
import json
import os
import re
from pathlib import Path
from typing import Any

from benchmarks.stage import Stage, report, time_chart
from tests.fakes.model import API_KEY, FakeModel, call

ROUNDS, WARM_UPS = 30, 5
PEERS = Path(__file__).with_name("peers")
BY_MONTH = """
SELECT date_trunc('month', order_date)::DATE AS month, sum(revenue) AS revenue
FROM orders WHERE customer_id <> {} GROUP BY 1 ORDER BY 1
"""


def script(request: dict[str, Any]) -> object:
    """Each product's shortest path to a chart. Every question has a query of its own, so no cache can answer it."""
    messages = request["messages"]
    asked = max(index for index, message in enumerate(messages) if message["role"] == "user")
    customer = re.findall(r"\d+", messages[asked]["content"])[-1]
    sql = BY_MONTH.format(customer)
    if request["model"] != "vanna":
        return call("run_sql", sql=sql, title="Revenue by month", final=True)
    results = [message["content"] for message in messages[asked:] if message["role"] == "tool"]
    if len(results) == 1:
        return call(
            "visualize_data", filename=re.findall(r"query_results_\w+\.csv", results[0])[0], title="Revenue by month"
        )
    return "Revenue is flat." if results else call("run_sql", sql=sql)


async def measure(stage: Stage, vanna_python: str) -> None:
    async with FakeModel().running() as model, stage.serving(model) as (slack, people):
        model.otherwise = script
        vanna = await asyncio.create_subprocess_exec(
            *(
                vanna_python,
                PEERS / "vanna_peer.py",
                stage.folder / "orders.duckdb",
                model.environment["AI_BASE_URL"],
                API_KEY,
            ),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"BROWSER_PATH": str(PEERS / "chromium.sh")},
        )
        assert vanna.stdin and vanna.stdout
        rounds = []
        for number in range(WARM_UPS + ROUNDS):
            question = f"chart monthly revenue, leaving out customer {number}"
            plain = f"revenue by month in the last {680 + number} days"
            times = []
            for person, text in ((people[number], question), (people[-1 - number], plain)):
                times.append(await time_chart(slack, person, text))
                await asyncio.sleep(0.1)  # lets the CSV that follows the chart arrive before the next one starts
            vanna.stdin.write(f"{question}\n".encode())
            answering, drawing = json.loads(await vanna.stdout.readline())
            rounds.append((*times, answering, answering + drawing))
            await asyncio.sleep(0.1)
        vanna.stdin.close()
        await vanna.wait()

    with_model, without_model, vanna_alone, vanna_png = zip(*rounds[WARM_UPS:], strict=True)
    ours = report("Sayso, Slack event to posted chart, 1 model call", with_model)
    report("Sayso, the same as a plain metric question, no model call", without_model)
    report("Vanna, question to Plotly figure, 3 model calls", vanna_alone)
    theirs = report("Vanna, the same plus its PNG", vanna_png)
    print(f"Sayso takes {ours / theirs:.2f} of the time of Vanna plus its PNG.\n")
