"""What was said in the playground: the part that Slack's servers play. It lasts as long as the demo does."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterator

from bots.playground.posts import Body, Post
from bots.playground.roster import CHANNELS, DIRECT, Person
from core.clock import Clock
from core.delivery.place import Place
from core.rendering.reply import File


class History:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._posts: dict[str, tuple[Place, Post]] = {}
        self._watchers: dict[asyncio.Queue[Post], Person] = {}
        self.files: dict[str, File] = {}

    def put(self, post_id: str, place: Place, author: str, body: Body, *, working: bool = False) -> None:
        """A post whose id is known already is rewritten where it stands."""
        post = Post(
            id=post_id,
            conversation=DIRECT if place.person else place.id,
            thread="" if place.person else place.thread or post_id,
            author=author,
            at=self._clock(),
            body=body,
            working=working,
        )
        self._posts[post_id] = place, post
        for queue, person in self._watchers.items():
            if can_read(person, place):
                queue.put_nowait(post)

    def keep(self, file: File) -> str:
        token = secrets.token_urlsafe(12)
        self.files[token] = file
        return f"/files/{token}"

    def find(self, person: Person, post_id: str) -> tuple[Place, Post] | None:
        found = self._posts.get(post_id)
        return found if found and can_read(person, found[0]) else None

    @contextlib.contextmanager
    def watch(self, person: Person) -> Iterator[tuple[list[Post], asyncio.Queue[Post]]]:
        """What this person can read so far, and a queue of each later post or edit."""
        queue: asyncio.Queue[Post] = asyncio.Queue()
        self._watchers[queue] = person
        try:
            yield [post for place, post in self._posts.values() if can_read(person, place)], queue
        finally:
            del self._watchers[queue]


def can_read(person: Person, place: Place) -> bool:
    if place.person:
        return place.person == person.identity
    return place.id in CHANNELS and person.id in CHANNELS[place.id].members
