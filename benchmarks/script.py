"""The scripted model: each product's shortest path to an answer."""

import asyncio
import re
from typing import Any

from tests.fakes.model import call

BY_MONTH = """
SELECT date_trunc('month', order_date)::DATE AS month, sum(revenue) AS revenue
FROM orders WHERE customer_id <> {} GROUP BY 1 ORDER BY 1
"""
TITLE = "Revenue by month"


class Script:
    """Every question has a query of its own, so no cache can answer it."""

    seconds = 0.0

    async def __call__(self, request: dict[str, Any]) -> object:
        await asyncio.sleep(self.seconds)
        messages = request["messages"]
        asked = max(index for index, message in enumerate(messages) if message["role"] == "user")
        question = messages[asked]["content"]
        sql = BY_MONTH.format(re.findall(r"\d+", question)[-1])
        results = [message["content"] for message in messages[asked:] if message["role"] == "tool"]
        match request["model"], len(results):
            case "vanna", 0:
                return call("run_sql", sql=sql)
            case "vanna", 1:
                return call(
                    "visualize_data", filename=re.findall(r"query_results_\w+\.csv", results[0])[0], title=TITLE
                )
            case "langchain", 0:
                return call("sql_db_query", query=sql)
            case "vanna" | "langchain", _:
                return "Revenue is flat."
        return call("run_sql", sql=sql, title=TITLE, as_table="tabulate" in question, final=True)
