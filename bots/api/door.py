"""Who a program is acting as, and how it comes by its token."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import Connection

from bots.api.limits import RateLimit
from core.actions.action import Call
from core.actions.gate import check_way_in
from core.actions.origin import Origin
from core.clock import Clock
from core.errors import Refusal, Unauthorised
from core.linking.sign_ins import Begun, Client, begin_sign_in, collect_sign_in
from core.linking.tokens import Token, issue_token, note_used, revoke_token, token_of
from core.logs import tag
from core.settings import Settings
from core.store import audit
from core.store.database import Database
from core.workspace.view import View, Views

Way = Literal["api", "mcp", "a2a"]

_USE_NOTED_EVERY = timedelta(minutes=5)
_SIGN_INS_A_MINUTE = 20


class Door:
    def __init__(self, db: Database, views: Views, settings: Settings, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._clock = clock
        self._requests = RateLimit(settings.sayso_requests_per_minute)
        self._sign_ins = RateLimit(_SIGN_INS_A_MINUTE)

    async def admit(self, secret: str, way: Way) -> Call:
        """Asked at every request, so a revoked token or a disabled account fails at once."""
        token, view = await self._db.read(self._identify, secret)
        tag(account=view.account.id)
        if token.way == "mcp" and way != "mcp":
            raise Unauthorised("That token was given to an MCP client, and opens only /mcp.")
        self._requests.spend(view.account.id)
        # Only the API settles approvals: through MCP and A2A, a model chooses what is called.
        rights = "write" if token.rights == "approve" and way != "api" else token.rights
        origin = Origin("cli" if (token.way, way) == ("cli", "api") else way, token_id=token.id, rights=rights)
        check_way_in(view.account, view.options.policy, origin)
        if not token.used_at or token.used_at < self._clock() - _USE_NOTED_EVERY:
            await self._db.write(note_used, token.id, self._clock())
        return Call(view, origin)

    def admit_stranger(self, address: str) -> None:
        """For what needs no token."""
        self._requests.spend(address)

    async def begin_sign_in(self, client: Client) -> Begun:
        self._sign_ins.spend(client.address)
        return await self._db.write(begin_sign_in, client, self._clock())

    async def collect_token(self, secret: str) -> tuple[Token, str, str] | None:
        """The token, its secret and whose it is. None until the person has confirmed."""

        def collect(tx: Connection) -> tuple[Token, str, str] | None:
            if not (confirmed := collect_sign_in(tx, secret, self._clock())):
                return None
            client, account = confirmed[0].client, confirmed[1]
            by = f"api:{client.address}"
            issued = issue_token(
                tx, account, client.name, client.rights, self._clock(), by=by, way=client.way, days=client.days
            )
            return *issued, account.email

        return await self._db.write(collect)

    async def sign_out(self, secret: str) -> None:
        """Any token may end itself, whatever its rights and the policy."""

        def revoke(tx: Connection) -> None:
            token, view = self._identify(tx, secret)
            revoke_token(tx, token.account_id, token.id)
            entry = audit.Entry(self._clock(), view.account.email, f"api:{token.id}", "logout", "done", view.account.id)
            audit.record(tx, entry)

        await self._db.write(revoke)

    def _identify(self, tx: Connection, secret: str) -> tuple[Token, View]:
        if not secret:
            raise Unauthorised("Send a token, as “Authorization: Bearer TOKEN”. Get one with `sayso token create`.")
        token = token_of(tx, secret, self._clock())
        try:
            return token, self._views.of(tx, token.account_id)
        except Refusal as refusal:
            raise Unauthorised(str(refusal)) from None
