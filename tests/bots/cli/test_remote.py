"""The command away from the server."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from bots.cli.saved_login import Login, current_login, save_login, server_address
from core.errors import Refusal
from tests.fakes.chat import until
from tests.program import Program, token_for
from tests.terminal import Terminal, finished


@pytest.fixture
def platform():
    return "slack"


async def test_from_login_to_logout(world, tmp_path):
    laptop, builder = Terminal(tmp_path / "laptop"), world.linked("builder")
    (laptop.folder / "plan.csv").write_text("region,target\nEMEA,1\nAMER,2\n")

    signed_in = await laptop.confirmed(world, builder, "login", world.address, "--approve")
    saved = laptop.folder / ".config/sayso/login.json"
    assert "builder@example.com" in signed_in.out
    assert saved.stat().st_mode & 0o077 == 0

    asked = await laptop.run("ask", "--file", "plan.csv", "revenue by region in December 2026")
    assert re.search(r"2 rows.*EMEA +€120,000", asked.out, re.DOTALL)
    assert Path(re.search(r"Chart: (.+)", asked.out)[1]).read_bytes().startswith(b"\x89PNG")
    mission = re.search(r"Mission: (\w+)", asked.out)[1]
    listed, got, held = await asyncio.gather(
        laptop.run("missions"), laptop.run("get", mission), laptop.run("sql", "--json", "DELETE FROM plan")
    )
    assert mission in listed.out
    assert "> revenue by region" in got.out
    assert "€120,000" in got.out

    approval = json.loads(held.out)["approval"]
    assert (held.code, json.loads(held.out)) == (3, {"status": "waiting", "approval": approval})
    assert json.loads((await laptop.run("pending", "--json")).out)["facts"][0]["label"] == approval
    assert "Approved by" in (await laptop.run("approve", approval)).out
    counted, refused = await asyncio.gather(
        laptop.run("sql", "--json", "SELECT count(*) n FROM plan"), laptop.run("sql", "FROM salaries")
    )
    assert json.loads(counted.out) == {"columns": ["n"], "rows": [[0]], "row_count": 1, "truncated": False}
    assert (refused.code, refused.out, refused.err.count("\n")) == (1, "", 1)

    token = json.loads(saved.read_text())["token"]
    assert (await laptop.run("logout")).code == 0
    assert (await Program(world, token).get("/me")).status == 401
    assert not saved.exists()


async def test_a_terminal_shows_progress_and_ctrl_c_stops_the_turn_on_the_server(world, tmp_path):
    script = Terminal(tmp_path / "script", SAYSO_URL=world.address, SAYSO_TOKEN=token_for(world, "viewer"))
    release = asyncio.Event()

    async def slowly(_request):
        await release.wait()
        return "Too late."

    world.model.will(slowly)
    screen, terminal = os.openpty()
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit ignoring it
    process = await script.start("ask", "think very hard", stderr=terminal, preexec_fn=heed_ctrl_c)
    assert "Analysing…" in (await asyncio.to_thread(os.read, screen, 100)).decode()
    await until(lambda: world.model.requests)
    process.send_signal(signal.SIGINT)

    assert (await finished(process)).code == 130
    await world.settled()
    release.set()
    os.close(screen), os.close(terminal)


def test_a_remote_command_imports_nothing_heavy():
    probe = "import sys, bots.cli, bots.cli.remote, bots.cli.saved_login; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()

    assert "typer" in loaded
    assert not {"pydantic", "sqlalchemy", "aiohttp", "asyncio"} & set(loaded)


def test_a_saved_token_goes_only_to_its_own_server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("SAYSO_TOKEN", raising=False)
    save_login(saved := Login("https://sayso.example.com", "secret"))

    monkeypatch.setenv("SAYSO_URL", "sayso.example.com/")
    assert current_login() == saved
    monkeypatch.setenv("SAYSO_URL", "https://other.example.com")
    with pytest.raises(Refusal, match="not signed in"):
        current_login()


@pytest.mark.parametrize("url", ["http://sayso.example.com", "ftp://example.com", "https://", "https://a:b"])
def test_an_address_that_is_unsafe_or_none_is_refused(url):
    with pytest.raises(Refusal):
        server_address(url)
