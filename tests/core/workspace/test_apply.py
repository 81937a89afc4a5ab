from dataclasses import replace
from importlib.resources import files

import pytest

from bots.server import open_sayso
from core.errors import Refusal
from core.linking.accounts import account_named, find_account, save_account
from core.settings import Settings
from core.workspace.apply import State
from core.workspace.export import as_yaml
from tests.company import WORKSPACE
from tests.typist import call_of
from tests.world import apply_text


def exported(sayso):
    with sayso.db.begin(writing=False) as tx:
        return as_yaml(State.load(tx).document)


def tables_of(sayso, name):
    return sorted(visible.name for visible in call_of(sayso, name).view.catalog.visible.values())


MISTAKES = [
    ("timezone: Europe/Berlin", "timezone: Berlin", "line 1, at timezone: Berlin is not a time zone"),
    ("currency: EUR", "curency: EUR", "line 2, at curency: There is no such setting"),
    ("./data", "./nowhere", "line 4, at sources.shop: "),
    ("{role: admin}", "{role: boss}", "line 6, at people.admin@example.com.role: "),
    ("  builder@example.com", "  Admin@example.com", "line 7: Admin@example.com is given twice"),
    ("  builder@example.com", "  builder", "line 7, at people.builder: A person is named by"),
    ("[products]}", "[products}", "line 11: "),
    ("[products]", "[produce]", r"line 11, at grants\[1\].tables: There is no table named produce"),
    ("to: staff", "to: stuff", r"line 12, at grants\[2\].to: Nobody is in a group named stuff"),
    ("{email: redact}", "{e_mail: redact}", r"line 13, at grants\[3\].masks.e_mail: There is no column"),
    ("{email: redact}", "{email: blur}", r"line 13, at grants\[3\].masks.email: "),
    ("region IN", "area IN", r"line 14, at grants\[4\].rows: .*area"),
    ('rows: "region IN :regions"', "rows: ", r"line 14, at grants\[4\].rows: "),
    ('rows: "region', 'row: "region', r"line 14, at grants\[4\].row: There is no such setting"),
    ("orders.customer_id -> customers.id", "customers.id -> orders.customer_id", r"line 16, at joins\[1\]: .*repeat"),
    ("sum(gross)", "sum(grosz)", "line 18, at metrics.revenue: .*grosz"),
    ("[refunds, revenue]", "[refunds, income]", "line 21, at metrics.refund_rate: .*income"),
    ("sql: name}", "sql: title}", "line 26, at dimensions.customer: .*title"),
    ("orders.gross:", "orders.net:", "line 28, at descriptions.orders.net: There is no column net"),
]


@pytest.mark.parametrize(("right", "wrong", "said"), MISTAKES)
async def test_a_mistake_names_its_place_and_changes_nothing(sayso, company, right, wrong, said):
    (company / "data" / "extra.csv").write_text("a\n1\n")
    before = exported(sayso), sorted(sayso.settings.tables_dir.iterdir())

    with pytest.raises(Refusal, match=f"change.yaml, {said}"):
        await apply_text(sayso, company, WORKSPACE.replace(right, wrong, 1))
    assert (exported(sayso), sorted(sayso.settings.tables_dir.iterdir())) == before


async def test_an_export_changes_nothing_here_and_rebuilds_the_workspace_elsewhere(sayso, company, shared_workers):
    await apply_text(
        sayso, company, "groups: [board]\nchannels: {'slack:C01': {audience: board}}\nagent: {max_steps: 3}"
    )
    text = exported(sayso)

    assert (await apply_text(sayso, company, text, prune=True)).differences == ()
    with open_sayso(Settings(sayso_home=company / "other"), shared_workers) as other:
        await apply_text(other, company, text)
        assert exported(other) == text


async def test_apply_adds_and_updates_but_a_list_of_grants_replaces_the_old_one(sayso, company):
    applied = await apply_text(sayso, company, "people: {New@example.com: {groups: Staff}}")
    assert applied.differences == ("+ people: new@example.com = {role: viewer, groups: [staff]}",)
    assert tables_of(sayso, "new") == tables_of(sayso, "viewer") == ["customers", "orders", "products"]
    assert call_of(sayso, "new").view.options.timezone == "Europe/Berlin"

    await apply_text(sayso, company, "grants: [{to: new@example.com, tables: [shop.*]}]")
    assert len(tables_of(sayso, "new")) == 4
    assert tables_of(sayso, "viewer") == []


async def test_a_dry_run_only_shows_the_difference(sayso, company):
    applied = await apply_text(sayso, company, "timezone: Asia/Tokyo", dry_run=True)

    assert applied.differences == ("- timezone = Europe/Berlin", "+ timezone = Asia/Tokyo")
    assert "Europe/Berlin" in exported(sayso)


async def test_a_pruned_person_comes_back_as_a_new_account(sayso, company):
    old = call_of(sayso, "viewer").view.account
    await apply_text(sayso, company, WORKSPACE.replace("viewer@example.com", "other@example.com"), prune=True)
    with sayso.db.begin() as tx:
        assert find_account(tx, old.email) is None

    await apply_text(sayso, company, WORKSPACE)
    assert call_of(sayso, "viewer").view.account.id != old.id


async def test_what_was_changed_elsewhere_needs_force_and_a_disabled_account_stays_disabled(sayso, company):
    with sayso.db.begin() as tx:
        save_account(tx, replace(account_named(tx, "builder@example.com"), role="viewer", active=False))

    with pytest.raises(Refusal, match=r"changed elsewhere: people.builder@example.com"):
        await apply_text(sayso, company, WORKSPACE)
    await apply_text(sayso, company, "week_starts: sunday")
    with pytest.raises(Refusal, match="changed elsewhere"):
        await apply_text(sayso, company, WORKSPACE)

    await apply_text(sayso, company, WORKSPACE, force=True)
    with sayso.db.begin() as tx:
        account = account_named(tx, "builder@example.com")
    assert (account.role, account.active) == ("builder", False)


async def test_yaml_does_not_turn_codes_into_booleans_or_numbers(sayso, company):
    people = "people: {x@example.com: {attributes: {codes: [NO, 007, 12, 1.10, 2026-01-01], team: on}}}"
    await apply_text(sayso, company, f"{people}\ngrants: [{{to: everyone, tables: customers, masks: {{email: null}}}}]")
    view = call_of(sayso, "x").view

    assert view.account.attributes == {"codes": ("NO", "007", 12, "1.10", "2026-01-01"), "team": ("on",)}
    assert view.catalog.find("customers").masks == {"email": "null"}
    assert (await apply_text(sayso, company, exported(sayso))).differences == ()


async def test_the_starter_file_applies_as_it_is(sayso, company):
    await apply_text(sayso, company, files("core.workspace").joinpath("starter.yaml").read_text(), prune=True)

    assert exported(sayso) == "timezone: UTC\npeople:\n  admin@example.com: {role: admin}\n"
