"""What every benchmark stands on: a table of orders, and the real `sayso serve` between the fakes of the tests."""

import asyncio
import contextlib
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import duckdb
from sqlalchemy import delete, select

from core.clock import system_clock
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.store.database import Database
from core.store.schema import jobs, threads
from tests.fakes.chat import Seen, until
from tests.fakes.model import FakeModel
from tests.fakes.slack import FakeSlack

SAYSO = str(Path(sys.executable).with_name("sayso"))
PEOPLE = [f"person{number}" for number in range(200)]
BYSTANDER = "bystander"

ORDERS = """
SELECT range AS order_id, current_date - (hash(range, 1) % 731)::INT AS order_date,
       (hash(range, 2) % 50000)::INT AS customer_id, ['north', 'south', 'east', 'west'][1 + range % 4] AS region,
       (5 + hash(range, 3) % 49500 / 100)::DECIMAL(10, 2) AS revenue
FROM range(?)
"""
WORKSPACE = """
sources: {shop: {path: orders.parquet}}
grants: [{to: everyone, tables: [orders]}]
metrics:
  revenue: {table: orders, sql: sum(revenue), time: order_date, format: currency}
  orders: {table: orders, sql: count(*), time: order_date}
  average_order: {ratio: [revenue, orders], format: currency}
  customers: {table: orders, sql: count(DISTINCT customer_id), time: order_date}
dimensions: {region: {table: orders, sql: region}}
people:
"""


@dataclass(frozen=True)
class Server:
    pid: int
    address: str
    started: float

    def megabytes(self) -> float:
        """Its own and its workers', with pages that are shared counted in proportion."""
        children = (path.read_text().split() for path in Path(f"/proc/{self.pid}/task").glob("*/children"))
        rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (self.pid, *chain(*children)))
        return sum(int(re.search(r"^Pss: +(\d+)", rollup, re.MULTILINE)[1]) for rollup in rollups) * 1024 / 1e6


@dataclass(frozen=True)
class Chat:
    platform: FakeSlack
    people: list[str]
    bystander: str
    server: Server


@dataclass(frozen=True)
class Stage:
    folder: Path

    @classmethod
    def build(cls, folder: Path, rows: int) -> "Stage":
        folder.mkdir()
        with duckdb.connect(folder / "orders.duckdb") as connection:
            connection.execute(f"CREATE TABLE orders AS {ORDERS}", [rows])
            connection.table("orders").write_parquet(str(folder / "orders.parquet"))
        (folder / "sayso.yaml").write_text(
            WORKSPACE + "".join(f"  {name}@example.com: {{}}\n" for name in (*PEOPLE, BYSTANDER))
        )
        stage = cls(folder)
        stage.time_command("apply", str(folder / "sayso.yaml"))
        return stage

    @property
    def environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SAYSO_", "AI_", "SLACK_", "TEAMS_"))}
        return inherited | {"SAYSO_HOME": str(self.folder / "home"), "SAYSO_PORT": "0"}

    def output(self, *arguments: str) -> str:
        return subprocess.check_output([SAYSO, *arguments], env=self.environment, text=True).strip()

    def time_command(self, *arguments: str) -> float:
        started = time.perf_counter()
        self.output(*arguments)
        return time.perf_counter() - started

    def database(self) -> contextlib.closing[Database]:
        return contextlib.closing(Database(f"sqlite:///{self.folder}/home/state.db"))

    async def settled(self) -> None:
        """Files follow their charts, and must not run into the next thing that is timed."""
        with self.database() as db:
            unfinished = select(jobs.c.id).where(jobs.c.finished_at.is_(None))
            while await db.read(lambda tx: tx.scalar(unfinished)):  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    def forget_threads(self) -> None:
        """As if everyone had said “new”."""
        with self.database() as db, db.begin() as tx:
            tx.execute(delete(threads))

    @contextlib.asynccontextmanager
    async def serving(self, model: FakeModel | None = None, platform: type = FakeSlack) -> AsyncIterator[Chat]:
        """Everyone is linked, and the platform's rate limits are off."""
        async with platform(rate_limits=False).running() as fake:
            people = [fake.add_person(name) for name in (*PEOPLE, BYSTANDER)]
            with self.database() as db, db.begin() as tx:
                for name, person in zip((*PEOPLE, BYSTANDER), people, strict=True):
                    link(tx, Identity(*fake.identity(person)), account_named(tx, f"{name}@example.com"), system_clock())
            async with self.server(fake.environment | (model.environment if model else {})) as server:
                await fake.connected(server.address)
                yield Chat(fake, people[:-1], people[-1], server)
                await self.settled()

    @contextlib.asynccontextmanager
    async def server(self, variables: dict[str, str]) -> AsyncIterator[Server]:
        environment, started = self.environment | {"SAYSO_LOG_LEVEL": "warning"} | variables, time.time()
        process = await asyncio.create_subprocess_exec(SAYSO, "serve", env=environment, stdout=subprocess.PIPE)
        try:
            yield Server(process.pid, (await process.stdout.readline()).decode().split()[-1].rstrip("."), started)
        finally:
            process.terminate()
            await process.wait()


async def time_replies(slack: FakeSlack, asking: Sequence[tuple[str, str]], *, charts: bool = True) -> list[float]:
    """For each person and question, asked at once: the seconds until Slack holds the message with the answer."""
    seen, started = [len(slack.direct(person)) for person, _ in asking], time.time()
    await asyncio.gather(*(slack.say(person, question) for person, question in asking))

    def answers(person: str, earlier: int) -> list[Seen]:
        return [
            each for each in slack.direct(person)[earlier:] if (each.image if charts else "Show SQL" in each.buttons)
        ]

    found = [await until(partial(answers, person, count), 300) for (person, _), count in zip(asking, seen, strict=True)]
    return [slack.written_at(first) - started for first, *_ in found]


async def time_chart(slack: FakeSlack, person: str, question: str) -> float:
    return (await time_replies(slack, [(person, question)]))[0]


def compare(what: str, ours: Iterable[float], peer: str, theirs: Iterable[float], aim: float) -> None:
    ratio = report(f"{what}: Sayso", ours) / report(f"{what}: {peer}", theirs)
    print(f"  That is {ratio:.2f} of its time. The aim is {aim}.\n")


def report(what: str, seconds: Iterable[float]) -> float:
    ordered = sorted(seconds)
    median = statistics.median(ordered)
    print(
        f"{what:<76}{median * 1000:8.0f} ms   (n={len(ordered)}, {ordered[0] * 1000:.0f} to {ordered[-1] * 1000:.0f})"
    )
    return median
