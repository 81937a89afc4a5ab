import shutil

import duckdb
import pytest

from core.errors import Refusal
from core.rendering.files import csv_file

EXPORT = "COPY customers TO 'c.csv'"
LISTING = "{sources: {shop: {path: ./data}}, exports: {reports: {path: %s}}}"


@pytest.fixture
async def out(office):
    (office.folder / "out").mkdir()
    await office.apply(LISTING % "./out")
    return office.folder / "out"


async def test_an_export_holds_what_the_asker_sees_written_as_a_download_is(office, out):
    files = office.files
    query = """SELECT *, -1 AS "=a,b", ['-5', '\u3000@x', e'a\\n"b"', NULL][id] AS c FROM customers"""
    waiting = await office.run(f"COPY ({query}) TO 'c.csv'")
    assert waiting.card.text.startswith("Export 4 rows to reports/c.csv.")
    assert not list(out.iterdir())

    await office.run(f"approve {waiting.approval_id}")
    await office.land("COPY (FROM customers) TO 'reports/c.parquet'")

    written = (out / "c.csv").read_bytes()
    assert written == csv_file((await office.run(query)).rows, "").content
    assert b"3,'=1+1,AMER,***,02134" in written
    assert duckdb.read_parquet(str(out / "c.parquet")).fetchall() == await office.rows("FROM customers")
    assert ({path.name for path in out.iterdir()}, office.files) == ({"c.csv", "c.parquet"}, files)
    assert "cannot be undone" in await office.refusal(f"undo {waiting.approval_id}")


async def test_an_export_stays_in_its_folder(office, out):
    (out / "link.csv").symlink_to(office.folder / "elsewhere.csv")
    for name in ("../c.csv", "reports/../c.csv", f"{office.folder}/c.csv", "other/c.csv", ".c.csv", "c.sh", "link.csv"):
        await office.refusal(f"COPY customers TO '{name}'")

    waiting = await office.run(EXPORT)
    shutil.rmtree(out)
    out.symlink_to(office.folder / "data")
    assert "overlaps a source" in await office.refusal(f"approve {waiting.approval_id}")
    assert not list(office.folder.rglob("c.csv"))


async def test_an_export_never_overwrites_but_finishes_an_attempt_that_was_cut_short(office, out):
    first, second = await office.run(EXPORT), await office.run("COPY products TO 'c.csv'")
    again = await office.run(EXPORT)
    await office.run(f"approve {first.approval_id}")
    written = (out / "c.csv").read_bytes()

    assert "never overwrites" in await office.refusal(f"approve {second.approval_id}")
    assert "never overwrites" in await office.refusal(EXPORT)
    assert "Exported" in (await office.run(f"approve {again.approval_id}")).text
    assert (out / "c.csv").read_bytes() == written


async def test_only_a_folder_apart_from_sources_and_the_home_can_be_listed(office):
    assert "No folder is open" in await office.refusal(EXPORT)
    for path, why in {"./data": "a source", "./home/tables": "home", ".": "overlaps", "./none": "not exist"}.items():
        with pytest.raises(Refusal, match=why):
            await office.apply(LISTING % path)
