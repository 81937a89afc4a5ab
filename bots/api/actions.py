"""Routes for the registry's actions."""

from typing import Any

from bots.api.documents import ActionDocument, OutcomeDocument, Page
from bots.api.missions import Full
from bots.api.route import Id, Incoming, Inputs, Route, Sent, json_object
from bots.api.service import Service

RUN_ACTION = "/actions/{action}"


class Running(Full):
    action: Id
    mission: Id | None = None
    """The mission to run it in."""
    draw: bool = False
    """Give a result its headline and chart."""


class Actions:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[Route[Any]]:
        return [
            Route(
                "GET", "/actions", "List the actions open to you", Inputs, self.list_actions, (Page[ActionDocument],)
            ),
            Route("POST", RUN_ACTION, "Run an action", Running, self.run_action, (OutcomeDocument,), "json"),
        ]

    async def list_actions(self, incoming: Incoming, _inputs: Inputs) -> Sent:
        return Page[ActionDocument](items=self._service.actions(incoming.call), next=None)

    async def run_action(self, incoming: Incoming, run: Running) -> Sent:
        arguments = await json_object(incoming.request)
        return await self._service.act(incoming.call, run.action, arguments, run.mission, draw=run.draw, full=run.full)
