from datetime import timedelta

from tests.company import WORKSPACE

PRICES = "sql select sum(list_price) from products"


async def test_a_changed_file_is_reloaded_and_its_old_version_removed_later(world):
    await world.apply(WORKSPACE)
    viewer = world.linked("viewer")
    (world.folder / "data" / "products.csv").write_text("product,list_price\nTent,555.00\n")
    (world.folder / "data" / "bonuses.csv").write_text("team,bonus\nSales,1\n")
    await world.sayso.upkeep.once()

    assert "555" in (await world.ask(viewer, PRICES)).text
    assert "bonuses" not in (await world.ask(viewer, "tables")).text
    assert len(list(world.settings.tables_dir.glob("*.duckdb"))) > 5

    world.now += timedelta(hours=3)
    await world.sayso.upkeep.once()
    assert len(list(world.settings.tables_dir.glob("*.duckdb"))) == 5
    assert "555" in (await world.ask(viewer, PRICES)).text


async def test_one_broken_file_keeps_the_whole_source_at_its_last_good_version(world):
    await world.apply(WORKSPACE)
    (world.folder / "data" / "products.csv").write_text("product,list_price\nTent,555.00\n")
    (world.folder / "data" / "salaries.csv").write_text("<!DOCTYPE html><html><body>Sign in</body></html>")
    await world.sayso.upkeep.once()

    assert "490" in (await world.ask(world.linked("viewer"), PRICES)).text
