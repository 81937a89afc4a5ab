"""LangChain's SQL agent on its shortest path: one query, with no look at the schema and no check. It draws nothing."""

import asyncio
import sys
import time

from langchain.agents import create_agent
from langchain_community.agent_toolkits import SQLDatabaseToolkit
from langchain_community.agent_toolkits.sql.prompt import SQL_PREFIX
from langchain_community.utilities import SQLDatabase
from langchain_openai import ChatOpenAI
from timing import serve

path, model_url, api_key = sys.argv[1:]
model = ChatOpenAI(model="langchain", api_key=api_key, base_url=model_url, use_responses_api=False)
orders = SQLDatabase.from_uri(f"duckdb:///{path}", engine_args={"connect_args": {"read_only": True}})
tools = SQLDatabaseToolkit(db=orders, llm=model).get_tools()
agent = create_agent(model, tools, system_prompt=SQL_PREFIX.format(dialect="DuckDB", top_k=100))


async def answer_all(questions: list[str]) -> dict[str, float]:
    started = time.perf_counter()
    states = await asyncio.gather(*(agent.ainvoke({"messages": [("user", question)]}) for question in questions))
    seconds = time.perf_counter() - started
    assert all("Decimal(" in state["messages"][-2].content for state in states)
    return {"answer": seconds}


asyncio.run(serve(answer_all))
