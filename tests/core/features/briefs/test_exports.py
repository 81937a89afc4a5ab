import re

import pytest

from core.actions.recipes import Recipe
from core.features.briefs.exports import as_html, as_markdown, as_text
from core.features.briefs.outline import Outline
from core.rendering.reply import Reply
from core.semantic.query import MetricQuery
from tests.typist import call_of

OUTLINE = Outline(
    title="<b>Sales</b> | [review](x)",
    parts=(
        Recipe("By customer", MetricQuery(metrics=("revenue",), by=("customer",), period="last month")),
        Recipe("Orders", sql="SELECT ordered_on, gross, '</td><script>' AS remark FROM orders", as_table=True),
    ),
)


@pytest.fixture
def call(sayso):
    return call_of(sayso, "viewer")


@pytest.fixture
async def brief(sayso, call):
    return await sayso.composer.compose(call, OUTLINE, notes=["Late"])


async def test_the_page_is_self_contained_and_data_stays_text(brief):
    page = as_html(brief)
    assert page.count("<script>") == 1
    assert "<b>" not in page
    assert "<!here>" not in page
    assert 'data-tip="&lt;!here&gt; &amp; Co\nRevenue: €30,000.00"' in page
    assert 'data-key="150000.00">150,000.00<' in page
    assert {source[:22] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/png;base64,"}


async def test_an_email_has_no_script_and_takes_its_pictures_from_the_caller(brief):
    page = as_html(brief, lambda png: f"cid:{len(png)}")
    assert re.findall(r'src="([^"]*)', page) == [f"cid:{len(s.reply.image.png)}" for s in brief.all_sections[:2]]
    assert "<script" not in page
    assert "Late" in page


async def test_markdown_gives_charts_as_tables_and_data_stays_text(brief):
    text = as_markdown(brief)
    assert text.startswith(r"# \<b\>Sales\</b\> \| \[review\](x)" + "\n")
    assert "| Customer | Revenue |\n|---|---:|\n" in text
    assert r"| \*Star\* Trading | €80,000.00 |" in text


async def test_the_headline_is_cleared_only_for_those_cleared_for_every_detail(brief):
    assert all(detail.footprint and detail.footprint <= brief.reply.footprint for detail in brief.reply.details)
    assert all(detail.text in as_text(brief) for detail in brief.reply.details)


async def test_a_fresh_answer_leads_and_its_results_follow(sayso, call, brief):
    wrapped = await sayso.composer.from_answer(call, "Watch", Reply(text="All is well."), brief.results[1:], ["Late"])
    assert wrapped.reply.text == "Watch\nLate\n\nAll is well."
    assert [detail.text for detail in wrapped.reply.details] == [detail.text for detail in brief.reply.details]
    assert wrapped.reply.footprint == frozenset().union(*(result.footprint for result in brief.results[1:]))
