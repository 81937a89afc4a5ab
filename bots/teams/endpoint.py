"""POST /api/messages: verifies an activity, stores it, and only then answers."""

import logging
from functools import partial

from aiohttp import web
from pydantic import ValidationError
from sqlalchemy import Connection

from bots.teams import references
from bots.teams.activities import CARD_ACTION, CHANNEL_ID, Activity, read_event
from bots.teams.botframework import Verifier, notice_on_card
from bots.teams.connector import Connector
from bots.teams.files import CONSENT, Decision, store_decision
from bots.teams.messages import text_message
from core.delivery.inbox import Click, Inbox, Message
from core.errors import Unavailable
from core.logs import Harmless
from core.store.database import Database

log = logging.getLogger(__name__)

_PRESS_RECEIVED = notice_on_card("Got it.")


class Endpoint:
    def __init__(
        self, db: Database, inbox: Inbox, connector: Connector, verifier: Verifier, tenants: frozenset[str]
    ) -> None:
        self._db = db
        self._inbox = inbox
        self._connector = connector
        self._verifier = verifier
        self._tenants = tenants

    async def receive(self, request: web.Request) -> web.Response:
        try:
            activity = await self._admit(request)
            decision = Decision.read(activity) if (activity.type, activity.name) == ("invoke", CONSENT) else None
        except ValidationError:
            raise web.HTTPBadRequest(text="That is not an activity from Teams.") from None
        event = decision or read_event(activity)
        if activity.is_removal:
            await self._db.write(_forget, activity)
        elif event or activity.is_installation:
            try:
                await self._store(activity, event)
            except Unavailable as cause:
                raise web.HTTPServiceUnavailable(text=str(cause)) from None
        elif activity.type == "invoke":
            return web.Response(status=501)  # how the protocol says "not for this bot"
        return web.json_response(_PRESS_RECEIVED) if activity.name == CARD_ACTION else web.Response()

    async def _admit(self, request: web.Request) -> Activity:
        service_url = await self._verifier.vouched_service_url(request.headers.get("Authorization", ""))
        activity = Activity.model_validate_json(await request.read()) if service_url else None
        if not activity or activity.service_url != service_url:
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        if activity.channel_id != CHANNEL_ID:
            raise web.HTTPForbidden(text="Sayso answers only in Microsoft Teams.")
        if activity.tenant not in self._tenants:
            log.warning("The tenant %s is not in TEAMS_TENANT_ID or TEAMS_OTHER_TENANT_IDS", Harmless(activity.tenant))
            raise web.HTTPForbidden(text="Sayso does not serve this organisation.")
        return activity

    async def _store(self, activity: Activity, event: Message | Click | Decision | None) -> None:
        """The way back is stored first, as the event may be answered at once."""
        remember = partial(references.remember, person=activity.sender, contact=activity.contact)
        if isinstance(event, Message | Click):
            return await self._inbox.receive(event, remember, partial(self._tell, activity))
        await self._db.write_first(remember)
        return await self._db.write_first(store_decision, event) if event else None

    async def _tell(self, activity: Activity, text: str) -> None:
        await self._connector.post(activity.conversation, activity.place.thread, text_message(text))


def _forget(tx: Connection, activity: Activity) -> None:
    conversation = activity.conversation
    if conversation.kind == "personal":
        references.forget_person(tx, activity.sender)
    elif conversation.team_id:
        references.forget_team(tx, conversation.team_id)
    else:
        references.forget_conversation(tx, conversation.id)
