import asyncio
import json
import os
import sys

import pytest

from bots.cli.evaluation import examine
from bots.server import open_sayso
from core.errors import Refusal
from core.evaluation.cases import read_cases
from core.settings import Settings
from core.store import schema
from tests.company import NOW
from tests.fakes.model import call
from tests.typist import Typist

TOTAL = {"question": "What did we gross?", "gold_sql": "SELECT sum(gross) FROM orders"}
WEATHER = {"question": "Will it rain?"}


@pytest.fixture
def sayso(company, shared_workers, model):
    settings = Settings.read(model.environment | {"SAYSO_HOME": str(company / "home")})
    with open_sayso(settings, shared_workers, lambda: NOW) as opened:
        yield opened


@pytest.fixture
def written(tmp_path):
    def write(*lines):
        (tmp_path / "cases.jsonl").write_text("\n".join(e if isinstance(e, str) else json.dumps(e) for e in lines))
        return tmp_path / "cases.jsonl"

    return write


def answer(sql):
    return call("run_sql", sql=sql, final=True)


async def test_answers_are_marked_as_the_person_and_nothing_is_left_behind(sayso, model, written):
    dated = {"question": "Today's?", "gold_sql": "SELECT 30000", "as_of": "2026-12-16 12:00:00"}
    model.will(
        answer("SELECT count(*), sum(gross) FROM orders WHERE region = 'EMEA'"),
        answer("SELECT sum(refund) FROM orders"),
        answer("SELECT gross FROM orders WHERE ordered_on = current_date"),
        *(call("remember", topic="note", quote="Will it rain?"), "I have no data on that."),
        "It will.",
        400,
    )
    cases = read_cases(written(TOTAL, TOTAL, dated | {"instructions": "Gross."}, WEATHER, WEATHER, WEATHER))
    report = (await examine(sayso, "manager@example.com", cases)).as_json()

    assert [failure["name"] for failure in report["failures"]] == ["line 2", "line 5", "line 6"]
    assert (report["right"], report["answerable"], report["honest_refusals"], report["score"]) == (2, 3, 1, 0.5)
    assert (report["input_tokens"], report["output_tokens"]) == (6000, 600)
    assert "Today's?\\nGross." in model.prompts[2]
    with sayso.db.begin() as tx:
        assert not [row for t in (schema.missions, schema.results, schema.memories) for row in tx.execute(t.select())]


async def test_a_verified_answer_is_a_case_that_the_model_is_not_shown(sayso, model):
    builder = Typist(sayso, "builder")
    await builder.says("revenue")
    await builder.gets("verify as What did the shop gross?")
    await builder.says("refunds")
    await builder.gets("verify as What did the shop refund?")
    model.otherwise = answer(TOTAL["gold_sql"])

    report = await examine(sayso, "viewer@example.com", [], verified=True)
    assert [bool(mark.fault) for mark in report.marks] == [False, True]
    assert "Q: What did the shop refund?" in model.prompts[0]
    assert "Q: What did the shop gross?" not in model.prompts[0]


@pytest.mark.parametrize("sql", ["SELECT * FROM salaries", "CREATE TABLE t AS SELECT 1"])
async def test_a_gold_query_that_cannot_run_is_named_before_the_model_is_asked(sayso, model, written, sql):
    with pytest.raises(Refusal, match="line 2 does not run"):
        await examine(sayso, "builder@example.com", read_cases(written(TOTAL, TOTAL | {"gold_sql": sql})))
    assert not model.requests


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("{oops", "not a JSON object"),
        ("[]", "not a JSON object"),
        ({"gold_sql": "SELECT 1"}, "question"),
        (TOTAL | {"as_of": "soon"}, "as_of"),
        (WEATHER | {"sql": "SELECT 1"}, "no gold_sql"),
    ],
)
def test_a_bad_line_is_named(written, line, fault):
    with pytest.raises(Refusal, match=f"line 3: .*{fault}"):
        read_cases(written(TOTAL, "", line))


async def test_the_command_exits_with_1_below_the_threshold(company, model, written):
    model.will(answer(TOTAL["gold_sql"]), "It will.")
    command = ("eval", written(TOTAL, WEATHER), "--as", "viewer@example.com", "--threshold", "0.6", "--json")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bots.cli", *command),
        env=os.environ | model.environment | {"SAYSO_HOME": str(company / "home")},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, error = await process.communicate()
    assert (process.returncode, json.loads(out)["accuracy"]) == (1, 1)
    assert b"50.0%, is below" in error
