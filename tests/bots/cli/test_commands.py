"""The real command, in a process of its own."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.fakes.chat import until
from tests.fakes.model import call
from tests.fakes.slack import FakeSlack

ROOT = Path(__file__).resolve().parents[3]
COMMAND = [sys.executable, "-m", "bots.cli"]


@pytest.fixture
def environment(company):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SAYSO", "AI_", "SLACK", "TEAMS", "LITELLM"))
    }
    return inherited | {"SAYSO_HOME": str(company / "home"), "SAYSO_PORT": "0", "PYTHONPATH": str(ROOT)}


@pytest.fixture
def run(company, environment):
    def run(*arguments, **variables):
        return subprocess.run(
            [*COMMAND, *arguments], cwd=company, env=environment | variables, capture_output=True, text=True
        )

    return run


@pytest.fixture
def watched(tmp_path):
    """Variables under which a process, and each worker of it, notes where it connects."""
    return {"XDG_STATE_HOME": str(tmp_path), "PYTHONPATH": f"{Path(__file__).parent / 'watched'}{os.pathsep}{ROOT}"}


def connections(watched):
    return set(Path(watched["XDG_STATE_HOME"], "connections").read_text().split())


def test_from_nothing_to_a_first_query(run, company):
    home = {"SAYSO_HOME": str(company / "fresh")}
    assert "sayso init" in run("export", **home).stderr
    assert run("init", **home).returncode == 1

    assert "+ table shop.orders (8 rows)" in run("apply", "sayso.yaml", **home).stdout
    assert "EMEA" in run("sql", "--as", "manager@example.com", "select distinct region from orders", **home).stdout
    assert (company / "fresh" / "secret.key").stat().st_mode & 0o077 == 0


def test_sql_prints_exact_json_and_connects_to_nothing(run, watched):
    done = run(
        "sql",
        "--json",
        "--as",
        "manager@example.com",
        "select region, sum(gross) gross, 1/0 odd from orders group by 1",
        **watched,
    )

    assert not connections(watched)
    assert json.loads(done.stdout) == {
        "columns": ["region", "gross", "odd"],
        "rows": [["EMEA", "129000.00", None]],
        "row_count": 1,
        "truncated": False,
    }


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["sql", "--as", "viewer@example.com", "from salaries"], 1, "There is no table named salaries"),
        (["sql", "--as", "nobody@example.com", "select 1"], 1, "There is no account for nobody@example.com"),
        (["ask", "--as", "viewer@example.com", "--mission", "m_0", "revenue"], 1, "You have no mission m_0"),
        (["ask", "--as", "viewer@example.com", "who is best?"], 1, "No model is set up"),
        (["sql", "select 1"], 2, "--as"),
    ],
)
def test_a_failure_is_one_plain_line(run, arguments, code, said):
    done = run(*arguments)

    assert done.returncode == code
    assert said in done.stderr
    assert code == 2 or len(done.stderr.splitlines()) == 1


def test_ask_carries_a_mission_on(run):
    ask = ("ask", "--json", "--as", "viewer@example.com")
    first = json.loads(run(*ask, "revenue by region in December 2026").stdout)
    second = json.loads(run(*ask, "--mission", first["mission"], "only APAC").stdout)

    assert (first["status"], first["verified"], first["model_calls"]) == ("answered", True, 0)
    assert Path(first["results"][0]["chart"]).read_bytes().startswith(b"\x89PNG")
    assert second["results"][0]["rows"][0][-1] == "80000.00"


async def test_a_question_back_exits_with_3_and_a_freshly_loaded_litellm_calls_only_the_model(run, model, watched):
    model.will(call("ask_person", question="Best by what?"))
    ask = ("ask", "--json", "--as", "viewer@example.com", "the best?")
    done = await asyncio.to_thread(run, *ask, **model.environment | watched)

    assert (done.returncode, json.loads(done.stdout)["status"], done.stderr) == (3, "question", "")
    assert connections(watched) == {urlsplit(model.environment["AI_BASE_URL"]).netloc}


def test_the_demo_answers_once_and_leaves_only_its_chart(run, company):
    before = set(company.rglob("*"))
    done = run("demo", "--once")

    assert "Verified metric" in done.stdout
    assert [path.suffix for path in set(company.rglob("*")) - before] == [".png"]


async def test_serve_links_a_person_answers_and_stops_on_sigterm(run, environment):
    code = run("link-code", "manager@example.com").stdout.strip()
    async with FakeSlack().running() as slack:
        with subprocess.Popen([*COMMAND, "serve"], env=environment | slack.environment) as server:
            try:
                await slack.connected()
                person = slack.add_person("manager")
                await slack.say(person, f"link {code}")
                await slack.say(person, "revenue by product in December 2026")
                (answer,) = await until(lambda: [seen for seen in slack.direct(person) if seen.image])
            finally:
                server.send_signal(signal.SIGTERM)
                await asyncio.to_thread(server.wait)

    assert "120,000" in answer.text
    assert server.returncode == 0


async def test_doctor_names_the_next_step_for_each_part(run, model):
    bare = run("doctor")
    assert bare.returncode == 0
    assert all(step in bare.stdout for step in ("4 tables", "AI_MODEL", "sayso slack manifest", "TEAMS_APP_ID"))

    wrong = await asyncio.to_thread(
        run, "doctor", **model.environment | {"AI_API_KEY": "sk-wrong", "TEAMS_APP_ID": "x"}
    )
    assert (wrong.returncode, wrong.stderr.splitlines()[-1]) == (1, "To put right: Model, Teams.")
    assert all(cause in wrong.stdout for cause in ("refused the key", "TEAMS_TENANT_ID"))
