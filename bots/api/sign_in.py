"""Routes by which a program signs in and out."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from bots.api.documents import Document, Me
from bots.api.door import Door
from bots.api.route import Incoming, Inputs, Route, Sent, address_of, bearer
from core.linking.sign_ins import VALID_FOR, Client
from core.linking.tokens import MOST_DAYS, USUAL_DAYS, Rights
from core.rendering.formats import one_line


class Asking(Inputs):
    client: str = Field(min_length=1, max_length=80)
    """The name that the person is shown."""
    rights: Rights = "write"
    days: int = Field(USUAL_DAYS, ge=1, le=MOST_DAYS)
    way: Literal["cli"] | None = None
    """Set by `sayso login`, so that the policy and the audit can tell the CLI from other programs."""


class Code(Document):
    user_code: str
    """For the person to send Sayso in a direct message."""
    device_code: str
    """To collect the token with."""
    expires_in: int
    interval: float = 1
    """Seconds to wait between attempts to collect."""


class Collecting(Inputs):
    device_code: str = Field(max_length=200)


class Issued(Document):
    secret: str
    id: str
    email: str
    rights: Rights
    expires_at: datetime


class Collected(Document):
    token: Issued | None
    """Null until the person has confirmed."""


class SigningIn:
    def __init__(self, door: Door) -> None:
        self._door = door

    def routes(self) -> list[Route[Any]]:
        return [
            Route("POST", "/login", "Get a code to sign in with", Asking, self.begin_login, (Code,), "inputs", False),
            Route("POST", "/login/token", "Collect the token", Collecting, self.collect, (Collected,), "inputs", False),
            Route("GET", "/me", "Whose token this is", Inputs, me, (Me,)),
            Route("POST", "/logout", "Revoke the token that is sent", Inputs, self.logout, (Document,), None, False),
        ]

    async def begin_login(self, incoming: Incoming, asking: Asking) -> Sent:
        client = Client(one_line(asking.client), address_of(incoming.request), asking.rights, asking.way, asking.days)
        begun = await self._door.begin_sign_in(client)
        return Code(user_code=begun.code, device_code=begun.secret, expires_in=VALID_FOR.seconds)

    async def collect(self, _incoming: Incoming, collecting: Collecting) -> Sent:
        if not (collected := await self._door.collect_token(collecting.device_code)):
            return Collected(token=None)
        token, secret, email = collected
        issued = Issued(secret=secret, id=token.id, email=email, rights=token.rights, expires_at=token.expires_at)
        return Collected(token=issued)

    async def logout(self, incoming: Incoming, _inputs: Inputs) -> Sent:
        await self._door.sign_out(bearer(incoming.request))
        return Document()


async def me(incoming: Incoming, _inputs: Inputs) -> Sent:
    account, origin = incoming.call.view.account, incoming.call.origin
    return Me(email=account.email, role=account.role, token=origin.token_id or "", rights=origin.rights)
