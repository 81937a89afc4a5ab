"""One soak: two replicas on a PostgreSQL of their own, a crowd, and one fault after another."""

import asyncio
import contextlib
import json
import random
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import func, select

from bots.cli.local import call_as
from bots.server import open_sayso
from core.actions.action import Request
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.settings import Settings
from core.store.schema import jobs
from tests.fakes.chat import until
from tests.fakes.model import FakeModel
from tests.soak.cases import case_of, draw_cases, play_model
from tests.soak.company import Person, figure_of, write_company
from tests.soak.crowd import Crowd
from tests.soak.platforms import StormySlack, StormyTeams
from tests.soak.replica import Replica
from tests.soak.verdict import Evidence, Shown
from tests.world import apply_text

FAULTS = ("kill", "terminate", "crash database", "drop sockets", "kill", "terminate", "restart database")


@dataclass(frozen=True)
class Size:
    requests: int
    people: int
    faults: int


@dataclass
class Outcome:
    evidence: Evidence = field(default_factory=Evidence)
    faults: Counter = field(default_factory=Counter)
    injected: dict = field(default_factory=dict)
    """Platform -> the calls that were made to fail, and how."""
    stops: list = field(default_factory=list)
    """The exit code of each replica that got SIGTERM, and the seconds it took."""
    redeliveries: int = 0
    seconds: float = 0


class Soak:
    def __init__(self, size, seed, folder, postgres, workers):
        self._size, self._folder, self._postgres, self._workers = size, folder, postgres, workers
        self._rng, self._model_rng, *rngs = (random.Random(f"{seed} {part}") for part in range(4))
        self._people = [Person(number) for number in range(size.people)]
        self._cases = draw_cases(self._rng, self._people, size.requests)
        self._chats = {"slack": StormySlack(rngs[0]), "teams": StormyTeams(rngs[1])}
        self._crowd = Crowd(self._chats, self._people)
        self._model = FakeModel()
        self._model.otherwise = partial(play_model, self._model_rng, self._cases)
        self._outcome = Outcome()

    async def run(self):
        environment = {"SAYSO_HOME": str(self._folder / "home"), "SAYSO_DATABASE_URL": self._postgres.url}
        async with contextlib.AsyncExitStack() as stack:
            self._sayso = stack.enter_context(open_sayso(Settings.read(environment), self._workers))
            await self._set_up()
            for fake in (self._model, *self._chats.values()):
                environment |= (await stack.enter_async_context(fake.running())).environment
            self._replicas = self._chats["teams"].replicas = [
                Replica(self._folder / f"replica-{number}.log", environment) for number in range(2)
            ]
            for replica in self._replicas:
                stack.push_async_callback(replica.kill)
            await asyncio.gather(*(replica.start() for replica in self._replicas))
            await self._storm()
            self._outcome.stops += await asyncio.gather(*(replica.stop() for replica in self._replicas))
            await self._gather_evidence()
        return self._outcome

    async def _set_up(self):
        sayso = self._sayso
        await apply_text(sayso, self._folder, write_company(self._folder, self._people, len(self._cases)))
        for person, id_ in self._crowd.ids.items():
            identity = Identity(*self._chats[person.platform].identity(id_))
            with sayso.db.begin() as tx:
                link(tx, identity, account_named(tx, person.email), sayso.clock())
            await self._run_as(person, "run_sql", sql="CREATE TABLE my.ledger AS SELECT 0 AS figure")
            if person.goes_ahead:
                await self._run_as(person, "autonomy", kind="change", setting="go ahead")

    async def _storm(self):
        began = time.monotonic()
        for chat in self._chats.values():
            chat.start_failing(calls=4 * len(self._cases))
        async with asyncio.TaskGroup() as group:
            group.create_task(self._crowd.ask(self._cases))
            batch = -(-len(self._cases) // self._size.faults)
            for number in range(self._size.faults):  # each fault falls in the middle of its share of the requests
                for _ in range(batch):
                    self._crowd.may_begin.release()
                await until(lambda due=(number + 0.5) * batch: self._crowd.begun >= due, seconds=900)
                await asyncio.sleep(self._rng.uniform(0.2, 1))
                await self._strike(FAULTS[number % len(FAULTS)])
        with contextlib.suppress(TimeoutError):  # whatever is stuck shows as a request with no reply
            await until(self._is_idle)
        self._outcome.seconds = time.monotonic() - began

    async def _strike(self, fault):
        assert all(replica.alive for replica in self._replicas), "a replica died by itself"
        self._outcome.faults[fault] += 1
        replica = self._rng.choice(self._replicas)
        if fault == "kill":
            await replica.kill()
        elif fault == "terminate":
            self._outcome.stops.append(await replica.stop())
        elif fault == "drop sockets":
            self._chats["slack"].drop_sockets()
        else:
            await asyncio.to_thread(self._postgres.stop, "immediate" if fault == "crash database" else "fast")
            # Now and then for longer than a lease.
            await asyncio.sleep(20 if self._outcome.faults[fault] == 2 else 2)
            await asyncio.to_thread(self._postgres.start)
        if not replica.alive and fault in ("kill", "terminate"):
            await replica.start()

    def _is_idle(self):
        with self._sayso.db.begin(writing=False) as tx:
            return not tx.scalar(select(func.count()).where(jobs.c.finished_at.is_(None)))

    async def _gather_evidence(self):
        outcome, crowd = self._outcome, self._crowd
        outcome.evidence = evidence = Evidence(crowd.attempts, crowd.posts(), crowd.shown())
        for request in self._model.requests:
            asker = case_of(request, self._cases)[0].asker
            evidence.shown.append(Shown(f"a prompt for {asker.name}", json.dumps(request), asker.markers))
        evidence.shown += [Shown(replica.log.name, replica.log.read_text()) for replica in self._replicas]
        for person in self._people:
            ledger = await self._run_as(person, "run_sql", sql="FROM my.ledger WHERE figure > 0")
            evidence.applied.update(figure - figure_of(0) for (figure,) in ledger.rows.rows)
        outcome.injected = {name: chat.injected for name, chat in self._chats.items()}
        outcome.redeliveries = sum(chat.redeliveries for chat in self._chats.values())

    async def _run_as(self, person, action, **arguments):
        return await self._sayso.runner.run(call_as(self._sayso, person.email), Request(action, arguments))
