"""What every benchmark stands on: a table of orders, and the real `sayso serve` between the fakes of the tests."""

import asyncio
import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb
from sqlalchemy import select

from core.clock import system_clock
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.store.database import Database
from core.store.schema import jobs
from tests.fakes.chat import until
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

    def bystander(self, slack: FakeSlack) -> str:
        return slack.add_person(BYSTANDER)

    @contextlib.asynccontextmanager
    async def serving(
        self, model: FakeModel | None = None, platform: type = FakeSlack
    ) -> AsyncIterator[tuple[FakeSlack, list[str]]]:
        """Yields the chat platform, with its rate limits off, and the ids of the linked people."""
        async with platform(rate_limits=False).running() as slack:
            people = [slack.add_person(name) for name in (*PEOPLE, BYSTANDER)]
            with self.database() as db, db.begin() as tx:
                for name, person in zip((*PEOPLE, BYSTANDER), people, strict=True):
                    link(
                        tx, Identity(*slack.identity(person)), account_named(tx, f"{name}@example.com"), system_clock()
                    )
            async with self.server(slack.environment | (model.environment if model else {})) as server:
                await slack.connected(server.address)
                yield slack, people[:-1]
                with self.database() as db:  # files follow their charts, and must not be left for the next server
                    unfinished = select(jobs.c.id).where(jobs.c.finished_at.is_(None))
                    while await db.read(lambda tx: tx.scalar(unfinished)):  # noqa: ASYNC110
                        await asyncio.sleep(0.2)

    @contextlib.asynccontextmanager
    async def server(self, variables: dict[str, str]) -> AsyncIterator[Server]:
        environment = self.environment | variables
        process = await asyncio.create_subprocess_exec(SAYSO, "serve", env=environment, stdout=subprocess.PIPE)
        try:
            yield Server(process.pid, (await process.stdout.readline()).decode().split()[-1].rstrip("."))
        finally:
            process.terminate()
            await process.wait()


async def time_chart(slack: FakeSlack, person: str, question: str) -> float:
    """Seconds from Slack sending the event to Slack holding a message with the chart."""
    seen, started = len(slack.direct(person)), time.time()
    await slack.say(person, question)
    chart, *_ = await until(lambda: [message for message in slack.direct(person)[seen:] if message.image], 300)
    return slack.written_at(chart) - started


def report(what: str, seconds: Iterable[float]) -> float:
    ordered = sorted(seconds)
    median = statistics.median(ordered)
    print(
        f"{what:<76}{median * 1000:8.0f} ms   (n={len(ordered)}, {ordered[0] * 1000:.0f} to {ordered[-1] * 1000:.0f})"
    )
    return median
