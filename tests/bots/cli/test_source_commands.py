import contextlib
import sqlite3

import pytest
from typer.testing import CliRunner

from bots.cli import admin, app, asking, sources
from core.errors import Refusal


@pytest.fixture
def run(sayso, monkeypatch):
    for module in (admin, asking, sources):
        monkeypatch.setattr(module, "opened", lambda **_: contextlib.nullcontext(sayso))
    return lambda words, *more: CliRunner().invoke(app, [*words.split(), *more], catch_exceptions=False).stdout


def test_a_source_is_browsed_added_refreshed_and_removed(run, company):
    file = company / "crm.db"
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript("CREATE TABLE deals (n INT); CREATE TABLE sessions (n); INSERT INTO deals VALUES (40)")
        assert "crm.db (database)" in run(f"source browse {company}")
        assert "sessions" in run(f"source browse {file}")
        added = run(f"source add crm {file} --include d*")
        assert "1 table" in added
        assert "as a copy that is refreshed when it changes" in added
        run("grant add deals --to staff")
        db.executescript("INSERT INTO deals VALUES (2)")
    assert "1 table changed" in run("source refresh crm")
    assert "42" in run("sql --as viewer@example.com", "select sum(n) from deals")
    assert "1 table, 2 rows" in run("source list")
    assert run("source remove CRM") == "Removed crm, with 1 table and 1 grant.\n"
    assert "crm" not in run("source list")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("add crm postgresql://me:hunter2@example.com/crm", "must not hold a password"),
        ("add crm postgresql://me:${CRM_PASSWORD}@example.com/crm", "CRM_PASSWORD is not set"),
        ("add Shop data", "named Shop already"),
        ("add my data", "kept for the tables that people make"),
        ("add crm data --incremental orders", "TABLE=COLUMN"),
        ("add crm data --incremental order=id", "names order, which is not"),
        ("add crm data --include products --incremental products=product", "neither a number nor a time"),
        ("add crm data --include nothing", "No table there fits"),
        ("remove shop", "Metrics or dimensions are built on shop"),
        ("refresh crm", "no source named crm"),
    ],
)
def test_a_mistake_is_refused_and_leaves_nothing_behind(run, sayso, company, monkeypatch, words, complaint):
    monkeypatch.chdir(company)
    files = set(sayso.settings.tables_dir.iterdir())
    with pytest.raises(Refusal, match=complaint):
        run(f"source {words}")
    assert set(sayso.settings.tables_dir.iterdir()) == files
