"""A live source through a whole Sayso."""

from dataclasses import replace
from datetime import timedelta

import pytest

from core.access.policy import WHOLE
from core.linking.accounts import all_accounts
from core.workspace.reader import Reader
from tests.core.data.live.conftest import postgres
from tests.core.data.live.warehouse import Warehouse
from tests.fakes.model import call

pytestmark = pytest.mark.services

WORKSPACE = """\
sources:
  wh: {url: "${WAREHOUSE}", live: true}
grants:
  - {to: regional, tables: [deals], rows: "area IN :regions", masks: {buyer: hash}}
metrics:
  bookings: {table: deals, sql: sum(amount), time: closed}
dimensions:
  area: {table: deals, sql: area}
"""


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
async def server(world, shared_workers, tmp_path, monkeypatch):
    with postgres(tmp_path) as url:
        server = Warehouse(shared_workers, tmp_path, url)
        server.run(
            "CREATE TYPE stage AS ENUM ('won', 'secret');"
            "CREATE TABLE deals (area text, amount int, closed date, buyer text, stage stage, tags text[]);"
            "INSERT INTO deals VALUES ('EMEA', 123, '2026-12-02', 'Acme', 'won', '{a}'),"
            " ('AMER', 900, '2026-12-03', 'Bolt', 'secret', NULL)"
        )
        monkeypatch.setenv("WAREHOUSE", url)
        await world.apply(WORKSPACE)
        yield server


async def test_answers_follow_the_warehouse_and_the_grants(world, server):
    manager = world.linked("manager")
    reply = await world.ask(manager, "bookings last month")
    assert "123" in reply.text
    assert "Live data" in reply.text

    server.run("UPDATE deals SET amount = 456 WHERE area = 'EMEA'")
    assert "456" in (await world.ask(manager, "bookings last month")).text
    assert "read live" in (await world.ask(manager, "describe deals")).text

    world.model.will(call("run_sql", sql="SELECT to_char(closed, 'Mon') || stage || tags AS x FROM deals", final=True))
    assert "Decwon{a}" in (await world.ask(manager, "what is going on with my deals?")).text
    prompt = str(world.model.requests[0]["messages"][0])
    assert "write PostgreSQL SQL" in prompt
    assert "only be read" in (await world.ask(world.linked("admin"), "sql DELETE FROM deals")).text


async def test_remembered_values_go_stale(world, server):
    view = await world.sayso.db.read(world.sayso.views.of, (await world.sayso.db.read(all_accounts))[0].id)
    snapshot = await world.sayso.db.read(world.sayso.views.snapshot)
    view = replace(view, sight=snapshot.sight(dict.fromkeys(view.workspace.tables, WHOLE)))
    reader = Reader(server.engine)

    async def areas(minutes):
        calendar = replace(view.calendar, now=view.calendar.now + timedelta(minutes=minutes))
        return await reader.values(replace(view, calendar=calendar), view.layer.dimensions["area"])

    await areas(0)
    server.run("DELETE FROM deals WHERE area = 'AMER'")
    assert (await areas(9), await areas(10)) == (["AMER", "EMEA"], ["EMEA"])


async def test_a_hash_clears_no_more_than_a_null(world, server):
    snapshot = await world.sayso.db.read(world.sayso.views.snapshot)
    [deals] = snapshot.workspace.tables_of("wh")
    [rule] = snapshot.policy_of_group("regional")[deals]
    assert rule.masks == (("buyer", "null"),)
