"""Keeps one live Socket Mode connection to Slack."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError

from bots.download import has_proxy
from bots.slack.api import Installation, SlackApi
from bots.slack.directory import Directory
from bots.slack.listeners import build_app
from bots.slack.platform import SlackPlatform
from core.delivery.inbox import Inbox
from core.delivery.platform import Undeliverable
from core.errors import Refusal
from core.settings import Settings
from core.store.dispatcher import TryLater
from core.store.sealing import Seal

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
_PINGS_MISSED = 4


class SlackAdapter:
    def __init__(self, platform: SlackPlatform, app: AsyncApp, app_token: str) -> None:
        self.platform = platform
        self.healthy = False
        self._app = app
        self._app_token = app_token

    async def listen(self) -> None:
        """The SDK reconnects by itself, but can get stuck doing so. A client that stays deaf is built anew."""
        while True:
            handler = AsyncSocketModeHandler(self._app, self._app_token, ping_interval=PING_SECONDS)
            connecting = asyncio.create_task(handler.client.connect())
            try:
                await self._watch(handler)
                log.warning("Slack has not answered a ping for a while; connecting afresh")
            finally:
                self.healthy = False
                connecting.cancel()
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(handler.client.close(), PING_SECONDS)
                await handler.client.aiohttp_client_session.close()

    async def _watch(self, handler: AsyncSocketModeHandler) -> None:
        heard = time.monotonic()
        while time.monotonic() - heard < _PINGS_MISSED * PING_SECONDS:
            await asyncio.sleep(PING_SECONDS / 20)
            was, self.healthy = self.healthy, await handler.client.is_connected()
            if self.healthy:
                heard = time.monotonic()
                if not was:
                    log.info("Connected to Slack")


def _tokens(settings: Settings) -> tuple[str, str]:
    if not (settings.slack_bot_token and settings.slack_app_token):
        raise Refusal("Slack needs both SLACK_BOT_TOKEN (xoxb-…) and SLACK_APP_TOKEN (xapp-…).")
    bot, app = settings.slack_bot_token.get_secret_value(), settings.slack_app_token.get_secret_value()
    if bot.startswith("xapp-") or app.startswith("xoxb-"):
        raise Refusal(
            "The Slack tokens are swapped: SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-."
        )
    return bot, app


@contextlib.asynccontextmanager
async def signed_in(settings: Settings) -> AsyncIterator[tuple[SlackApi, Installation, str]]:
    """The Web API, where the app is installed, and the app token, once Slack has accepted both tokens."""
    bot_token, app_token = _tokens(settings)
    timeout = aiohttp.ClientTimeout(sock_connect=10, sock_read=30)
    async with aiohttp.ClientSession(timeout=timeout, trust_env=has_proxy()) as session:
        api = SlackApi(bot_token, settings.slack_api_url, session)
        try:
            home = await api.installation()
            await api.client.apps_connections_open(app_token=app_token)
        except Undeliverable as error:
            raise Refusal(f"Slack refused SLACK_BOT_TOKEN ({error}). Copy it again from Install App.") from None
        except SlackApiError as error:
            code = error.response["error"]
            raise Refusal(f"Slack refused SLACK_APP_TOKEN ({code}). It needs the scope connections:write.") from None
        except TryLater as error:
            raise Refusal(f"{error}. Check the network and SLACK_API_URL.") from None
        yield api, home, app_token


@contextlib.asynccontextmanager
async def open_slack(settings: Settings, inbox: Inbox) -> AsyncIterator[SlackAdapter]:
    async with signed_in(settings) as (api, home, app_token):
        directory = Directory(api, home, inbox)
        app = build_app(api, home, directory, inbox, Seal(settings))
        yield SlackAdapter(SlackPlatform(api, directory, settings.slack_files_origin), app, app_token)
