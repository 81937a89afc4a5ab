"""Reads where a schedule should go, and whether it could be delivered there as things stand."""

import re

from sqlalchemy import Connection

from core.actions.action import Call
from core.delivery.audience import Audience
from core.delivery.audiences import Audiences
from core.delivery.place import Place
from core.errors import NotUnderstood, Refusal
from core.linking.account import Account
from core.linking.accounts import find_account
from core.linking.links import linked_accounts
from core.rendering.reply import Reply
from core.settings import Settings
from core.store.database import Database
from core.workspace.view import Views
from scheduler.mail import require_mail
from scheduler.outside import audience_outside
from scheduler.schedule import Destination
from scheduler.webhooks import signing_key

_ADDRESS = r"[^@\s]+@[^@\s:]+"
DESTINATION = (
    rf"here|(?:by e-?mail )?to (?:me|{_ADDRESS})(?: by e-?mail)?|(?:to|in) (?:slack|teams):[^\s]+[^\s:]"
    r"|to (?:the )?webhook [\w-]+|to (?:each member of|each of|everyone in|the group) [\w-]+"
)


def is_among(tx: Connection, account: Account, audience: Audience) -> bool:
    """By their links, as a call that did not come through the channel's own platform has no sender there."""
    return any(member.id == account.id for member in linked_accounts(tx, audience.members).values())


class Destinations:
    def __init__(self, db: Database, views: Views, audiences: Audiences, settings: Settings) -> None:
        self._db = db
        self._views = views
        self._audiences = audiences
        self._settings = settings

    async def read(self, call: Call, words: str) -> Destination:
        account, here = call.view.account, call.origin.place
        words = words.strip() if re.match(r"(?i)(here|to|by|in)\b", words.strip()) else f"to {words.strip()}"
        if not re.fullmatch(DESTINATION, words, re.IGNORECASE):
            raise NotUnderstood(
                "Say where: here, to me, to an address (by e-mail), to each member of a group, or to a webhook."
            )
        by_mail, target = re.search(r"(?i)by e-?mail", words), re.sub(r"(?i) by e-?mail$", "", words).split()[-1]
        if re.match(r"(?i)(slack|teams):", target):
            return await self._channel(call, Place.named(target))
        target = target.lower()
        if target == "here" and here and not here.person:
            return await self._channel(call, here)
        if "webhook " in words.lower():
            return Destination(kind="webhook", target=target, name=f"the webhook {target}")
        if "@" not in target and len(words.split()) > 2 and not by_mail:
            if target not in call.view.workspace.rules.groups:
                raise Refusal(f"There is no group named {target}.")
            return Destination(kind="group", target=target, name=f"each member of {target}")
        address = target if "@" in target else account.email
        if by_mail:
            return Destination(kind="email", target=address, name=f"{address} by e-mail")
        if not (reader := await self._db.read(find_account, address)):
            raise Refusal(f"There is no account for {address}.")
        return Destination(kind="person", target=reader.id, name=reader.email)

    async def audience(self, to: Destination) -> Audience | None:
        """None where each reader's own access is used."""
        if to.runs_as_reader:
            return None
        if to.kind == "channel":
            return await self._audiences.of(Place.named(to.target))
        return await self._db.read(self._outside, to)

    async def check(self, call: Call, to: Destination, reply: Reply) -> None:
        if (audience := await self.audience(to)) and not audience.version_of(reply, call.view.sight):
            instead = " An admin can declare its audience." if to.kind == "channel" else ""
            raise Refusal(
                f"Not everyone who reads {to.name} is cleared for this data, so it could not be posted there.{instead}"
            )

    def _outside(self, tx: Connection, to: Destination) -> Audience:
        snapshot = self._views.snapshot(tx)
        audience = audience_outside(tx, snapshot, to)
        if to.kind == "email":
            require_mail(self._settings)
        else:
            signing_key(snapshot.workspace.rules.options.webhooks[to.target])
        return audience

    async def _channel(self, call: Call, place: Place) -> Destination:
        account, audience = call.view.account, await self._audiences.of(place)
        if not audience.sights or not (account.role == "admin" or await self._db.read(is_among, account, audience)):
            raise Refusal("I can schedule only to a channel that both you and I are in, with no guests or outsiders.")
        return Destination(kind="channel", target=f"{place.platform}:{place.id}", name=audience.name)
