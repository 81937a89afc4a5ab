"""Vanna at its best, in its own environment: its shortest tool path, and a browser kept open for the PNG.

Reads one question a line, and prints the seconds it took to answer and the seconds it took to draw.
"""

import asyncio
import json
import sys
import tempfile
import time
import uuid

import kaleido
from vanna import Agent, ToolRegistry, User
from vanna.core.user import RequestContext, UserResolver
from vanna.integrations.duckdb import DuckDBRunner
from vanna.integrations.local import LocalFileSystem
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.tools import RunSqlTool, VisualizeDataTool


class OnePerson(UserResolver):
    async def resolve_user(self, request_context: RequestContext) -> User:
        return User(id="benchmark", group_memberships=["user"])


async def main(database: str, model_url: str, api_key: str, scratch: str) -> None:
    files, tools = LocalFileSystem(scratch), ToolRegistry()
    for tool in (RunSqlTool(DuckDBRunner(database, read_only=True), files), VisualizeDataTool(files)):
        tools.register_local_tool(tool, [])
    agent = Agent(OpenAILlmService("vanna", api_key, base_url=model_url), tools, OnePerson(), DemoAgentMemory())
    async with kaleido.Kaleido(n=1, mathjax=False) as browser:
        while question := (await asyncio.to_thread(sys.stdin.readline)).strip():
            started = time.perf_counter()
            parts = [
                p.rich_component
                async for p in agent.send_message(RequestContext(), question, conversation_id=uuid.uuid4().hex)
            ]
            (figure,) = [part.data for part in parts if getattr(part, "chart_type", None)]
            answered = time.perf_counter()
            png = await browser.calc_fig(figure, opts={"format": "png", "width": 800, "height": 500})
            assert png.startswith(b"\x89PNG")
            print(json.dumps([answered - started, time.perf_counter() - answered]), flush=True)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(*sys.argv[1:], folder))
