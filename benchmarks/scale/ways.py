"""Each way in, as a function from a person's words to all that they are shown."""

import asyncio
import contextlib
import itertools
import json
import re
import shlex
import sqlite3
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

import aiohttp

from benchmarks.scale.homes import ADMIN, READER, Sizes
from benchmarks.script import Script
from benchmarks.stage import SAYSO, Server, Stage
from benchmarks.ways_in import MCP
from core.clock import system_clock
from core.linking.accounts import all_accounts
from core.linking.links import Identity, link
from tests.fakes.model import FakeModel
from tests.fakes.slack import FakeSlack
from tests.fakes.teams import FakeTeams

Way = Callable[[str, str], Awaitable[str]]

_LATEST = {
    "approval": "SELECT id FROM approvals ORDER BY number DESC",
    "schedule": "SELECT id FROM schedules ORDER BY rowid DESC",
    "result": "SELECT id FROM results ORDER BY rowid DESC",
    "mission": "SELECT mission_id FROM turns GROUP BY 1 ORDER BY count(*) DESC",
}
_FILE = b"item,amount\nink,3\npaper,4\n"


class Ways:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._numbers = itertools.count(400)
        self.server: Server | None = None
        self.command: Server | None = None
        """The command that is running, if one is."""
        self.by_name: dict[str, Way] = {"cli": self._cli}

    @contextlib.asynccontextmanager
    async def serving(self, sizes: Sizes) -> AsyncIterator[None]:
        """One server on both platforms, where everyone is linked and the first people share a private channel."""
        async with contextlib.AsyncExitStack() as stack:
            model = await stack.enter_async_context(FakeModel().running())
            model.otherwise = Script()
            fakes = {"slack": FakeSlack(rate_limits=False), "teams": FakeTeams(rate_limits=False)}
            variables = model.environment | {"SAYSO_REQUESTS_PER_MINUTE": "100000"}
            for name, fake in fakes.items():
                variables |= (await stack.enter_async_context(fake.running())).environment
                people = {person: fake.add_person(person) for person in sizes.names}
                self._link(fake, people)
                channel = fake.add_channel("numbers", [*people.values()][: sizes.members], private=True)
                self.by_name[name] = partial(self._chat, fake, people, None, {})
                self.by_name[f"#{name}"] = partial(self._chat, fake, people, channel, {})
            self._tokens = {
                who: self._stage.output("token", "create", "--approve", "--as", f"{who}@example.com")
                for who in (ADMIN, READER)
            }
            self._model = model.environment
            self.server = await stack.enter_async_context(self._stage.server(variables))
            self.http = await stack.enter_async_context(aiohttp.ClientSession(self.server.address))
            self._state = stack.enter_context(contextlib.closing(sqlite3.connect(self._stage.folder / "home/state.db")))
            for fake in fakes.values():
                await fake.connected(self.server.address)
            self.by_name |= {"api": self._api, "mcp": self._mcp}
            yield

    def filled(self, text: str) -> str:
        """{n} is a number that was never used, so no cache answers. The other blanks are ids."""

        def value(blank: re.Match[str]) -> str:
            return str(next(self._numbers)) if blank[1] == "n" else self._state.execute(_LATEST[blank[1]]).fetchone()[0]

        return re.sub(r"\{(\w+)\}", value, text)

    def _link(self, fake: Any, people: dict[str, str]) -> None:
        with self._stage.database() as db, db.begin() as tx:
            for account in all_accounts(tx):
                link(tx, Identity(*fake.identity(people[account.email.partition("@")[0]])), account, system_clock())

    async def _chat(
        self, fake: Any, people: dict[str, str], channel: str | None, threads: dict[str, str], who: str, text: str
    ) -> str:
        """Until nothing is left to send. In a channel, each person keeps to one thread."""
        shown = partial(fake.posted, channel) if channel else partial(fake.direct, people[who])
        earlier, (verb, _, name) = len(shown()), text.partition(" ")
        said = {"text": "", "attach": {name: _FILE}} if verb == "UPLOAD" else {"text": text}
        threads[who] = await fake.say(people[who], channel=channel, thread=channel and threads.get(who), **said)
        while self._state.execute("SELECT count(*) FROM jobs WHERE finished_at IS NULL").fetchall()[0][0]:  # noqa: ASYNC110
            await asyncio.sleep(0.004)
        return "\n".join(" ".join([seen.text, *seen.files]) for seen in shown()[earlier:])

    async def _request(self, who: str, method: str, path: str, **body: Any) -> str:
        headers = {"Authorization": f"Bearer {self._tokens[who]}"} | (MCP if path == "/mcp" else {})
        async with self.http.request(method, path, headers=headers, **body) as response:
            return (await response.read()).decode(errors="replace")

    async def _api(self, who: str, text: str) -> str:
        match text.split(maxsplit=1):
            case ["GET", path]:
                return await self._request(who, "GET", f"/api/v1{path}")
            case ["UPLOAD", name]:
                return await self._request(who, "POST", f"/api/v1/uploads?name={name}", data=_FILE)
            case [mission, words] if mission.startswith("m_"):
                return await self._request(who, "POST", f"/api/v1/missions/{mission}/turns", json={"text": words})
        return await self._request(who, "POST", "/api/v1/missions", json={"text": text})

    async def _mcp(self, who: str, text: str) -> str:
        match text.split(maxsplit=2):
            case ["TOOL", name, arguments]:
                asking = {"name": name, "arguments": json.loads(arguments)}
            case [mission, *words] if mission.startswith("m_"):
                asking = {"name": "continue_mission", "arguments": {"mission": mission, "question": " ".join(words)}}
            case _:
                asking = {"name": "ask_data_agent", "arguments": {"question": text}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asking}
        return await self._request(who, "POST", "/mcp", json=message)

    async def _cli(self, who: str, text: str) -> str:
        """On the server's machine, from start to exit."""
        first, _, rest = text.partition(" ")
        asking = ["--mission", first, rest] if first.startswith("m_") else [text]
        arguments = shlex.split(rest) if first == "sayso" else ["ask", "--as", f"{who}@example.com", *asking]
        environment = self._stage.environment | (self._model if self.server else {})
        with (output := self._stage.folder / "output").open("wb") as file:
            process = await asyncio.create_subprocess_exec(
                SAYSO, *arguments, env=environment, cwd=self._stage.folder, stdout=file, stderr=subprocess.STDOUT
            )
        self.command = Server(process.pid, "", 0)
        await process.wait()
        self.command = None
        with output.open() as file:
            return file.read(100_000)
