"""The probes and /metrics, on the server's port."""

import contextlib
import hmac
import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from aiohttp import hdrs, web
from sqlalchemy import Connection

from bots.monitoring.backlog import Backlog
from bots.monitoring.glance import Glance
from bots.monitoring.health import Health, Probe
from core.events import observed_by
from core.store.database import Database

_UNCACHED = {"Cache-Control": "no-store"}


def add_probes(site: web.Application, health: Health) -> None:
    async def answer(probe: Probe, _request: web.Request) -> web.Response:
        ok = health.passes(probe)
        body = {"ok": ok, "phase": health.phase, **health.parts()}
        return web.json_response(body, status=200 if ok else 503, headers=_UNCACHED)

    for probe in get_args(Probe):
        site.router.add_get(f"/{probe}", partial(answer, probe))


@contextlib.contextmanager
def open_metrics(
    site: web.Application, token: str, health: Health, db: Database, read_backlog: Callable[[Connection], Backlog]
) -> Iterator[None]:
    """Only a token opens it. Behind a proxy on the same machine, the whole internet calls from loopback."""
    from bots.monitoring.metrics import CONTENT_TYPE, Metrics  # a Sayso that nobody scrapes need not import it

    metrics, backlog = Metrics(), Glance(db, read_backlog)

    async def scrape(request: web.Request) -> web.Response:
        scheme, _, given = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"}, text="Send SAYSO_METRICS_TOKEN.")
        found = await backlog.take()
        page = metrics.page(health.parts(), health.passes("readyz"), found)
        return web.Response(body=page, headers={"Content-Type": CONTENT_TYPE, **_UNCACHED})

    async def count(request: web.Request, response: web.StreamResponse) -> None:
        resource = request.match_info.route.resource
        metrics.count_response(resource.canonical if resource else "none", response.status)

    site.router.add_get("/metrics", scrape)
    site.on_response_prepare.append(count)
    logging.root.addHandler(errors := metrics.error_counter())
    try:
        with observed_by(metrics.observe):
            yield
    finally:
        logging.root.removeHandler(errors)
