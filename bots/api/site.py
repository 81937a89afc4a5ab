"""Puts the ways in for programs on the server's port."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator
from functools import cache, partial
from typing import Any

from aiohttp import web

from bots.api.a2a.routes import Agents
from bots.api.actions import Actions
from bots.api.briefs import Briefs
from bots.api.documents import ROOT
from bots.api.door import Door
from bots.api.failures import in_one_shape
from bots.api.missions import Missions
from bots.api.openapi import openapi
from bots.api.route import BEHIND_PROXY, JSON, Route
from bots.api.service import Service
from bots.api.sign_in import SigningIn
from core.settings import Settings
from scheduler.publishing import A2A

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


@contextlib.asynccontextmanager
async def open_api(site: web.Application, settings: Settings, door: Door, service: Service) -> AsyncIterator[None]:
    site[BEHIND_PROXY] = settings.public_url.startswith("https:")
    routes = [
        *Missions(service).routes(),
        *Briefs(service).routes(),
        *Actions(service).routes(),
        *SigningIn(door).routes(),
    ]
    site.add_subapp(ROOT, _rest(routes, door, service))
    agents = _application()
    agents.add_routes(Agents(door, service, settings.public_url).routes())
    site.add_subapp(f"/{A2A}", agents)
    yield


def _application() -> web.Application:
    async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    application = web.Application(middlewares=[in_one_shape])
    application.on_response_prepare.append(add_headers)
    return application


def _rest(routes: list[Route[Any]], door: Door, service: Service) -> web.Application:
    @cache
    def described() -> str:
        return json.dumps(openapi(routes, service))

    async def describe(_request: web.Request) -> web.Response:
        return web.Response(text=await asyncio.to_thread(described), content_type=JSON)

    api = _application()
    api.router.add_get("/openapi.json", describe)
    for route in routes:
        api.router.add_route(route.method, route.path, partial(route.serve, door))
    return api
