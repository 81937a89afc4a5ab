"""Vanna at its best: its shortest tool path, an agent for each thread, and a browser kept open for the PNG."""

import asyncio
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import kaleido
from timing import serve
from vanna import Agent, ToolRegistry, User
from vanna.core.user import RequestContext, UserResolver
from vanna.integrations.duckdb import DuckDBRunner
from vanna.integrations.local import LocalFileSystem
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.tools import RunSqlTool, VisualizeDataTool

THREADS = 20


class OnePerson(UserResolver):
    async def resolve_user(self, request_context: RequestContext) -> User:
        return User(id="benchmark", group_memberships=["user"])


async def figure_for(agent: Agent, question: str) -> dict:
    said = agent.send_message(RequestContext(), question, conversation_id=uuid.uuid4().hex)
    parts = [each.rich_component async for each in said]
    (figure,) = [part.data for part in parts if getattr(part, "chart_type", None)]
    return figure


async def main(database: str, model_url: str, api_key: str, scratch: str) -> None:
    def new_agent() -> Agent:
        files, tools = LocalFileSystem(scratch), ToolRegistry()
        for tool in (RunSqlTool(DuckDBRunner(database, read_only=True), files), VisualizeDataTool(files)):
            tools.register_local_tool(tool, [])
        return Agent(OpenAILlmService("vanna", api_key, base_url=model_url), tools, OnePerson(), DemoAgentMemory())

    agents, threads = [new_agent() for _ in range(THREADS)], ThreadPoolExecutor(THREADS)

    async def answer_all(questions: list[str]) -> dict[str, float]:
        started = time.perf_counter()
        if len(questions) > 1:  # its calls block, so on one event loop they would take turns
            list(threads.map(asyncio.run, map(figure_for, agents, questions)))
            return {"answer": time.perf_counter() - started}
        figure = await figure_for(agents[0], questions[0])
        answered = time.perf_counter()
        png = await browser.calc_fig(figure, opts={"format": "png", "width": 800, "height": 500})
        assert png.startswith(b"\x89PNG")
        return {"answer": answered - started, "picture": time.perf_counter() - started}

    async with kaleido.Kaleido(n=1, mathjax=False) as browser:
        await serve(answer_all)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(*sys.argv[1:], folder))
