"""Puts MCP on the server's port, and decides who gets as far as the SDK."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web
from yarl import URL

from bots.api.asgi import App, imported, serve_asgi
from bots.api.door import Door
from bots.api.failures import error_response, in_one_shape
from bots.api.limits import RateLimit
from bots.api.mcp.addresses import CONSENT, MCP, RESOURCE_METADATA, offers_oauth
from bots.api.route import address_of, bearer
from bots.api.service import Service
from core.clock import Clock
from core.errors import Forbidden, NotFound, Unauthorised
from core.linking.oauth_tokens import is_due_for_refresh
from core.settings import Settings
from core.store.database import Database

_OAUTH_PATHS = (
    RESOURCE_METADATA,
    "/.well-known/oauth-authorization-server",
    "/authorize",
    CONSENT,
    "/token",
    "/revoke",
)
_REGISTRATIONS_A_MINUTE = 20


class Mount:
    def __init__(self, db: Database, settings: Settings, door: Door, service: Service, clock: Clock) -> None:
        self._db = db
        self._settings = settings
        self._door = door
        self._service = service
        self._clock = clock
        self._registrations = RateLimit(_REGISTRATIONS_A_MINUTE)
        self._tools: asyncio.Future[App] = asyncio.Future()
        self._running: asyncio.Task[None] | None = None
        self._oauth: App | None = None

    @contextlib.asynccontextmanager
    async def on(self, site: web.Application) -> AsyncIterator[None]:
        handlers = {MCP: self._serve_tools, "/register": self._register} | dict.fromkeys(_OAUTH_PATHS, self._sign_in)
        for path, handler in handlers.items():
            site.router.add_route("*", path, partial(in_one_shape, handler=handler))
        try:
            yield
        finally:
            if self._running:
                self._running.cancel()
                await asyncio.wait([self._running])

    async def _serve_tools(self, request: web.Request) -> web.StreamResponse:
        # The Host is whatever a proxy made it. A page that has pointed its own name here still sends its own Origin.
        if "Origin" in request.headers and request.headers["Origin"] != self._base(request):
            raise Forbidden("Pages of other sites may not call Sayso.")
        secret = bearer(request)
        try:
            if is_due_for_refresh(secret, self._clock()):
                raise Unauthorised("That access token has expired. Refresh it, or sign in again.")
            call = await self._door.admit(secret, "mcp")
        except Unauthorised as refusal:
            self._door.admit_stranger(address_of(request))
            response = error_response(refusal)
            response.headers["WWW-Authenticate"] = _challenge(self._base(request), had_token=bool(secret))
            return response
        self._running = self._running or asyncio.create_task(self._run_tools())
        tools = await asyncio.shield(self._tools)
        return await serve_asgi(lambda scope, *channels: tools({**scope, "call": call}, *channels), request)

    async def _run_tools(self) -> None:
        """The SDK's task group must be left by the task that entered it, so no request's task can hold it."""
        try:
            async with (await imported("bots.api.mcp.server")).running(self._service) as app:
                self._tools.set_result(app)
                await asyncio.Event().wait()
        except Exception as error:
            self._tools.set_exception(error)

    async def _register(self, request: web.Request) -> web.StreamResponse:
        self._registrations.spend(address_of(request))
        return await self._sign_in(request)

    async def _sign_in(self, request: web.Request) -> web.StreamResponse:
        self._door.admit_stranger(address_of(request))
        if not offers_oauth(base := self._base(request)):
            raise NotFound("OAuth needs an https address in SAYSO_PUBLIC_URL. Until then, send a personal token.")
        if not self._oauth:
            oauth = await imported("bots.api.mcp.oauth")
            self._oauth = oauth.oauth_app(self._db, self._settings, self._door, base, self._clock)
        return await serve_asgi(self._oauth, request)

    def _base(self, request: web.Request) -> str:
        """Never from the request's headers. With SAYSO_PORT=0, only the socket knows the port."""
        port = self._settings.sayso_port or request.get_extra_info("sockname")[1]
        return str(URL(self._settings.model_copy(update={"sayso_port": port}).public_url).origin())


def _challenge(base: str, *, had_token: bool) -> str:
    parts = ['realm="Sayso"', *['error="invalid_token"'] * had_token]
    if offers_oauth(base):
        parts.append(f'resource_metadata="{base}{RESOURCE_METADATA}"')
    return f"Bearer {', '.join(parts)}"
