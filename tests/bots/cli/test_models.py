import json

import pytest
from typer.testing import CliRunner

from bots.cli import app
from core.agent.model import Tokens
from core.agent.spending import Spender, reserve, settle
from core.clock import system_clock
from core.linking.accounts import account_named
from core.workspace.rules import Budgets, Price

KEY = "sk-" + "a1B2" * 8


@pytest.fixture
def run(company):
    def invoke(*arguments, typed=None):
        environment = {"SAYSO_HOME": str(company / "home"), "AI_PROVIDER": "", "AI_MODEL": ""}
        return CliRunner().invoke(app, arguments, typed, environment, catch_exceptions=False).output

    return invoke


def test_models_are_saved_listed_and_removed_without_showing_a_key(run):
    shown = run("model", "set", "anthropic", "big", "--key", typed=KEY)
    shown += run("model", "allow", "ollama", "small")
    shown += run("model", "key", "big", "--as", "viewer@example.com", typed=KEY)
    big, small = run("model", "list").splitlines()

    assert "Your key is saved for anthropic" in shown
    assert (big.split()[:2], small.split()[:2]) == (["big", "default"], ["small", "allowed"])
    assert KEY not in shown + big + run("audit")
    run("model", "remove", "big")
    assert "big" not in run("model", "list")


def test_usage_is_by_person_schedule_and_day(run, sayso):
    tokens, price = Tokens(1000, 100), Price(input=100, output=1000)
    with sayso.db.begin() as tx:
        for schedule in None, "s_1":
            spender = Spender(account_named(tx, "viewer@example.com").id, "m", False, None, schedule)
            settle(tx, reserve(tx, spender, tokens, price, Budgets(), system_clock()), tokens, price)

    found = json.loads(run("usage", "--week", "--json"))

    assert [(row["name"], row["micros"]) for row in found["person"] + found["schedule"]] == [
        ("viewer@example.com", 400_000),
        ("s_1", 200_000),
    ]
    assert "2,200 tokens, cost $0.40" in run("usage", "--week")
