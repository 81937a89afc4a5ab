import contextlib
import json
import sqlite3

import duckdb
import pytest
from sqlalchemy import NullPool, create_engine, make_url

from core.errors import Refusal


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


def test_a_folder_of_parquet_files_is_added_with_its_types(run, company):
    (lake := company / "lake").mkdir()
    for name, sql in {
        "deals": "SELECT '007' code, 20.25::DECIMAL(9, 2) amount, DATE '2026-12-31' closed FROM range(2)",
        "leads": "FROM range(3)",
    }.items():
        duckdb.sql(sql).write_parquet(str(lake / f"{name}.parquet"))
    assert "2 tables" in run(f"source add lake {lake}")
    with pytest.raises(Refusal, match="no table named deals"):
        run("sql --as viewer@example.com", "from deals")

    run("grant add deals --to staff")
    answer = run("sql --json --as viewer@example.com", "select code, sum(amount), closed + 1 from deals group by all")
    assert json.loads(answer)["rows"] == [["007", "40.50", "2027-01-01"]]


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


@pytest.mark.services
@pytest.mark.parametrize(("option", "said"), [("", "as a copy"), ("--live", "live")])
def test_a_database_is_added_with_a_password_from_the_environment_that_is_kept_nowhere(
    run, sayso, postgres_url, monkeypatch, caplog, option, said
):
    with create_engine(postgres_url, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE deals AS SELECT 4242 AS n")
    url = make_url(postgres_url)
    monkeypatch.setenv("CRM_URL", url.set(password=url.password or "hunter2").render_as_string(hide_password=False))
    added = run(f"source add crm ${{CRM_URL}} {option}")
    assert "1 table" in added
    assert said in added
    with pytest.raises(Refusal, match="no table named deals"):
        run("sql --as viewer@example.com", "from deals")

    run("grant add deals --to staff")
    assert "4242" in run("sql --as viewer@example.com", "select n from deals")
    stored = b"".join(path.read_bytes() for path in sayso.settings.home.glob("state.db*")).decode("latin-1")
    assert f":{url.password or 'hunter2'}@" not in added + run("source list") + caplog.text + stored
