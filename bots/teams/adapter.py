"""Puts the Teams adapter together."""

import contextlib
from collections.abc import AsyncIterator

from aiohttp import web

from bots.teams.connector import Connector
from bots.teams.directory import Directory
from bots.teams.files import DECISIONS, Files
from bots.teams.onedrive import OneDrive
from bots.teams.platform import TeamsPlatform
from bots.teams.registration import read_registration
from bots.teams.sender import Sender
from bots.teams.sign_in import SignIn
from bots.teams.trust import establish_trust
from core.delivery.inbox import Inbox
from core.settings import Settings
from core.store.database import Database
from core.store.dispatcher import Dispatcher


class TeamsAdapter:
    def __init__(self, platform: TeamsPlatform, sign_in: SignIn, uploads: Dispatcher) -> None:
        self.platform = platform
        self._sign_in = sign_in
        self._uploads = uploads

    @property
    def healthy(self) -> bool:
        return not self._sign_in.refused

    async def listen(self) -> None:
        """Activities arrive on the server's port, which leaves only files to see to."""
        await self._uploads.run()


@contextlib.asynccontextmanager
async def open_teams(
    settings: Settings, db: Database, inbox: Inbox, site: web.Application
) -> AsyncIterator[TeamsAdapter]:
    """Adds its route to the site."""
    # botbuilder is slow to import, and a Sayso without Teams never needs it.
    from bots.teams.botframework import Verifier
    from bots.teams.endpoint import Endpoint

    registration = read_registration(settings)
    async with establish_trust(registration) as (session, sign_in, keys):
        connector = Connector(sign_in, session)
        endpoint = Endpoint(db, inbox, connector, Verifier(registration, keys), registration.tenants)
        site.router.add_post("/api/messages", endpoint.receive)
        directory = Directory(db, connector, registration.app_id)
        sender = Sender(db, connector, directory)
        onedrive = OneDrive(session, registration.upload_origin)
        files = Files(db, sender, onedrive)
        uploads = Dispatcher(db, DECISIONS, files.settle, at_once=4, sends=True)
        yield TeamsAdapter(TeamsPlatform(directory, sender, files, onedrive), sign_in, uploads)
