"""Each feature through each way in, as one thing about the company grows tenfold."""

import asyncio
import contextlib
import re
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.scale.homes import ADMIN, READER, Sizes, add_history, write_company
from benchmarks.scale.ways import Ways
from benchmarks.stage import Stage

LARGEST = {"rows": 100_000_000, "tables": 2_000, "people": 5_000, "members": 1_000, "turns": 200, "audit": 1_000_000}
_ROUNDS = 3
_ENOUGH_SECONDS = 3
"""A step that has taken this long is not repeated."""
_STEPS = Path(__file__).with_name("steps.txt").read_text().splitlines()
_GROUPS = {"all": "slack teams api mcp cli", "served": "slack teams api mcp", "chat": "slack teams"}


@dataclass(frozen=True)
class Step:
    name: str
    way: str
    who: str
    messages: tuple[str, ...]
    expected: str


@dataclass
class Cost:
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0
    stall: float = 0
    """The longest that the server kept a probe waiting."""
    wrong: str | None = None
    """A reply that was not the one expected."""


_APPLY = Step("apply, the first time", "cli", ADMIN, ("sayso apply sayso.yaml",), "orders")


def steps_of(dimension: str) -> Iterator[Step]:
    for line in _STEPS:
        if line and not line.startswith("#"):
            dimensions, name, ways, who, messages, expected = (cell.strip() for cell in line.split(" | "))
            for way in " ".join(_GROUPS.get(each, each) for each in ways.split()).split():
                if dimension in dimensions.split():
                    yield Step(name, way, who, tuple(messages.split(" >> ")), expected)


async def measure(scratch: Path, dimensions: Sequence[str]) -> None:
    failures = []
    for dimension in dimensions:
        sizes = (LARGEST[dimension] // 10, LARGEST[dimension])
        usual, large = [await _costs(scratch / f"{dimension}{size}", dimension, size) for size in sizes]
        print(f"\n{dimension:<44}{sizes[0]:>12,}{sizes[1]:>13,}   ratio       peak MB   longest stall")
        for step, small in usual.items():
            big = large[step]
            if wrong := [cost.wrong for cost in (small, big) if cost.wrong is not None]:
                failures.append(f"{dimension}: {step.name}, through {step.way}, gave {wrong[0][:500]!r}")
                continue
            before, after = statistics.median(small.seconds), statistics.median(big.seconds)
            print(
                f"{step.name:<37}{step.way:<7}{before * 1000:9.0f} ms{after * 1000:10.0f} ms{after / before:8.1f}"
                f"{small.megabytes:8.0f}{big.megabytes:6.0f}{big.stall * 1000:13.0f} ms",
                flush=True,
            )
    if failures:
        raise SystemExit("\n".join(failures))


async def _costs(folder: Path, dimension: str, size: int) -> dict[Step, Cost]:
    sizes, ways = Sizes(**{dimension: size}), Ways(Stage(folder))
    write_company(folder, sizes)
    costs = {_APPLY: await _cost(ways, _APPLY, rounds=1)}
    if costs[_APPLY].wrong is not None:
        raise SystemExit(costs[_APPLY].wrong)
    if sizes.audit:
        add_history(folder, sizes.audit)
    async with ways.serving(sizes):
        for way in _GROUPS["served"].split():  # each loads libraries for its first question
            await ways.by_name[way](ADMIN, "chart revenue without customer 1")
        for turn in range(sizes.turns):
            await ways.by_name["#slack"](READER, f"chart revenue without customer {turn}")
        for step in steps_of(dimension):
            costs[step] = await _cost(ways, step, 1 if step.way == "cli" else _ROUNDS)
    shutil.rmtree(folder)
    return costs


async def _cost(ways: Ways, step: Step, rounds: int) -> Cost:
    cost = Cost()
    watching = [asyncio.create_task(watch) for watch in (_watch_memory(ways, step, cost), _watch_stalls(ways, cost))]
    while len(cost.seconds) < rounds and sum(cost.seconds) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        shown = [await ways.by_name[step.way](step.who, ways.filled(message)) for message in step.messages]
        cost.seconds.append(time.perf_counter() - started)
        if not re.search(step.expected, shown[-1], re.IGNORECASE):
            cost.wrong = shown[-1]
    for task in watching:
        task.cancel()
    if ways.server and step.way != "cli":  # a quick step can end before the first look
        cost.megabytes = max(cost.megabytes, ways.server.megabytes())
    return cost


async def _watch_memory(ways: Ways, step: Step, cost: Cost) -> None:
    while True:
        with contextlib.suppress(OSError, TypeError):  # a process has just ended
            if watched := ways.command if step.way == "cli" else ways.server:
                cost.megabytes = max(cost.megabytes, await asyncio.to_thread(watched.megabytes))
        await asyncio.sleep(0.2)


async def _watch_stalls(ways: Ways, cost: Cost) -> None:
    while ways.server:
        started = time.perf_counter()
        async with ways.http.get("/healthz"):
            cost.stall = max(cost.stall, time.perf_counter() - started)
        await asyncio.sleep(0.03)
