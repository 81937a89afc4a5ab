"""Ordinary questions that begin as commands do."""

import pytest

from tests.typist import Typist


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
    ):
        world.model.will("Let me see.")
        assert (await viewer.says(question)).startswith("Let me see."), question


async def test_they_can_be_saved_as_prompts(sayso):
    viewer = Typist(sayso, "viewer")
    for name, question in (("a", "why did refunds go up last month?"), ("b", "check whether refunds went up")):
        assert f"run {name}" in await viewer.says(f"save prompt {name}: {question}")
