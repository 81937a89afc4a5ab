"""Posting a private answer where it was asked for, although not everyone there could have got it."""

from typing import Any

from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call
from core.clock import Clock
from core.delivery.audiences import Audiences
from core.delivery.held import find_held, release
from core.delivery.outbox import Outgoing, post
from core.errors import Refusal
from core.rendering.reply import Button, Reply
from core.store.database import Database

_GONE = "That answer was shared already, or is too old to share."


class Held(Arguments):
    held: str


class Sharing:
    def __init__(self, db: Database, audiences: Audiences, clock: Clock) -> None:
        self._db = db
        self._audiences = audiences
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        return [
            Action("preview_share", Held, self.preview),
            Action("share", Held, self.share, kind="publish", is_say_so=True),
        ]

    async def preview(self, call: Call, arguments: Held) -> Reply:
        outgoing, where = await self._shareable(call, arguments)
        files = "".join(f", with {file.name}" for file in outgoing.reply.files)
        warning = (
            f"This will be posted in {where}{files}. People who cannot see this data will read it, and it is audited."
        )
        details = tuple(detail.but(files=(), exposure="asker") for detail in outgoing.reply.details)
        confirm = Button(label=f"Post in {where}", action="share", arguments=arguments.model_dump(), primary=True)
        return outgoing.reply.but(
            text=f"{warning}\n\n{outgoing.reply.text}", buttons=(confirm,), files=(), details=details, exposure="asker"
        )

    async def share(self, call: Call, arguments: Held) -> Reply:
        outgoing, where = await self._shareable(call, arguments)

        def post_once(tx: Connection) -> None:
            if not release(tx, arguments.held):
                raise Refusal(_GONE)
            post(tx, outgoing)

        await self._db.write(post_once)
        return Reply(text=f"Shared in {where}.", footprint=outgoing.reply.footprint)

    async def _shareable(self, call: Call, arguments: Held) -> tuple[Outgoing, str]:
        """Exactly what would be posted, and the name of the place."""
        view = call.view
        if not view.options.policy.share:
            raise Refusal("An admin has switched Share off.")
        outgoing = await self._db.read(find_held, arguments.held, self._clock())
        if not outgoing or outgoing.account_id != view.account.id:
            raise Refusal(_GONE)
        view.require_clearance(outgoing.reply.footprint)
        audience = await self._audiences.of(outgoing.place)
        if audience.sights is None:
            raise Refusal(f"Guests or outsiders may be reading {audience.name}, so no data can be posted there.")
        reply = _bare(outgoing.reply).but(
            footer=(*outgoing.reply.footer, f"Shared by {view.account.email}"),
            details=tuple(_bare(detail) for detail in outgoing.reply.details if detail.exposure != "asker"),
        )
        return outgoing.but(reply=reply, awaited=False), audience.name


def _bare(reply: Reply) -> Reply:
    files = tuple(file for file in reply.files if not file.optional)
    return reply.but(buttons=(), menus=(), suggestions=(), files=files, exposure="company")
