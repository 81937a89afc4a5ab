"""People who ask one thing after another, wait for each reply, and press what they are asked to."""

import asyncio
import contextlib

from tests.soak.company import REGIONS, cases_in
from tests.soak.verdict import WAITING, Attempt, Post, Shown, sort_of

_GIVEN_UP_AFTER_SECONDS = 600
"""Only so that a lost request cannot hang the test. On a busy machine, the queue for a worker is minutes long."""


class Crowd:
    def __init__(self, chats, people):
        self.attempts = []
        self.begun = 0
        self.may_begin = asyncio.Semaphore(0)
        self._chats = chats
        self._threads = {}
        self.ids = {person: chats[person.platform].add_person(person.name, person.email) for person in people}
        self._channels = {}
        for platform, chat in chats.items():
            for name in (*REGIONS, "everyone"):
                members = [p for p in people if p.platform == platform and name in (p.region, "everyone")]
                channel = chat.add_channel(name, [self.ids[p] for p in members], private=name != "everyone")
                self._channels[platform, name] = channel, members

    async def ask(self, cases):
        async def one_by_one(person):
            for case in (case for case in cases if case.asker == person):
                await self.may_begin.acquire()
                self.begun += 1
                await self._ask(case)

        await asyncio.gather(*map(one_by_one, self.ids))

    async def _ask(self, case):
        chat, person = self._chats[case.asker.platform], self.ids[case.asker]
        channel = self._channels[chat.name, case.channel][0] if case.channel else None
        began = chat.now()
        async with asyncio.timeout(_GIVEN_UP_AFTER_SECONDS):
            thread = await chat.say(person, case.text, channel=channel)
        self._threads[chat.name, thread] = case.asker
        self.attempts.append(attempt := Attempt(case))

        async def reply(is_it):
            while True:
                there = (
                    [seen for seen in chat.since(began, person, channel) if seen.thread == thread] if channel else []
                )
                for seen in [*chat.since(began, person), *there]:
                    sort = sort_of(seen.text)
                    if sort == "failure" or (sort == "answer" and case.number in cases_in(seen.text) and is_it(seen)):
                        return seen
                await asyncio.sleep(0.25)

        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_GIVEN_UP_AFTER_SECONDS):
                card = await reply(lambda _: True)
                if WAITING in card.text:
                    attempt.presses = len(case.presses)
                    await asyncio.gather(*(chat.click(person, card, label) for label in case.presses))
                    await reply(lambda seen: WAITING not in seen.text)
                attempt.ended = True

    def posts(self):
        return [
            Post(platform, (person or self._threads[platform, seen.thread]).name, f"{to} {seen.thread}", seen.text)
            for platform, to, person, _, seen in self._everything()
        ]

    def shown(self):
        return [
            Shown(to, "\n".join([seen.text, seen.alt, str(seen.buttons), str(seen.files), *seen.earlier]), allowed)
            for _, to, _, allowed, seen in self._everything()
        ]

    def _everything(self):
        for person, id_ in self.ids.items():
            for seen in self._chats[person.platform].direct(id_):
                yield person.platform, person.name, person, person.markers, seen
        for (platform, name), (channel, members) in self._channels.items():
            common = frozenset.intersection(*(p.markers for p in members)) if name != "everyone" else frozenset()
            for seen in self._chats[platform].posted(channel):
                yield platform, f"#{name} in {platform}", None, common, seen
