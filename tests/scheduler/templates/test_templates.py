import pytest

from bots.cli.local import call_as
from core.errors import Refusal
from scheduler.templates import fill_template
from scheduler.templates.library import read_library
from tests.demo import demo as demo
from tests.typist import take_turn

ADMIN = "admin@example.com"


async def test_every_shipped_template_runs_whole(demo, tmp_path):
    call, templates = call_as(demo, ADMIN), read_library(tmp_path).templates
    assert len(templates) >= 13
    for template in templates:
        filled = fill_template(call.view, tmp_path, template.title)
        if filled.prompt:
            assert not filled.outline.parts
        elif template.title == "dbt reviewer":
            with pytest.raises(Refusal, match="needs a project"):
                await demo.composer.compose(call, filled.outline)
        elif template.title == "Pipeline watcher":
            with pytest.raises(Refusal, match="There are no pipelines"):
                await demo.composer.compose(call, filled.outline)
        else:
            assert (await demo.composer.compose(call, filled.outline)).left_out == 0, template.title


async def test_the_weekly_review(demo):
    asked = "a weekly business review: revenue, orders and refund rate against the week before"
    reply = (await take_turn(demo, ADMIN, asked)).reply
    assert "28 December 2026 to 3 January 2027, against 21 to 27 December 2026" in reply.text
    assert reply.image.alt.startswith("Number tiles: Revenue, orders and refund rate")
    assert [bool(detail.image) for detail in reply.details] == [True] * 3


async def test_a_template_says_what_it_needs(demo):
    assert "needs a table of events" in (await take_turn(demo, "viewer@example.com", "template funnel")).reply.text


@pytest.mark.parametrize(("name", "details"), [("the weekly review", "happiness"), ("data quality", "salaries")])
def test_details_that_cannot_be_read_are_refused(demo, tmp_path, name, details):
    with pytest.raises(Refusal, match=details):
        fill_template(call_as(demo, "viewer@example.com").view, tmp_path, name, details)


def test_a_faulty_file_is_named_and_breaks_no_other(demo, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/good.yaml").write_text("title: Units\nmetrics: [units]\nparts: [{analysis: show_trend}]")
    (tmp_path / "templates/bad.yaml").write_text("title: Bad\nparts:\n  - analysis: show_trend\n  - analysis: guess\n")
    (tmp_path / "templates/torn.yaml").write_text("title: Torn\nparts: [")
    view = call_as(demo, ADMIN).view

    assert fill_template(view, tmp_path, "units").outline.parts[0].analysis.metrics == ("units",)
    assert fill_template(view, tmp_path, "nothing") is None
    for name, line in (("bad", 4), ("torn", 2)):
        with pytest.raises(Refusal, match=f"{name}.yaml, line {line}"):
            fill_template(view, tmp_path, name)
