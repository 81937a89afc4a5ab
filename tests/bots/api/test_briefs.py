import base64

import aiohttp
import pytest

from core.store import schema
from tests.exporting import export, say
from tests.program import token_for


@pytest.fixture
async def get(world):
    async with aiohttp.ClientSession(world.address) as session:

        async def get(name, path):
            headers = {"Authorization": f"Bearer {token_for(world, name, 'read')}"}
            response = await session.get(f"/api/v1/briefs{path}", headers=headers)
            await response.read()
            return response

        yield get


async def test_ones_own_are_listed_and_run_as_json_html_and_markdown(world, get):
    await say(world.sayso, "viewer", "revenue by customer last month", "pin to <b>Sales</b>", "pin to Other")
    first = await (await get("viewer", "?limit=1")).json()
    second = await (await get("viewer", f"?limit=1&offset={first['next']}")).json()
    ids = {each["title"]: each["id"] for each in first["items"] + second["items"]}
    assert (ids.keys(), second["next"]) == ({"<b>Sales</b>", "Other"}, None)
    assert (await (await get("viewer", "?kind=brief")).json())["items"] == []
    path = f"/{ids['<b>Sales</b>']}"

    brief = await (await get("viewer", path)).json()
    assert (brief["kind"], brief["timezone"]) == ("dashboard", "Europe/Berlin")
    tiles, by_customer = brief["sections"]
    assert "400,000" in tiles["text"]
    assert by_customer["result"]["rows"][0] == ["=1+1", "200000.00"]
    assert base64.b64decode(by_customer["chart"]["content"]).startswith(b"\x89PNG")
    page, markdown = await get("viewer", f"{path}/html"), await get("viewer", f"{path}/markdown")
    assert (page.content_type, markdown.content_type) == ("text/html", "text/markdown")
    assert "&lt;b&gt;Sales&lt;/b&gt;" in await page.text()
    assert (await markdown.text()).startswith(r"# \<b\>Sales")

    assert (await (await get("admin", "")).json())["items"] == []
    missing = await (await get("admin", "/b_000000000000")).json()
    for other in (await get("admin", path), await get("admin", f"{path}/html"), await get("viewer", "/Other")):
        assert (other.status, await other.json()) == (404, missing)


async def test_an_export_runs_as_its_caller_with_no_model_and_through_the_gate(world, get):
    path = f"/{(await export(world, 'viewer', 'notebook', 'revenue last month')).id}"
    (section,) = (await (await get("manager", path)).json())["sections"]
    assert section["result"]["rows"] == [["120000.00"]]
    assert not world.model.requests
    (entry,) = [row for row in world.rows(schema.audit) if row.action == "open_brief"]
    assert (entry.who, entry.origin.partition(":")[0]) == ("manager@example.com", "api")

    await world.apply("policy: {tools_off: [open_brief, list_briefs]}")
    assert [(await get("viewer", each)).status for each in ("", path, f"{path}/html")] == [403] * 3
