"""The SDK's OAuth routes, with Sayso's consent page."""

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import AnyHttpUrl
from starlette.applications import Starlette
from starlette.routing import Route

from bots.api.asgi import App
from bots.api.door import Door
from bots.api.mcp.addresses import CONSENT, MCP
from bots.api.mcp.clients import SCOPES
from bots.api.mcp.consent import Consent
from bots.api.mcp.provider import Provider
from bots.api.mcp.tickets import Tickets
from core.clock import Clock
from core.settings import Settings
from core.store.database import Database

_MOST_BYTES = 16_384


def oauth_app(db: Database, settings: Settings, door: Door, base: str, clock: Clock) -> App:
    provider, issuer = Provider(db, settings, base, clock), AnyHttpUrl(base)
    consent = Consent(db, door, AuthorizationHandler(provider), Tickets(settings), clock)
    routes = [
        Route("/authorize", consent.authorize, methods=["GET", "POST"]),  # ahead of the SDK's own
        Route(CONSENT, consent.show, methods=["GET"]),
        Route(CONSENT, consent.collect, methods=["POST"]),
        *create_auth_routes(
            provider,
            issuer,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        ),
        *create_protected_resource_routes(AnyHttpUrl(base + MCP), [issuer], SCOPES["write"], "Sayso"),
    ]
    return RequestBodyLimitMiddleware(Starlette(routes=routes), _MOST_BYTES)
