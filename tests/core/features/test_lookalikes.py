"""Ordinary questions that begin as commands do."""

import pytest
import yaml

from tests.typist import Typist
from tests.world import apply_text


@pytest.fixture
def platform():
    return "slack"


async def test_they_reach_the_model(world):
    viewer = Typist(world.sayso, "viewer")
    for question in (
        "dashboard views last week",
        "brief explanation please",
        "delete the dashboard filter on region",
        "search volume by week",
        "search for customers named Müller",
        "describe it",
        "save as much detail as you can",
        "verify as much as you can",
        "pin to a region the drop in sales",
        "sql for revenue by region",
        "pipeline value",
        "model accuracy",
        "clean energy",
    ):
        world.model.will("Let me see.")
        assert (await viewer.says(question)).startswith("Let me see."), question


async def test_they_can_be_saved_as_prompts(sayso):
    viewer = Typist(sayso, "viewer")
    for name, question in (("a", "why did refunds go up last month?"), ("b", "check whether refunds went up")):
        assert f"run {name}" in await viewer.says(f"save prompt {name}: {question}")


async def test_a_metric_may_be_named_like_a_command_even_with_no_model(sayso, company):
    names = ("pipeline_value", "sql_leads", "check_ins")
    await apply_text(sayso, company, yaml.dump({"metrics": {n: {"table": "orders", "sql": "count(*)"} for n in names}}))
    viewer = Typist(sayso, "viewer")

    for name in names:
        assert "Verified metric" in await viewer.says(name.replace("_", " "))
    assert "needs the builder role" in await viewer.says("pipeline nightly")
    assert "No SQL starts with “selct”" in await viewer.says("sql selct 1")


def test_a_long_run_of_one_thing_is_read_in_few_passes(sayso):
    """At this size, a pattern that goes back over the run for each step of it would take minutes."""
    for start, run, action in (
        ("sql ", "`", "run_sql"),
        ("why a", ".", "why"),
        ("propose why: ", "`", "propose"),
        ("template a", " ", "run_template"),
        ("pipeline a:", "`", None),
        ("check", " ", None),
        ("dbt import", " ", None),
        ("group add a", ":", None),
        ("grant add a to b mask", " ", "add_grant"),
        ("every ", "send each if ", None),
    ):
        request = sayso.registry.read_command(start + run * 200_000 + "`a` :b")
        assert (request and request.action) == action, start
