"""Each app, started as its reply says and opened in Chromium. `make test-apps` runs these."""

import asyncio
import contextlib
import os
import re
import shutil
import socket

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect

from tests.exporting import environment_of, export, say

PYTHON = os.environ.get("SAYSO_TEST_APPS")
CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = "<img src=x id=injected> **bold** ${6*7} {{value}} $1 and $2"
QUESTIONS = (
    "revenue by customer last month",
    f"sql SELECT '{MARKUP}' AS \"{MARKUP}\"",
    "sql SELECT ordered_on, gross + 12345678901234567890.12 AS exact, nullif(id, 2) + 9007199254740992 AS whole, "
    f"'{MARKUP}' AS \"{MARKUP}\" FROM orders",
    "sql SELECT id, region FROM orders LIMIT 0",
    "sql SELECT TIMESTAMPTZ '2026-07-01 10:00:00+00' AS zoned, NULL::BOOLEAN AS gap, 1::HUGEINT << 100 AS huge",
)
CELLS = ("90000", "<!here> & Co", "12345678901234637890.12", "9007199254740993", "2026-12-31", "12:00", str(2**100))

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(not (PYTHON and CHROMIUM), reason="needs chromium, and `make test-apps`"),
]


@contextlib.asynccontextmanager
async def started(environment, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ports = dict.fromkeys(("PORT", "STREAMLIT_SERVER_PORT", "GRADIO_SERVER_PORT"), str(port))
    output = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(PYTHON, "-u", *arguments, env=environment | ports, **output)
    try:
        said = b""
        async with asyncio.timeout(120):
            while f"127.0.0.1:{port}".encode() not in said:
                said += (line := await process.stdout.readline())
                assert line, said.decode()
        yield f"http://127.0.0.1:{port}"
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield await browser.new_page(viewport={"width": 1100, "height": 2400})


@pytest.mark.parametrize("target", ["streamlit", "dash", "gradio"])
async def test_it_shows_the_results_as_text_and_asks_nothing_of_other_hosts(world, page, target, tmp_path):
    exported, asked = await export(world, "viewer", target, *QUESTIONS), []
    page.on("request", lambda request: asked.append(request.url))
    async with started(environment_of(world, "manager"), exported.path) as address:
        await page.goto(address)
        await expect(page.get_by_role("heading", name="Revenue by customer last month")).to_be_visible(timeout=60_000)
        await expect(page.locator("img[src^='data:image/png']").first).to_be_visible()
        await expect(page.locator("p", has_text=MARKUP).first).to_be_visible()
        for cell in CELLS:
            await expect(page.locator("[role=gridcell]", has_text=cell).first).to_be_attached(timeout=20_000)
        await page.screenshot(path=tmp_path / f"{target}.png")
        assert "200000" not in await page.content()
        assert not await page.locator("#injected, img[src=x]").count()

        await say(world.sayso, "viewer", f"delete export {exported.id}")
        await (page.get_by_role("button", name="Refresh").click() if target == "streamlit" else page.reload())
        await expect(page.get_by_text("This export was not found")).to_be_visible(timeout=60_000)
        assert [url for url in asked if re.match("https?:", url) and not url.startswith(address)] == []
        assert await answers(address, target, address.removeprefix("http://"))
        assert not await answers(address, target, "example.com")


async def answers(address, target, host):
    """Streamlit checks the name on the WebSocket that carries its data."""
    async with aiohttp.ClientSession(address, headers={"Host": host}, raise_for_status=True) as session:
        try:
            async with session.ws_connect("/_stcore/stream") if target == "streamlit" else session.get("/"):
                return True
        except aiohttp.ClientResponseError:
            return False
