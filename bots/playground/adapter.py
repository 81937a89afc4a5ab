"""Opens the playground: links its people, and serves its page on this machine alone."""

import contextlib
from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from bots.playground.guard import LOOPBACK
from bots.playground.history import History
from bots.playground.platform import PlaygroundPlatform
from bots.playground.roster import PEOPLE
from bots.playground.site import build_site
from bots.playground.tray import Tray
from bots.web import listening
from core.clock import Clock
from core.delivery.inbox import Inbox
from core.linking.accounts import account_named
from core.linking.links import link
from core.store.database import Database
from core.workspace.rules import UploadOptions
from core.workspace.stored import load_workspace


@contextlib.asynccontextmanager
async def open_playground(
    db: Database, inbox: Inbox, clock: Clock, port: int, model_name: str | None
) -> AsyncIterator[tuple[PlaygroundPlatform, str]]:
    """Yields the platform and the page's address."""
    await db.write(_link_people, clock())
    history = History(clock)
    with TemporaryDirectory() as folder:
        tray = Tray(Path(folder), partial(db.read, _upload_limit))
        async with listening(build_site(history, inbox, tray, model_name), LOOPBACK, port) as address:
            yield PlaygroundPlatform(history, tray), address


def _upload_limit(tx: Connection) -> UploadOptions:
    return load_workspace(tx).rules.options.uploads


def _link_people(tx: Connection, now: datetime) -> None:
    for person in PEOPLE.values():
        link(tx, person.identity, account_named(tx, person.email), now)
