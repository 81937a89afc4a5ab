"""Runs a Sayso: its loops, its adapters, and the port with the probes."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import TYPE_CHECKING

from aiohttp import web

from bots.api.mcp.mount import Mount
from bots.api.site import open_api
from bots.monitoring.backlog import read_backlog
from bots.monitoring.health import Health
from bots.monitoring.log import log_event
from bots.monitoring.routes import add_probes, open_metrics
from bots.server import Loop, Sayso
from bots.teams.registration import is_set_up
from bots.web import listening
from core.conversation.progress import Pace
from core.events import observed_by

if TYPE_CHECKING:  # an adapter that is not set up is never loaded
    from bots.slack.adapter import SlackAdapter
    from bots.teams.adapter import TeamsAdapter

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def running(*loops: Loop) -> AsyncIterator[None]:
    """Run loops beside the body. One that fails takes the rest down, rather than leave a half-dead service."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(loop) for loop in loops]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


@contextlib.asynccontextmanager
async def serving(sayso: Sayso, pace: Pace = Pace()) -> AsyncIterator[str]:  # noqa: B008
    """Every adapter that is set up, and the HTTP port. Yields its address."""
    settings = sayso.settings
    async with contextlib.AsyncExitStack() as stack:
        site = web.Application()
        await stack.enter_async_context(open_api(site, settings, sayso.door, sayso.service))
        await stack.enter_async_context(Mount(sayso.db, settings, sayso.door, sayso.service, sayso.clock).on(site))
        adapters: dict[str, SlackAdapter | TeamsAdapter] = {}
        if settings.slack_bot_token or settings.slack_app_token:
            from bots.slack.adapter import open_slack

            adapters["slack"] = await stack.enter_async_context(open_slack(settings, sayso.inbox))
        if is_set_up(settings):
            from bots.teams.adapter import open_teams

            adapters["teams"] = await stack.enter_async_context(open_teams(settings, sayso.db, sayso.inbox, site))
        if not adapters:
            log.warning("No chat is set up. `sayso doctor` says how to connect Slack or Teams.")

        health = Health(sayso.db, sayso.workers, adapters)
        add_probes(site, health)
        for observer in (health.observe, log_event):
            stack.enter_context(observed_by(observer))
        if token := settings.sayso_metrics_token:
            backlog = partial(read_backlog, views=sayso.views, clock=sayso.clock)
            stack.enter_context(open_metrics(site, token.get_secret_value(), health, sayso.db, backlog))

        address = await stack.enter_async_context(listening(site, settings.sayso_host, settings.sayso_port))
        platforms = {name: adapter.platform for name, adapter in adapters.items()}
        listeners = (adapter.listen() for adapter in adapters.values())
        async with running(*sayso.loops(platforms, pace), *listeners, health.watch()):
            yield address
            await sayso.db.shift.end(settings.sayso_grace_seconds)


@contextlib.asynccontextmanager
async def playing(sayso: Sayso, pace: Pace = Pace(first=0.4, then=0.2)) -> AsyncIterator[str]:  # noqa: B008
    """The playground, and no other adapter. Yields its address. A local page has no rate limit to pace edits for."""
    from bots.playground.adapter import open_playground
    from bots.playground.roster import PLAYGROUND

    model_name = await sayso.db.read(sayso.chooser.default_name)
    playground = open_playground(sayso.db, sayso.inbox, sayso.clock, sayso.settings.sayso_port, model_name)
    async with playground as (platform, address), running(*sayso.loops({PLAYGROUND: platform}, pace)):
        yield address
