"""The operator's commands, run in this process so that each costs no start-up."""

import csv
import io

from bots.cli.home import operator


def test_the_operator_sets_access_and_proves_it(run, company):
    (company / "people.csv").write_text("Email,Groups,Teams\nlead@example.com,leads,Sales\n")
    assert "dry run" in run("user import --dry-run", str(company / "people.csv"))
    assert "+ groups: leads" in run("user import", str(company / "people.csv"))
    run("grant add salaries --to leads --rows", "team IN :teams")
    pay = "select sum(annual_pay) from salaries"
    assert "987654" in run("sql --as lead@example.com", pay)
    acted = run("audit --limit 1")
    assert operator() in acted and "lead@example.com" in acted
    run("user set lead@example.com --attribute teams=Sales,Support")
    assert "1864197" in run("sql --as lead@example.com", pay)
    assert ":teams is Sales, Support" in run("access lead@example.com")

    run("user add new@example.com --role builder --group staff --group leads")
    run("group remove staff new@example.com")
    run("channel set slack:C01 leads")
    run("policy set ways slack cli")
    run("grant revoke customers orders --from staff")
    run("user disable lead@example.com")
    assert "new@example.com: builder; groups: leads; not linked" in run("user list")
    assert "leads: lead@example.com, new@example.com" in run("group list")
    assert "to staff" not in run("grant list")
    assert "slack:C01: leads" in run("channel list")
    assert "ways: slack, cli" in run("policy")
    assert "1 disabled" in run("status")
    assert f"{operator()} (cli): disable_user, done" in run("audit --limit 1")


def test_the_audit_as_csv_keeps_cells_text(run):
    sql = "-- =1+1\nselect 'Müller' from products"
    run("sql --as viewer@example.com --", sql)
    text = run("audit --csv --table products")

    (row,) = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (row["sql"], row["origin"], row["tables"]) == (f"'{sql}", f"cli:{operator()}", "shop.products")
