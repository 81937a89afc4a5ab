"""The paths under /a2a. Each needs a token, and the SDK is loaded only once one has been shown."""

from aiohttp import web

from bots.api.asgi import imported, serve_asgi
from bots.api.documents import Document, Page
from bots.api.door import Door
from bots.api.route import bearer, document_response
from bots.api.service import Service
from core.actions.action import Request
from scheduler.published import Listed
from scheduler.publishing import address_of
from scheduler.schedule import Schedule

_AGENT = r"/{schedule:\w+}"
_CARD = "/.well-known/agent-card.json"


class AgentDocument(Document):
    id: str
    name: str
    description: str
    url: str
    card: str
    paused: bool


class Agents:
    def __init__(self, door: Door, service: Service, base_url: str) -> None:
        self._door = door
        self._service = service
        self._base_url = base_url

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("", self.list_all),
            web.get(_AGENT + _CARD, self.card),
            web.post(_AGENT, self.call),
        ]

    async def list_all(self, request: web.Request) -> web.Response:
        found = await self._look_up(request, "list_published")
        return document_response(Page[AgentDocument](items=[self._describe(each) for each in found], next=None))

    async def card(self, request: web.Request) -> web.Response:
        (schedule,) = await self._look_up(request, "show_published")
        cards = await imported("bots.api.a2a.card")
        return web.json_response(cards.agent_card(schedule, address_of(schedule, self._base_url)))

    async def call(self, request: web.Request) -> web.StreamResponse:
        call = await self._door.admit(bearer(request), "a2a")
        agents = await imported("bots.api.a2a.agent")
        return await serve_asgi(agents.Agent(self._service, call, request.match_info["schedule"]).serve, request)

    async def _look_up(self, request: web.Request, action: str) -> tuple[Schedule, ...]:
        call = await self._door.admit(bearer(request), "a2a")
        listed = await self._service.run(call, Request(action, dict(request.match_info)))
        assert isinstance(listed, Listed)
        return listed.schedules

    def _describe(self, schedule: Schedule) -> AgentDocument:
        url = address_of(schedule, self._base_url)
        return AgentDocument(
            id=schedule.id,
            name=schedule.outline.title,
            description=schedule.description,
            url=url,
            card=url + _CARD,
            paused=not schedule.next_slot,
        )
