"""What the API, MCP and the remote command add to a turn."""

import asyncio
import contextlib
import itertools
import subprocess
import time

import aiohttp

from benchmarks.stage import PEOPLE, SAYSO, Stage, report
from bots.cli.home import opened
from bots.cli.local import call_as
from core.settings import Settings

ROUNDS, WARM_UPS = 40, 5
EMAIL = f"{PEOPLE[0]}@example.com"
MCP = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}


async def measure(stage: Stage) -> None:
    """The bare turn runs in this process, on the same home, with no job, token or HTTP."""
    token = stage.output("token", "create", "--as", EMAIL)
    days = itertools.count(400)
    async with contextlib.AsyncExitStack() as stack:
        server = await stack.enter_async_context(stage.server({"SAYSO_REQUESTS_PER_MINUTE": "100000"}))
        sayso = stack.enter_context(opened(Settings.read(stage.environment), serving=True))
        headers = {"Authorization": f"Bearer {token}"}
        http = await stack.enter_async_context(aiohttp.ClientSession(server.address, headers=headers))

        async def bare(text: str) -> None:
            answer = await sayso.desk.answer_here(call_as(sayso, EMAIL), text)
            assert answer.reply.image

        async def api(text: str) -> None:
            async with http.post("/api/v1/missions", json={"text": text}) as response:
                assert (await response.json())["results"][0]["chart"]

        async def mcp(text: str) -> None:
            asking = {"name": "ask_data_agent", "arguments": {"question": text}}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asking}
            async with http.post("/mcp", json=message, headers=MCP) as response:
                assert b"image/png" in await response.read()

        times: dict[object, list[float]] = {bare: [], api: [], mcp: []}
        for _ in range(WARM_UPS + ROUNDS):
            for way, taken in times.items():
                started = time.perf_counter()
                await way(f"revenue by month in the last {next(days)} days")
                taken.append(time.perf_counter() - started)
                await asyncio.sleep(0.02)
        alone = report("A plain question with a chart, the bare turn", times[bare][WARM_UPS:])
        for name, way in (("the API", api), ("MCP", mcp)):
            through = report(f"The same through {name}", times[way][WARM_UPS:])
            print(f"Going through {name} adds {(through - alone) * 1000:.0f} ms.")

        def remote(*arguments: str) -> float:
            signed_in = {"SAYSO_URL": server.address, "SAYSO_TOKEN": token, "XDG_CACHE_HOME": str(stage.folder)}
            started = time.perf_counter()
            subprocess.run([SAYSO, *arguments], env=stage.environment | signed_in, check=True, capture_output=True)
            return time.perf_counter() - started

        report("A remote `sayso ask whoami`, from start to exit", (remote("ask", "whoami") for _ in range(11)))
        charts = (remote("ask", f"revenue by month in the last {next(days)} days") for _ in range(11))
        report("A remote `sayso ask` for a chart, from start to exit", charts)
