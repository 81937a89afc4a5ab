"""A whole Sayso between a fake chat platform and a scripted model, driven as people would drive it."""

import asyncio
import contextlib

from sqlalchemy import func, select

from bots.server import open_sayso
from bots.serving import serving
from core.conversation.progress import Pace
from core.events import JobTried, observed_by
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.settings import Settings
from core.store import schema
from core.store.database import woken
from core.workspace.file import Mistake, WorkspaceFile
from tests.company import NOW
from tests.fakes.chat import until

NO_PROGRESS = Pace(first=600)
AT_ONCE = Pace(first=0.01, then=0.01)

_OPEN_JOBS = select(func.count()).where(schema.jobs.c.finished_at.is_(None))


async def apply_text(sayso, folder, text, **options):
    (folder / "change.yaml").write_text(text, encoding="utf-8")
    file = WorkspaceFile.read(folder / "change.yaml")
    try:
        return await sayso.applier.apply(file.document, folder, "operator", **options)
    except Mistake as mistake:
        raise file.locate(mistake) from None


class World:
    def __init__(self, folder, workers, chat, model):
        self.folder = folder
        self.chat = chat
        self.model = model
        self.now = NOW
        self._workers = workers
        self._service = None

    async def start(self, model=True, pace=NO_PROGRESS, **environment):
        await self.stop()
        variables = self.chat.environment | (self.model.environment if model else {}) | environment
        variables.setdefault("SAYSO_GRACE_SECONDS", "0")
        self.settings = Settings.read({"SAYSO_HOME": str(self.folder / "home"), "SAYSO_PORT": "0"} | variables)
        ready, self._stopping = asyncio.Event(), asyncio.Event()

        async def serve():
            with open_sayso(self.settings, self._workers, lambda: self.now) as self.sayso:
                async with serving(self.sayso, pace) as self.address:
                    ready.set()
                    await self._stopping.wait()

        self._service = asyncio.create_task(serve())
        await until(lambda: ready.is_set() or self._service.done())
        if self._service.done():
            await self.stop()
        await self.chat.connected(self.address)

    async def stop(self):
        if service := self._service:
            self._service = None
            self._stopping.set()
            await service

    def linked(self, name):
        person = self.chat.add_person(name, f"{name}@example.com")
        with self.sayso.db.begin() as tx:
            link(tx, Identity(*self.chat.identity(person)), account_named(tx, f"{name}@example.com"), self.now)
        return person

    async def apply(self, text, **options):
        return await apply_text(self.sayso, self.folder, text, **options)

    def rows(self, table):
        with self.sayso.db.begin(writing=False) as tx:
            return tx.execute(select(table)).all()

    async def settled(self):
        """Waits until no job is left. The limit only keeps a broken test from hanging."""
        ended = asyncio.Event()
        with observed_by(lambda event: isinstance(event, JobTried) and ended.set()):
            async with asyncio.timeout(90):
                while self._has_work():
                    await woken(ended, 0.25)

    def _has_work(self):
        with self.sayso.db.begin(writing=False) as tx:
            return tx.scalar(_OPEN_JOBS)

    @contextlib.asynccontextmanager
    async def watching(self, person):
        """Yields a list that ends up holding what Sayso sent this person directly meanwhile."""
        before, new = {seen.id for seen in self.chat.direct(person)}, []
        yield new
        await self.settled()
        new += [seen for seen in self.chat.direct(person) if seen.id not in before]

    async def ask(self, person, text, **options):
        """The direct reply, with the files that followed it."""
        async with self.watching(person) as new:
            await self.chat.say(person, text, **options)
        return _as_one(new)

    async def ask_in(self, channel, person, text, **options):
        """What Sayso then posted in the channel, and what it sent the person directly."""
        before = {seen.id for seen in self.chat.posted(channel)}
        direct = await self.ask(person, text, channel=channel, **options)
        return _as_one([seen for seen in self.chat.posted(channel) if seen.id not in before]), direct

    async def press(self, person, seen, label, **options):
        async with self.watching(person) as new:
            await self.chat.click(person, seen, label, **options)
        return _as_one(new)

    async def approve(self, person, text):
        """Asks for something, and approves the card that comes of it."""
        return await self.press(person, await self.ask(person, text), "Approve")


def _as_one(messages):
    if not messages:
        return None
    reply, *rest = messages
    assert all(later.files for later in rest), f"more than one reply: {[seen.text for seen in messages]}"
    for later in rest:
        reply.files |= later.files
    return reply
