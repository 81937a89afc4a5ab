import pytest

from core.store import schema
from core.workspace.stored import load_workspace


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def rate_limits():
    return False


@pytest.fixture
async def drop(world):
    folder = world.folder / "drop" / "hr"
    folder.mkdir(parents=True)
    (folder / "bonuses.csv").write_text("team,bonus\nSales,4242\n")
    await world.apply("allowed: {folders: [drop]}")
    return folder


async def test_a_builder_adds_a_source_that_they_cannot_read_until_it_is_granted(world, drop):
    builder = world.linked("builder")
    assert "hr/" in (await world.ask(builder, f"source browse {drop.parent}")).text
    card = await world.ask(builder, "source add hr hr include bon*")
    assert "bonuses" in card.text
    assert "as a copy" in card.text
    await world.press(builder, card, "Approve")
    assert "no table named bonuses" in (await world.ask(builder, "sql from bonuses")).text

    await world.apply("grants: [{to: staff, tables: [bonuses]}]")
    assert "4,242" in (await world.ask(builder, "sql from bonuses")).text

    admin = world.linked("admin")
    async with world.watching(admin) as told:
        await world.ask(builder, "source remove hr")
    assert "hr" in (await world.sayso.db.read(load_workspace)).rules.sources
    await world.press(admin, told[0], "Approve")
    workspace = await world.sayso.db.read(load_workspace)
    assert (list(workspace.rules.sources), workspace.rules.grants) == (["shop"], ())


async def test_a_builder_is_held_to_what_is_allowed_and_shown_no_values(world, drop):
    builder, admin = world.linked("builder"), world.linked("admin")
    for place in ("../data", world.folder / "home", "https://example.com/a.csv", "postgresql://example.com/shop"):
        assert "that an admin has opened" in (await world.ask(builder, f"source add mine {place}")).text

    (drop / "leavers.csv").write_text("left_on\n03/04/2026\n")
    assert "03/04" not in (await world.ask(builder, "source add hr hr")).text
    assert "03/04" in (await world.ask(admin, "source add hr hr")).text
    await world.press(builder, await world.ask(builder, "source add hr hr dates day-first"), "Approve")

    (drop / "pay.csv").symlink_to(world.folder / "data" / "salaries.csv")
    assert "cannot be read" in (await world.ask(builder, "source refresh hr")).text
    assert len((await world.sayso.db.read(load_workspace)).tables_of("hr")) == 2


async def test_a_password_typed_in_chat_is_not_kept(world):
    reply = await world.ask(world.linked("builder"), "source add crm postgresql://me:hunter2@example.com/crm")
    assert "hunter2" not in str([reply.text, *(world.rows(table) for table in schema.metadata.tables.values())])


async def test_browsing_goes_a_page_at_a_time(world, drop):
    builder = world.linked("builder")
    for number in range(60):
        (drop / f"day_{number:02}.csv").write_text("n\n1\n")
    first = await world.ask(builder, "source browse hr include day_*")
    second = await world.press(builder, first, "Next")
    assert ("day_49" in first.text, "day_50" in first.text, "51 to 60 of 60" in second.text) == (True, False, True)
