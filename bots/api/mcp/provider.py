"""Sayso as the SDK's OAuth routes see it. They check PKCE and the client, and core.linking does the issuing."""

import hmac
import math

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl

from bots.api.mcp.addresses import CONSENT, MCP
from bots.api.mcp.clients import SCOPES, RegisteredClient, may_receive_codes, rights_for, shown_name
from bots.api.mcp.tickets import Tickets
from core.clock import Clock
from core.errors import Refusal
from core.linking import oauth_tokens
from core.linking.oauth_clients import register_client, registration_of
from core.linking.oauth_tokens import ACCESS_FOR, Issued, Terms
from core.settings import Settings
from core.store.database import Database
from core.store.lasting_keys import lasting_keys
from core.store.sealing import Seal

_KEPT = {"client_id", "client_name", "grant_types", "redirect_uris", "scope", "token_endpoint_auth_method"}


class Access(AccessToken):
    token_id: str


class Refresh(RefreshToken):
    token_id: str


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, Refresh, Access]):
    def __init__(self, db: Database, settings: Settings, base: str, clock: Clock) -> None:
        self._db = db
        self._key = lasting_keys(db, Seal(settings)).oauth_clients
        self._tickets = Tickets(settings)
        self._resources = {str(AnyUrl(base + path)) for path in ("/", MCP, f"{MCP}/")}
        self._clock = clock

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(may_receive_codes, client_info.redirect_uris or ())):
            raise RegistrationError(
                "invalid_redirect_uri",
                "A redirect URI is https, http on localhost, or an app's own scheme, with no user name or fragment.",
            )
        client_info.client_secret = self._secret_of(client_info)
        registration = client_info.model_dump_json(include=_KEPT)
        await self._db.write(register_client, client_info.client_id, registration, self._clock())

    async def get_client(self, client_id: str) -> RegisteredClient | None:
        if not (registration := await self._db.read(registration_of, client_id, self._clock())):
            return None
        client = RegisteredClient.model_validate_json(registration)
        client.client_secret = self._secret_of(client)
        return client

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        if params.resource and params.resource not in self._resources:
            raise AuthorizeError("invalid_target", "The program asked for access to another server than this one.")
        terms = Terms(
            client_id=client.client_id,
            name=shown_name(client.client_name),
            rights=rights_for(params.scopes or ()),
            challenge=params.code_challenge,
            redirect_uri=str(params.redirect_uri),
            names_redirect=params.redirect_uri_provided_explicitly,
            state=params.state,
        )
        return f"{CONSENT}?ticket={self._tickets.write(terms)}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        if not (terms := await self._db.read(oauth_tokens.terms_of, authorization_code)):
            return None
        return AuthorizationCode(
            code=authorization_code,
            scopes=SCOPES[terms.rights],
            expires_at=math.inf,  # judged when it is redeemed, by Sayso's clock
            client_id=terms.client_id,
            code_challenge=terms.challenge,
            redirect_uri=AnyUrl(terms.redirect_uri),
            redirect_uri_provided_explicitly=terms.names_redirect,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        try:
            return _handed_over(await self._db.write(oauth_tokens.redeem_code, authorization_code.code, self._clock()))
        except Refusal as refusal:
            raise TokenError("invalid_grant", str(refusal)) from None

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> Refresh | None:
        if not (held := await self._db.read(oauth_tokens.held_by_refresh, refresh_token, self._clock())):
            return None
        return Refresh(
            token=refresh_token, token_id=held.token_id, client_id=held.client_id, scopes=SCOPES[held.rights]
        )

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: Refresh, scopes: list[str]
    ) -> OAuthToken:
        issued = await self._db.write(
            oauth_tokens.rotate, refresh_token.token_id, refresh_token.token, rights_for(scopes), self._clock()
        )
        if not issued:
            raise TokenError("invalid_grant", "That refresh token has been used. Sign in again.")
        return _handed_over(issued)

    async def load_access_token(self, token: str) -> Access | None:
        """For revocation only. It is the service that admits a request."""
        if not (held := await self._db.read(oauth_tokens.held_by_access, token)):
            return None
        return Access(token=token, token_id=held.token_id, client_id=held.client_id, scopes=SCOPES[held.rights])

    async def revoke_token(self, token: Access | Refresh) -> None:
        await self._db.write(oauth_tokens.end_sign_in, token.token_id, "the client signed out", self._clock())

    def _secret_of(self, client: OAuthClientInformationFull) -> str | None:
        """The SDK compares a client's secret in the clear, so it is derived each time and never stored."""
        if client.token_endpoint_auth_method == "none":
            return None
        return hmac.new(self._key, client.client_id.encode(), "sha256").hexdigest()


def _handed_over(issued: Issued) -> OAuthToken:
    return OAuthToken(
        access_token=issued.access,
        refresh_token=issued.refresh,
        expires_in=int(ACCESS_FOR.total_seconds()),
        scope=" ".join(SCOPES[issued.rights]),
    )
