import pytest
from aiohttp import web
from playwright.async_api import async_playwright, expect
from yarl import URL

from bots.web import listening
from tests.bots.api.mcp.clients import authorize_path, ping, redeem, register
from tests.bots.playground.test_page import CHROMIUM, OFFLINE

pytestmark = [pytest.mark.services, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]


async def test_a_browser_shows_the_code_waits_and_goes_back_to_the_client(world, http):
    async def back(_request):
        return web.Response(text="Back at the client")

    manager, site, errors = world.linked("manager"), web.Application(), []
    site.router.add_get("/{anything:.*}", back)
    async with listening(site, "127.0.0.1", 0) as address, async_playwright() as playwright:
        client = await register(http, client_name="<b>Editor</b>", redirect_uris=[f"{address}/back"])
        tab = await (await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)).new_page()
        tab.on("console", lambda message: errors.append(message.text))
        await tab.goto(f"{world.address}{authorize_path(client)}")
        await expect(tab.get_by_role("heading")).to_have_text("Let “<b>Editor</b>” act as you?")

        await world.press(manager, await world.ask(manager, await tab.inner_text("#code")), "Confirm")
        await tab.wait_for_url(f"{address}/back?*")
        returned = URL(tab.url).query
    assert (returned["state"], errors) == ("s&1", [])
    assert (await ping(http, (await redeem(http, client, returned["code"]))["access_token"])).status == 200
