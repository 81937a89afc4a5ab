from dataclasses import replace

import pytest

from benchmarks.large_catalog import Outline, others, view_of
from core.agent.fitting import fit
from core.semantic.definitions import Definitions, Join, Metric
from core.workspace.view import Snapshot
from tests.company import CHINOOK_WORKSPACE
from tests.request_size import tokens_in
from tests.shared_data import shared_data

OTHERS = others()[:300]


@pytest.fixture
def platform():
    return "slack"


def table(name, *columns):
    return Outline("zoo", name, dict.fromkeys(columns, ""))


def among_others(*outlines, **definitions):
    view = view_of([*OTHERS, *outlines], described=True, one_source=True)
    rules = view.workspace.rules.model_copy(update={"definitions": Definitions(**definitions)})
    snapshot = Snapshot(replace(view.workspace, rules=rules))
    return replace(view, workspace=snapshot.workspace, sight=snapshot.sight(view.sight.policy))


def names(fitted):
    return [visible.table.name for visible in fitted.tables]


def test_a_small_catalog_is_sent_whole_and_in_one_order_whatever_the_question():
    view = view_of([table("pens", "id"), table("animals", *(f"c{n}" for n in range(200)))], False, False)
    assert names(fit(view, "pens")) == names(fit(view, "animals")) == ["animals", "pens"]
    assert len(fit(view, "pens").tables[0].columns) == 200


def test_a_rare_word_outweighs_a_common_one_and_brings_the_tables_that_join_to_it():
    view = among_others(
        table("penguins", "pen_id", "x"),
        table("pens", "id"),
        table("vets", "y"),
        joins=(Join("zoo.penguins", "x", "zoo.vets", "y"),),
    )
    found = names(fit(view, "status of penguins"))
    assert found[0] == "penguins"
    assert {"pens", "vets"} <= set(found)
    assert len(found) < 100


def test_chosen_tables_come_first_and_one_out_of_sight_is_ignored():
    view = among_others(table("penguins", "x"), table("vets", "y"))
    assert names(fit(view, "penguins", {"zoo.vets", "hidden"}))[:2] == ["vets", "penguins"]


def test_a_synonym_finds_the_tables_under_a_ratio_and_other_definitions_stay_out():
    metrics = (
        Metric("eaten", "zoo.zz1", "sum(x)"),
        Metric("bought", "zoo.zz2", "sum(x)"),
        Metric("appetite", ratio=("eaten", "bought"), synonyms=("gluttony",)),
        Metric("naps", "zoo.zz3", "count(*)"),
    )
    fitted = fit(among_others(*(table(f"zz{n}", "x") for n in (1, 2, 3)), metrics=metrics), "gluttony")
    assert set(names(fitted)[:2]) == {"zz1", "zz2"}
    assert [metric.name for metric in fitted.definitions] == ["appetite", "eaten", "bought"]


def test_a_very_wide_table_keeps_its_keys_and_the_columns_that_were_asked_about():
    wide = table("penguins", *(f"reading_{n}" for n in range(3000)), "wing_span", "pen_id")
    columns = [column.name for column in fit(among_others(wide), "wing span of penguins").tables[0].columns]
    assert len(columns) == 60
    assert columns[-2:] == ["wing_span", "pen_id"]


async def test_a_first_request_on_chinook_holds_every_table_in_4000_tokens(world):
    chinook = shared_data("chinook")
    await world.apply(CHINOOK_WORKSPACE % chinook, prune=True)
    world.model.otherwise = "I have no data on that."
    await world.ask(world.linked("admin"), "Which artists sell best, and why?")

    (request,) = world.model.requests
    prompt = request["messages"][0]["content"]
    assert all(f"\n{file.stem}(" in prompt for file in chinook.glob("*.csv"))
    assert "without notes" not in prompt
    assert tokens_in(request) <= 4000
