"""The notebook, and the code that all four files share, against a running Sayso."""

import asyncio
import json
import runpy
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tests.exporting import environment_of, export, say
from tests.program import token_for

pytestmark = pytest.mark.services

EVERY_KIND = """sql SELECT 12345678901234567890.12 AS exact, DATE '2026-12-01' AS day, 9007199254740993 AS whole,
170141183460469231731687303715884105727 AS huge, TIMESTAMPTZ '2026-07-01 10:00:00+00' AS zoned, true AS yes, 1 AS yes
UNION ALL SELECT NULL, NULL, NULL, NULL, TIMESTAMPTZ '2026-12-01 10:00:00.5+00', NULL, NULL"""


async def executed(path, environment):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    client = NotebookClient(notebook, allow_errors=True, extra_arguments=["--HistoryManager.enabled=False"])
    await client.async_execute(env=environment)
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


@pytest.fixture
def loaded(world, monkeypatch):
    """Runs the cell that defines `fetch`, for someone who has not signed in."""
    for name in ("SAYSO_URL", "SAYSO_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(world.folder))

    def load(exported):
        script = exported.path.with_suffix(".py")
        script.write_text(json.loads(exported.path.read_bytes())["cells"][1]["source"], encoding="utf-8")
        return SimpleNamespace(**runpy.run_path(str(script)))

    return load


def sign_in(world, url, token):
    (world.folder / "sayso").mkdir(exist_ok=True)
    (world.folder / "sayso" / "login.json").write_text(json.dumps({"url": url, "token": token}))


async def test_it_executes_with_the_access_of_whoever_runs_it(world):
    exported = await export(world, "viewer", "notebook", "revenue by customer last month", "refunds last month")
    outputs = await executed(exported.path, environment_of(world, "manager"))
    assert {output.output_type for output in outputs} == {"display_data"}
    page = "".join(output.data["text/html"] for output in outputs)
    assert "<td>90000.00</td>" in page
    assert "200000" not in page
    assert '<img src="data:image/png;base64,iVBOR' in page
    assert "&lt;!here&gt;" in page
    assert "<!here>" not in page

    refused, *_ = await executed(exported.path, environment_of(world, "manager") | {"SAYSO_TOKEN": "revoked"})
    (sentence,) = refused.traceback
    assert sentence.startswith("Your token is wrong, expired or revoked")


async def test_frames_hold_exact_values_and_say_when_they_are_cut_short(world, loaded):
    code = loaded(
        await export(world, "viewer", "notebook", EVERY_KIND, "sql FROM range(200000)", "sql SELECT 1 LIMIT 0")
    )
    sign_in(world, world.address, token_for(world, "viewer", "read"))
    kinds, long, empty = (await asyncio.to_thread(code.fetch)).results
    first, second = kinds.frame.iloc[0], kinds.frame.iloc[1]
    assert [*first[:4]] == [Decimal("12345678901234567890.12"), date(2026, 12, 1), 9007199254740993, 2**127 - 1]
    assert [str(first.zoned), str(second.zoned)] == ["2026-07-01 12:00:00+02:00", "2026-12-01 11:00:00.500000+01:00"]
    assert (len(first), second.isna().sum(), kinds.caption) == (7, 6, "2 rows")
    assert long.caption == f"Truncated: only the first {len(long.frame):,} of 200,000 rows were fetched"
    assert empty.frame.shape == (0, 1)


async def test_each_failure_is_one_sentence_and_a_token_goes_nowhere_else(world, loaded, monkeypatch):
    exported = await export(world, "viewer", "notebook", "revenue last month")
    code, tokens_seen = loaded(exported), []

    async def failure():
        with pytest.raises(code.Failure) as raised:
            await asyncio.to_thread(code.fetch)
        return str(raised.value)

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens_seen.append(self.headers["Authorization"])
            self.send_response(502 if self.path == "/elsewhere" else 302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    assert (await failure()).startswith("You are not signed in")
    sign_in(world, world.address, token_for(world, "viewer", "read"))
    await say(world.sayso, "viewer", f"delete export {exported.id}")
    assert (await failure()).startswith("This export was not found")

    with HTTPServer(("127.0.0.1", 0), Redirecting) as other:
        monkeypatch.setenv("SAYSO_URL", f"http://127.0.0.1:{other.server_port}")
        serving = asyncio.create_task(asyncio.to_thread(other.serve_forever, 0.01))
        try:
            assert (await failure()).startswith("You are not signed in")
            monkeypatch.setenv("SAYSO_TOKEN", "given")
            assert "status 502" in await failure()
        finally:
            other.shutdown()
            await serving
    assert tokens_seen == ["Bearer given", None]
    assert (await failure()).startswith("No Sayso answered")
    monkeypatch.setenv("SAYSO_URL", world.address.replace("http://", "ftp://"))
    assert "https address" in await failure()
