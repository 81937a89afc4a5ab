import asyncio
from datetime import timedelta

import pytest

from bots.server import open_sayso
from core.errors import Refusal
from core.features.sources.checks import Check
from core.settings import Settings
from core.workspace.apply import State
from core.workspace.export import as_yaml
from core.workspace.rules import Source
from core.workspace.sources import Copier
from core.workspace.stored import load_workspace
from scheduler.refresh import is_due
from tests.company import FILES, NOW, WORKSPACE
from tests.database_servers import mariadb, mariadb_server, postgres  # noqa: F401
from tests.world import apply_text

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
PRICES = "sql select sum(list_price) from products"
CHEAPER = "product,list_price\nTent,55.00\n"


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
async def company(company, shared_workers):
    """Its source is the test's own folder, which may be changed."""
    with open_sayso(Settings(sayso_home=company / "home"), shared_workers, lambda: NOW) as sayso:
        await apply_text(sayso, company, WORKSPACE)
    return company


@pytest.mark.parametrize(
    ("refresh", "check", "stamp", "due"),
    [
        (None, Check(at=NOW - HOUR, stamp="a"), "a", False),
        (None, Check(at=NOW, stamp="a"), "b", True),
        (None, Check(at=NOW - HOUR), None, True),
        (None, Check(at=NOW), None, False),
        (None, Check(at=NOW - MINUTE, stamp="a", failing_since=NOW - HOUR), "a", False),
        (None, Check(at=NOW - 5 * MINUTE, stamp="a", failing_since=NOW - HOUR), "a", True),
        ("never", Check(stamp="a"), "b", False),
        ("every day at 10", Check(at=NOW - MINUTE), None, True),
        ("every day at 11", Check(stamp="a"), "b", False),
    ],
)
def test_when_a_source_is_due(refresh, check, stamp, due):
    assert is_due(Source(path="a", refresh=refresh), check, stamp, NOW - HOUR, NOW, "Europe/Berlin") == due


async def test_a_timetable_that_cannot_be_read_is_refused_when_saved(sayso, company):
    with pytest.raises(Refusal, match="“now and then” is not a timetable"):
        await apply_text(sayso, company, "sources: {shop: {path: data, refresh: now and then}}")


async def test_the_same_rows_saved_again_change_nothing(sayso, company):
    before = await sayso.db.read(load_workspace)
    (company / "data" / "products.csv").write_text(FILES["products.csv"] + "\n")
    await sayso.upkeep.once()
    assert await sayso.db.read(load_workspace) == before
    assert len(list(sayso.settings.tables_dir.iterdir())) == len(before.tables)


async def test_two_replicas_refresh_once_and_a_change_meanwhile_is_kept(sayso, company, shared_workers, monkeypatch):
    copy, copies = Copier.copy, []

    async def interrupted(*arguments, **options):
        copies.append(await copy(*arguments, **options))
        await apply_text(sayso, company, "currency: USD")
        return copies[-1]

    monkeypatch.setattr(Copier, "copy", interrupted)
    (company / "data" / "products.csv").write_text(CHEAPER)
    with open_sayso(sayso.settings, shared_workers, sayso.clock) as replica:
        await asyncio.gather(sayso.upkeep.once(), replica.upkeep.once())
    workspace = await sayso.db.read(load_workspace)
    assert [copied.tables for copied in copies] == [workspace.tables]
    assert 1 in [table.row_count for table in workspace.tables.values()]
    assert workspace.rules.options.currency == "USD"


async def test_a_failure_is_told_once_and_shown_until_it_is_over(world):
    admin, viewer = world.linked("admin"), world.linked("viewer")
    await world.sayso.upkeep.once()
    (world.folder / "data").rename(world.folder / "away")
    async with world.watching(admin) as told:
        for _ in range(2):
            await world.sayso.upkeep.once()
            world.now += 6 * MINUTE
    assert ["shop could not be refreshed" in seen.text for seen in told] == [True]
    answer = (await world.ask(viewer, PRICES)).text
    assert "490" in answer
    assert "refresh failing since today at 10:00" in answer
    for command in ("status", "source list"):
        assert "There is no file or folder" in (await world.ask(admin, command)).text

    (world.folder / "away").rename(world.folder / "data")
    await world.sayso.upkeep.once()
    assert "failing" not in (await world.ask(viewer, PRICES)).text


async def test_a_vanished_table_is_marked_and_a_vanished_column_closes_its_grant(world):
    viewer, manager, data = world.linked("viewer"), world.linked("manager"), world.folder / "data"
    await world.sayso.upkeep.once()
    (data / "products.csv").unlink()
    (data / "orders.csv").write_text("id,gross\n1,777\n")
    await world.sayso.upkeep.once()
    assert "refresh failing" in (await world.ask(viewer, PRICES)).text
    fresh = (await world.ask(viewer, "sql select sum(gross) from orders")).text
    assert "777" in fresh
    assert "failing" not in fresh
    assert "777" not in (await world.ask(manager, "sql select sum(gross) from orders")).text


@pytest.mark.services
@pytest.mark.parametrize(("server", "moment"), [("postgres", "timestamptz"), ("mariadb", "datetime")])
async def test_increments_add_and_replace_rows_until_a_reload_drops_the_deleted(
    request, server, moment, world, monkeypatch
):
    remote, admin = request.getfixturevalue(server), world.linked("admin")
    remote.run(f"""
        CREATE TABLE deals (id int, amount decimal(9,2), changed {moment}); CREATE TABLE hits (id int);
        INSERT INTO deals VALUES (1, 1, '2026-01-01'), (2, 20, '2026-01-02'), (3, 300, '2026-01-03'), (4, 0, NULL);
        INSERT INTO hits VALUES (1), (2)
    """)
    monkeypatch.setenv("CRM_URL", remote.url)
    await world.apply("""
        sources:
          crm: {url: "${CRM_URL}", incremental: {deals: {column: changed, key: id}, hits: {column: id}}}
    """)

    async def totals_after(wait):
        world.now += wait
        await world.sayso.upkeep.once()
        sql = "select concat_ws('/', count(*), sum(amount), (select count(*) from hits)) from deals"
        return (await world.ask(admin, f"sql {sql}")).text

    remote.run("""
        DELETE FROM deals WHERE id = 1; UPDATE deals SET amount = 50, changed = '2026-01-04' WHERE id = 2;
        INSERT INTO deals VALUES (5, 4000, '2026-01-03'); INSERT INTO hits VALUES (2), (3)
    """)
    assert "4/321.00/2" in await totals_after(MINUTE)
    assert "5/4351.00/4" in await totals_after(HOUR)
    revision = (await world.sayso.db.read(load_workspace)).revision
    assert "5/4351.00/4" in await totals_after(HOUR)
    assert (await world.sayso.db.read(load_workspace)).revision == revision
    assert "4/4350.00/4" in await totals_after(24 * HOUR)
    remote.run("DELETE FROM deals WHERE id = 2; ALTER TABLE deals ADD note text")
    assert "3/4300.00/4" in await totals_after(HOUR)
    assert remote.url not in as_yaml((await world.sayso.db.read(State.load)).document)
