import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from core.errors import Refusal
from core.store import schema
from core.store.database import Database
from tests.company import WORKSPACE
from tests.fakes.model import call


def test_the_migrations_build_exactly_the_schema(db):
    with db.begin() as tx:
        context = MigrationContext.configure(tx)

        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_database_from_a_newer_sayso_is_left_alone(db, database_url):
    with db.begin() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(Refusal, match="newer Sayso"):
        Database(database_url)


@pytest.mark.parametrize("address", ["mysql://user:secret@localhost/db", "secret"])
def test_a_wrong_address_is_refused_without_repeating_it(address):
    with pytest.raises(Refusal, match="SAYSO_DATABASE_URL") as refusal:
        Database(address)

    assert "secret" not in str(refusal.value)


async def test_a_whole_conversation_runs_on_it(world, database_url):
    await world.start(SAYSO_DATABASE_URL=database_url)
    await world.apply(WORKSPACE)
    manager = world.linked("manager")
    world.model.will(call("run_sql", sql="SELECT region, chr(0) AS odd FROM orders"), "All in EMEA.")

    answer = await world.ask(manager, "revenue by product last month", deliveries=2)
    assert "120,000" in answer.text
    assert (await world.press(manager, answer, "CSV")).files
    assert "All in EMEA." in (await world.ask(manager, "where \0 are they?")).text
