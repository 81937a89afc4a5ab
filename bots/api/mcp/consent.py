"""The page that shows the code to type in chat, waits, and sends the browser back to the client."""

import json
import secrets
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import AnyUrl
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from bots.api.door import Door
from bots.api.mcp.addresses import CONSENT, LOOPBACK
from bots.api.mcp.clients import destination
from bots.api.mcp.tickets import Pending, Tickets
from core.clock import Clock
from core.errors import Refusal, TooMany
from core.linking.oauth_tokens import Terms, collect_code
from core.linking.sign_ins import Client
from core.linking.tokens import RIGHTS
from core.store.database import Database

_PAGE = Environment(loader=PackageLoader("bots.api.mcp", "page"), autoescape=True).get_template("consent.html")
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Consent:
    def __init__(self, db: Database, door: Door, checks: AuthorizationHandler, tickets: Tickets, clock: Clock) -> None:
        self._db = db
        self._door = door
        self._checks = checks
        self._tickets = tickets
        self._clock = clock

    async def authorize(self, request: Request) -> Response:
        """The SDK sends faults to the client's address. As anyone can register one, that would be an open redirect."""
        response = await self._checks.handle(request)
        onward = response.headers.get("location", "")
        if onward.startswith(CONSENT):
            return response
        fault = QueryParams(urlsplit(onward).query) if onward else json.loads(bytes(response.body))
        return _page(400, problem="Remove Sayso from the program, and add it again.", cause=fault["error_description"])

    async def show(self, request: Request) -> Response:
        """Each visit has a code of its own, so passing the link on does not let the sender collect the result."""
        assert request.client
        try:
            terms = self._tickets.read(Terms, request.query_params.get("ticket", ""))
            returns_to = destination(AnyUrl(terms.redirect_uri))
            client = Client(terms.name, request.client.host, terms.rights, "mcp", returns_to=returns_to)
            begun = await self._door.begin_sign_in(client)
        except Refusal as refusal:
            return _page(429 if isinstance(refusal, TooMany) else 400, problem=str(refusal))
        ticket = self._tickets.write(Pending(terms, begun.secret))
        return _page(200, client=client, could=RIGHTS[terms.rights], code=begun.code, ticket=ticket)

    async def collect(self, request: Request) -> Response:
        try:
            outcome = await self._outcome(self._tickets.read(Pending, await request.body()))
        except Refusal as refusal:
            return JSONResponse({"said": str(refusal)}, 400, _HEADERS)
        return JSONResponse(outcome, headers=_HEADERS)

    async def _outcome(self, pending: Pending) -> dict[str, str | None]:
        terms = pending.terms
        try:
            code = await self._db.write(collect_code, pending.sign_in_secret, terms, self._clock())
        except Refusal as refusal:
            # A program on this computer is told, so that it stops waiting. A site that was not confirmed gets no visit.
            back = construct_redirect_uri(terms.redirect_uri, error="access_denied", state=terms.state)
            return {"said": str(refusal), "go_to": back if AnyUrl(back).host in LOOPBACK else None}
        if not code:
            return {}
        back = construct_redirect_uri(terms.redirect_uri, code=code, state=terms.state)
        return {"said": "Confirmed. You can go back to the program.", "go_to": back}


def _page(status: int, **shown: object) -> Response:
    nonce = secrets.token_urlsafe()
    headers = _HEADERS | {"Content-Security-Policy": _POLICY.format(nonce), "X-Frame-Options": "DENY"}
    return HTMLResponse(_PAGE.render(shown, nonce=nonce), status, headers)
