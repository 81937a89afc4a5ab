import asyncio
import json
import os
import shutil
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from bots.cli.local import call_as
from core.actions.action import Request
from core.actions.origin import Origin
from core.errors import Refusal
from core.features.dbt import artifacts
from core.features.dbt.matching import match_tables
from core.features.dbt.metrics import MetricTranslator
from core.features.dbt.semantic_manifest import SemanticManifest
from core.workspace.apply import State
from tests.typist import Typist
from tests.world import apply_text

ORDERS = {
    "name": "orders",
    "node_relation": {"alias": "orders", "schema_name": "main"},
    "defaults": {"agg_time_dimension": "day"},
    "entities": [{"name": "order", "type": "primary", "expr": "id"}, {"name": "customer", "type": "foreign"}],
    "dimensions": [
        {"name": "day", "type": "time", "expr": "ordered_on", "type_params": {"time_granularity": "day"}},
        {"name": "period", "type": "time", "expr": "ordered_on", "type_params": {"time_granularity": "month"}},
        {"name": "area", "type": "categorical", "expr": "region"},
    ],
    "measures": [
        {"name": "gross", "agg": "sum"},
        {"name": "half", "agg": "sum", "expr": "gross / 2"},
        {"name": "gone", "agg": "sum"},
        {"name": "monthly", "agg": "sum", "expr": "gross", "agg_time_dimension": "period"},
        {"name": "balance", "agg": "sum", "expr": "gross", "non_additive_dimension": {"name": "day"}},
        {"name": "p90", "agg": "percentile", "expr": "gross", "agg_params": {"percentile": 0.9}},
    ],
}
IN_EMEA = "{{ Dimension('order__area') }} = 'EMEA'"


def where(template):
    return template and {"where_filters": [{"where_sql_template": template}]}


def simple(measure, template=None, name="it"):
    return {"name": name, "type": "simple", "filter": where(template), "type_params": {"measure": {"name": measure}}}


def derived(expr, *inputs):
    return {"name": "it", "type": "derived", "type_params": {"expr": expr, "metrics": inputs}}


def translate(metric, adapter="duckdb"):
    metrics = [metric, simple("gross", name="all")]
    semantics = SemanticManifest.model_validate({"semantic_models": [ORDERS], "metrics": metrics})
    translator = MetricTranslator(semantics, {("main", "orders"): SimpleNamespace(name="orders")}, adapter)
    return translator.aggregate(semantics.metrics[0]).sql


@pytest.mark.parametrize(
    ("metric", "adapter", "sql"),
    [
        (simple("gross", IN_EMEA), "postgres", "sum(gross) FILTER (WHERE region = 'EMEA')"),
        (simple("half"), "snowflake", "sum(gross / 2)"),
        (simple("p90"), "duckdb", "quantile_cont(gross, 0.9)"),
        (
            simple("gross", "{{ TimeDimension('order__day', 'day') }} > '2026-01-01'"),
            "duckdb",
            """sum(gross) FILTER (WHERE (CAST("ordered_on" AS DATE)) > '2026-01-01')""",
        ),
        (
            derived("2 * x", {"name": "all", "alias": "x", "filter": where(IN_EMEA)}),
            "duckdb",
            "2 * (sum(gross) FILTER(WHERE region = 'EMEA'))",
        ),
    ],
)
def test_metrics_that_map_exactly(metric, adapter, sql):
    assert translate(metric, adapter) == sql


@pytest.mark.parametrize(
    ("metric", "adapter", "reason"),
    [
        (simple("half"), "postgres", "may work out differently"),
        (simple("gross", IN_EMEA), "sqlserver", "may work out differently"),
        (simple("monthly"), "duckdb", "not kept by the day"),
        (simple("balance"), "duckdb", "first or last rows"),
        (simple("gross", "{{ Dimension('customer__area') }} = 'EMEA'"), "duckdb", "not in its own table"),
        (simple("gross", "{{ Metric('all', group_by=['order']) }} > 1"), "duckdb", "refers to a metric"),
        (simple("gross", "region = 'EMEA'"), "duckdb", "without saying what that is"),
        (derived("x", {"name": "all", "alias": "x", "offset_window": {"count": 1}}), "duckdb", "another period"),
        (derived("it", {"name": "it"}), "duckdb", "does not come down to measures"),
        (simple("gross") | {"type": "cumulative"}, "duckdb", "no cumulative metrics"),
    ],
)
def test_metrics_that_would_change_their_meaning(metric, adapter, reason):
    with pytest.raises(Refusal, match=reason):
        translate(metric, adapter)


def test_models_are_matched_by_schema_and_alias_or_not_at_all():
    names = ("a.orders", "a.raw_orders", "a.shops", "b.shops", "a.towns", "a.prices")
    tables = [SimpleNamespace(table=SimpleNamespace(id=n, source=n[0], name=n[2:])) for n in names]
    relations = [("main", "orders"), ("raw", "orders"), ("old", "orders"), ("main", "shops"), ("x", "towns")]
    relations.append(("raw", "prices"))
    assert {relation: visible.table.id for relation, visible in match_tables(relations, tables).items()} == {
        ("main", "orders"): "a.orders",
        ("raw", "orders"): "a.raw_orders",
        ("x", "towns"): "a.towns",
    }


@pytest.fixture
def target(company):
    def model(name, **more):
        return {"name": name, "alias": name, "schema": "main", "resource_type": "model"} | more

    key = {"type": "foreign_key", "to": "ref('products')", "to_columns": ["product"]}
    columns = {"product": {"name": "product", "description": "What was sold.", "constraints": [key]}}
    nodes = {"model.orders": model("orders", columns=columns), "model.products": model("products", description="All.")}
    nodes["model.salaries"] = model("salaries", description="Pay.")
    nodes["test.a"] = {"name": "unique_id", "resource_type": "test", "attached_node": "model.orders"}
    share = {"numerator": {"name": "takings", "filter": where(IN_EMEA)}, "denominator": {"name": "takings"}}
    metrics = [{"name": "emea_share", "type": "ratio", "type_params": share}, simple("gross", name="takings")]
    metrics += [simple("gone", name="lost"), simple("gross", name="payroll")]
    results = [
        {"unique_id": "test.a", "status": "fail", "failures": 3, "message": "secret"},
        {"unique_id": "model.products", "status": "success", "execution_time": 95.2},
    ]
    files = {
        "manifest": {"metadata": {"adapter_type": "duckdb"}, "nodes": nodes},
        "semantic_manifest": {"semantic_models": [ORDERS], "metrics": metrics},
        "run_results": {"metadata": {"generated_at": "2027-01-02T03:00:00Z"}, "results": results},
    }
    (company / "target").mkdir()
    for name, content in files.items():
        (company / "target" / f"{name}.json").write_text(json.dumps(content))
    return company / "target"


async def test_an_import_proposes_what_fits_and_lists_the_rest(sayso, target):
    builder = Typist(sayso, "builder")
    approval = await builder.asks_for(f"dbt import {target}")
    left_out = [line.split(": ")[1] for line in builder.answer.reply.findings if line.startswith("Left out")]
    assert left_out == ["Metric lost", "Metric payroll", "Model salaries"]
    await builder.says(f"approve {approval}")

    made = (await sayso.db.read(State.load)).document
    assert "orders.product -> products.product" in made.joins
    assert (made.descriptions["orders.product"], made.dimensions["area"].sql) == ("What was sold.", "region")
    await builder.says("emea share")
    share = builder.answer.results[0].rows.rows[0][0]
    await builder.says("revenue by region")
    revenue = {region: float(value) for region, value in builder.answer.results[0].rows.rows}
    assert float(share) == pytest.approx(revenue["EMEA"] / sum(revenue.values()))
    assert "defined already" in await builder.says(f"dbt import {target}")


async def test_chat_reaches_only_opened_folders(sayso, company, target):
    async def bring():
        call = replace(call_as(sayso, "builder@example.com"), origin=Origin("slack"))
        return await sayso.runner.run(call, Request("import_dbt", {"folder": str(target)}))

    with pytest.raises(Refusal, match="not in a folder that an admin has opened"):
        await bring()
    await apply_text(sayso, company, "allowed: {folders: [target]}")
    assert (await bring()).approval_id
    (target / "manifest.json").rename(company / "elsewhere.json")
    (target / "manifest.json").symlink_to(company / "elsewhere.json")
    with pytest.raises(Refusal, match="not in a folder that an admin has opened"):
        await bring()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "There is no"), (b'{"nodes": ', "not whole JSON"), (b"[]", "not as dbt writes"), (b" " * 101, "larger")],
)
def test_bad_files_are_refused(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(artifacts, "MOST_BYTES", 100)
    if content:
        (tmp_path / "manifest.json").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        artifacts.read_artifact(artifacts.Manifest, tmp_path)


async def test_the_reviewer_is_for_those_who_see_the_whole_source(sayso, company, target):
    await apply_text(sayso, company, "dbt: {shop: target}")
    admin = Typist(sayso, "admin")
    said = await admin.says("dbt reviewer")
    assert "(2 steps, 2027-01-02 03:00 UTC) had 1 failure" in said
    assert [row[1:] for row in admin.answer.reply.details[0].table.rows[:2]] == [
        ("Failed", "unique_id", "3 rows"),
        ("Slow", "products", "95 seconds"),
    ]
    assert "No tests: products and salaries" in said
    builder = Typist(sayso, "builder")
    assert "needs a project" in await builder.says("dbt reviewer")
    assert not builder.answer.results
    assert not call_as(sayso, "builder@example.com").view.is_cleared(admin.answer.reply.footprint)
    (target / "run_results.json").unlink()
    assert "after `dbt build`" in await admin.says("dbt reviewer")


@pytest.mark.services
@pytest.mark.skipif(not shutil.which(os.environ.get("SAYSO_TEST_DBT", "")), reason="SAYSO_TEST_DBT names no dbt")
async def test_a_real_project_imports_and_rebuilds_while_it_is_a_source(sayso, tmp_path):
    project = shutil.copytree(Path(__file__).with_name("project"), tmp_path / "bakery")
    admin = Typist(sayso, "admin")

    async def build():
        dbt = await asyncio.create_subprocess_exec(os.environ["SAYSO_TEST_DBT"], "--quiet", "build", cwd=project)
        return await dbt.wait()

    async def figures(question):
        await admin.says(question)
        assert admin.answer.verified
        return {row[0]: Decimal(str(row[-1])) for row in admin.answer.results[0].rows.rows}

    assert await build() == 0
    workspace = "people: {admin@example.com: {role: admin}}\n"
    workspace += "sources: {bakery: {path: bakery.duckdb}}\ndbt: {bakery: target}"
    await apply_text(sayso, project, workspace, prune=True)
    approval = await admin.asks_for("dbt import bakery")
    assert admin.answer.reply.findings[-1] == "Left out: Metric running_amount: Sayso has no cumulative metrics."
    await admin.says(f"approve {approval}")
    assert await figures("takings by town") == {"York": 23, "Leeds": Decimal("14.5")}
    assert (await figures("revenue before tax by town"))["York"] == pytest.approx(Decimal("18.4"))
    assert (await figures("refund rate by town"))["Leeds"] == pytest.approx(Decimal(1) / 3)
    assert "Warned: accepted_values" in await admin.says("dbt reviewer")

    with (project / "seeds/raw_orders.csv").open("a") as seed:
        seed.write("6,2,2026-02-20,paid,700\n")
    rebuild = asyncio.create_task(build())
    while not rebuild.done():
        assert (await figures("takings by town"))["York"] == 23
        await asyncio.wait([rebuild], timeout=0.5)
    assert rebuild.result() == 0
    await apply_text(sayso, project, workspace)
    assert (await figures("takings by town"))["York"] == 30
