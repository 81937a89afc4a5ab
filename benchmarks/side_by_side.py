"""Sayso and its peers take turns at the same questions, against the same scripted model."""

import asyncio
import contextlib
import itertools
import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from benchmarks.script import BY_MONTH, Script
from benchmarks.stage import Stage, compare, report, time_replies
from tests.fakes.model import API_KEY, FakeModel

PEERS = Path(__file__).with_name("peers")
CROWD = 20
THINKING_SECONDS = 0.5

Peer = Callable[..., Awaitable[dict[str, float]]]


@contextlib.asynccontextmanager
async def peer(python: str, name: str, *arguments: object) -> AsyncIterator[Peer]:
    process = await asyncio.create_subprocess_exec(
        *(python, "-W", "ignore", PEERS / f"{name}_peer.py", *map(str, arguments)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"BROWSER_PATH": str(PEERS / "chromium.sh"), "LANGSMITH_TRACING": "false"},
    )

    async def ask(*questions: str) -> dict[str, float]:
        process.stdin.write(f"{json.dumps(questions)}\n".encode())
        return json.loads(await process.stdout.readline())

    try:
        yield ask
    finally:
        process.stdin.close()
        await process.wait()


async def take_turns(rounds: int, warm_ups: int, **ways: Callable[[], Awaitable[dict]]) -> dict[str, list[float]]:
    times = defaultdict(list)
    for number, (name, way) in itertools.product(range(warm_ups + rounds), ways.items()):
        for part, seconds in (await way()).items():
            times[f"{name} {part}"] += [seconds] * (number >= warm_ups)
        await asyncio.sleep(0.1)
    return times


async def measure(stage: Stage, vanna_python: str, langchain_python: str) -> None:
    script, numbers, database = Script(), itertools.count(), stage.folder / "orders.duckdb"
    async with contextlib.AsyncExitStack() as stack:
        model = await stack.enter_async_context(FakeModel().running())
        model.otherwise, to_model = script, (model.environment["AI_BASE_URL"], API_KEY)
        chat = await stack.enter_async_context(stage.serving(model))
        peers = await stack.enter_async_context(contextlib.AsyncExitStack())
        vanna = await peers.enter_async_context(peer(vanna_python, "vanna", database, *to_model))
        langchain = await peers.enter_async_context(peer(langchain_python, "langchain", database, *to_model))
        by_hand = await peers.enter_async_context(peer(sys.executable, "script", database))
        people = itertools.cycle(chat.people)

        def questions(count: int, verb: str = "chart") -> list[str]:
            return [f"{verb} monthly revenue, leaving out customer {next(numbers)}" for _ in range(count)]

        async def sayso(texts: list[str], charts: bool = True) -> dict[str, float]:
            asking = [(next(people), text) for text in texts]
            stage.forget_threads()  # as each peer's question has no history
            seconds = max(await time_replies(chat.platform, asking, charts=charts))
            await stage.settled()
            return {"reply": seconds}

        times = await take_turns(
            30,
            5,
            sayso=lambda: sayso(questions(1)),
            vanna=lambda: vanna(*questions(1)),
            plain=lambda: sayso([f"revenue by month in the last {731 + next(numbers)} days"]),
            script=lambda: by_hand(BY_MONTH.format(next(numbers))),
        )
        report("Vanna, to a Plotly figure that chat cannot show", times["vanna answer"])
        compare("A chart question", times["sayso reply"], "Vanna plus its PNG", times["vanna picture"], 0.4)
        compare("A plain metric question", times["plain reply"], "DuckDB plus pyplot", times["script picture"], 0.6)

        script.seconds = THINKING_SECONDS
        times = await take_turns(7, 1, sayso=lambda: sayso(questions(1)), vanna=lambda: vanna(*questions(1)))
        compare("With a slow model", times["sayso reply"], "Vanna plus its PNG", times["vanna picture"], 0.4)

        times = await take_turns(
            7,
            2,
            charts=lambda: sayso(questions(CROWD)),
            vanna=lambda: vanna(*questions(CROWD)),
            tables=lambda: sayso(questions(CROWD, "tabulate"), charts=False),
            langchain=lambda: langchain(*questions(CROWD, "tabulate")),
        )
        compare(f"{CROWD} at once", times["charts reply"], "Vanna with no PNG", times["vanna answer"], 0.5)
        compare(f"{CROWD} at once, no charts", times["tables reply"], "LangChain", times["langchain answer"], 0.6)
        await peers.aclose()  # or they would bear part of the libraries that both use
        print(f"Memory of Sayso's processes after this load: {chat.server.megabytes():.0f} MB (PSS)\n")


async def start_up(stage: Stage) -> None:
    """With a model set up, as its library loads in the background meanwhile."""
    times = []
    async with FakeModel().running() as model:
        for number in range(7):
            async with stage.serving(model) as chat:
                await time_replies(
                    chat.platform, [(chat.people[number], f"revenue by week in the last {60 + number} days")]
                )
                times.append(time.time() - chat.server.started)
    report("From `sayso serve` to the chart for a first plain question", times)
