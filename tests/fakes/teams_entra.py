"""Microsoft's side of trust: the keys that sign activities, and the service that gives the bot its token."""

import functools
import secrets
import time

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

APP_ID, APP_SECRET = "a0000000-0000-4000-8000-00000000000a", "test-secret"
TENANT, OTHER_TENANT = "b0000000-0000-4000-8000-00000000000b", "c0000000-0000-4000-8000-00000000000c"
ISSUER = "https://api.botframework.com"


@functools.cache
def private_key(_name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Entra:
    def __init__(self):
        self.published = {"current": ["msteams", "webchat"]}
        """Key id -> the channels it is endorsed for."""
        self.secret = APP_SECRET
        self.bot_tokens = set()
        self.key_fetches = 0

    def routes(self):
        return [
            web.get("/.well-known/openidconfiguration", self._metadata),
            web.get("/keys", self._keys),
            web.post("/login/{tenant}/oauth2/v2.0/token", self._token),
        ]

    def sign(self, service_url, key_id="current", signed_with=None, **changes):
        """A claim that is changed to None is left out."""
        claims = {"iss": ISSUER, "aud": APP_ID, "serviceurl": service_url, "exp": int(time.time()) + 3600} | changes
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, private_key(signed_with or key_id), "RS256", headers={"kid": key_id})

    async def _metadata(self, request):
        return web.json_response({"issuer": ISSUER, "jwks_uri": str(request.url.with_path("/keys"))})

    async def _keys(self, _request):
        self.key_fetches += 1
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(private_key(name).public_key(), as_dict=True)
            | {"kid": name, "endorsements": channels}
            for name, channels in self.published.items()
        ]
        return web.json_response({"keys": keys})

    async def _token(self, request):
        form = await request.post()
        for code, is_right in (
            (90002, request.match_info["tenant"] == TENANT),
            (700016, form["client_id"] == APP_ID),
            (7000215, form["client_secret"] == self.secret),
            (70011, (form["grant_type"], form["scope"]) == ("client_credentials", f"{ISSUER}/.default")),
        ):
            if not is_right:
                return web.json_response({"error": "invalid_client", "error_codes": [code]}, status=400)
        self.bot_tokens.add(token := secrets.token_urlsafe())
        return web.json_response({"token_type": "Bearer", "expires_in": 3599, "access_token": token})
