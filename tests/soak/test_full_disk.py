"""A full disk is named as the cause, spoils nothing, and is forgotten once there is room."""

import asyncio
import contextlib
import shutil
import tempfile

import pytest

from bots.server import open_sayso
from core.faults import DISK_FULL
from core.settings import Settings
from core.store import schema
from core.workers import Workers
from tests.core.features.changes.office import Office
from tests.fakes.chat import until
from tests.program import Program
from tests.soak.small_disk import small_disk
from tests.terminal import Terminal

pytestmark = pytest.mark.services

ROOM_LEFT = (0, 8_192, 100_000, 400_000)
"""Each stops a write at another point: its first byte, its header, its log, its checkpoint."""
LARGE = "SELECT md5(range::VARCHAR) AS a FROM range(50000)"
LARGE_CSV = "id,code\n" + "".join(f"{n},x{n * 2654435761 % 2**32:x}{n * 40503:x}\n" for n in range(50_000))


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as mounted:
        yield mounted


@pytest.fixture
def company(applied_company, disk):
    return shutil.copytree(applied_company, disk.folder / "company")


@pytest.fixture
def state_elsewhere(company, tmp_path):
    """Only the tables are on the small disk, as when the state is in PostgreSQL."""
    return f"sqlite:///{shutil.move(company / 'home' / 'state.db', tmp_path)}"


@pytest.fixture
def office(company, state_elsewhere, shared_workers):
    office, settings = Office(company), Settings(sayso_home=company / "home", sayso_database_url=state_elsewhere)
    with open_sayso(settings, shared_workers, lambda: office.now) as office.sayso:
        yield office


async def test_a_change_that_cannot_be_staged_leaves_the_table_as_it_was(office, disk):
    await office.land("CREATE TABLE t AS SELECT 'first' AS a")
    files = office.files
    for room in ROOM_LEFT:
        with disk.full(but=room):
            for sql in (f"CREATE TABLE u AS {LARGE}", f"INSERT INTO t {LARGE}"):
                assert (await office.refusal(sql), office.files) == (DISK_FULL, files)
            assert await office.rows("FROM t") == [("first",)]

    await office.land(f"INSERT INTO t {LARGE}")
    assert await office.rows("SELECT count(*) FROM t") == [(50_001,)]


async def test_a_source_keeps_its_last_good_version(office, disk):
    await office.apply("sources: {shop: {path: ./data}}")
    (office.folder / "data" / "products.csv").write_text(LARGE_CSV)
    files = office.files
    for room in ROOM_LEFT:
        with disk.full(but=room):
            assert DISK_FULL in await office.refusal("source refresh shop", "admin")
            assert (await office.rows("SELECT count(*) FROM products"), office.files) == ([(2,)], files)

    await office.run("source refresh shop", "admin")
    assert await office.rows("SELECT count(*) FROM products") == [(50_000,)]


async def test_an_export_is_whole_or_absent(office, tmp_path):
    with small_disk(tmp_path / "out") as out:
        await office.apply(f"{{sources: {{shop: {{path: ./data}}}}, exports: {{reports: {{path: {out.folder}}}}}}}")
        waiting = await office.run(f"COPY ({LARGE}) TO 'a.csv'")
        with out.full(but=100_000):
            assert "No space left on device" in await office.refusal(f"approve {waiting.approval_id}")
        assert list(out.folder.iterdir()) == []

        await office.land(f"COPY ({LARGE}) TO 'a.csv'")
        assert len((out.folder / "a.csv").read_text().splitlines()) == 50_001


async def test_a_query_that_cannot_spill_fails_alone(company, tmp_path, monkeypatch):
    spilling = "SELECT count(DISTINCT repeat('x', 400) || range) FROM range(1000000)"
    with small_disk(tmp_path / "scratch") as scratch:
        monkeypatch.setattr(tempfile, "tempdir", str(scratch.folder))
        office = Office(company)
        with (
            contextlib.closing(Workers(1, 768)) as workers,
            open_sayso(Settings(sayso_home=company / "home"), workers, lambda: office.now) as office.sayso,
        ):
            with scratch.full():
                assert await office.refusal(spilling) == DISK_FULL
                assert await office.rows("SELECT count(*) FROM orders") == [(8,)]
            assert [path for path in scratch.folder.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("platform", ["slack"])
async def test_an_upload_that_does_not_fit_leaves_nothing_behind(world, disk, tmp_path):
    await world.stop()
    state = shutil.move(world.folder / "home" / "state.db", tmp_path)
    await world.start(model=False, SAYSO_DATABASE_URL=f"sqlite:///{state}")
    builder, files = world.linked("builder"), set(world.settings.tables_dir.iterdir())
    attach = {"codes.csv": LARGE_CSV.encode()}
    for room in (0, len(LARGE_CSV) + 100_000, 2 * len(LARGE_CSV) + 100_000):
        with disk.full(but=room):
            assert (await world.ask(builder, "", attach=attach)).text == DISK_FULL
        assert set(world.settings.tables_dir.iterdir()) == files

    assert "50,000" in (await world.ask(builder, "", attach=attach)).text


async def test_with_no_room_for_the_state_nothing_is_acknowledged_and_nothing_is_lost(world, disk, caplog):
    viewer, manager, program = world.linked("viewer"), world.linked("manager"), Program.of(world, "viewer")
    answering = asyncio.Event()

    async def once_the_disk_is_full(_request):
        await answering.wait()
        return "All is well."

    world.model.will(once_the_disk_is_full)
    await world.chat.say(manager, "how are we doing?")
    await until(lambda: world.model.requests)
    await world.sayso.db.clear_log()
    jobs = len(world.rows(schema.jobs))

    with disk.full():
        answering.set()
        saying = asyncio.create_task(world.chat.say(viewer, "revenue last month"))
        (told,) = await until(lambda: world.chat.direct(viewer))
        refused = await program.post("/missions", text="revenue last month")
        await until(lambda: "A turn failed" in caplog.messages)

        assert "disk that Sayso writes to is full" in told.text
        assert (refused.status, refused.json["error"]["message"]) == (503, DISK_FULL)
        saying.cancel()
        assert isinstance((await asyncio.gather(saying, return_exceptions=True))[0], BaseException)
        assert len(world.rows(schema.jobs)) == jobs

    assert "400,000" in (await world.ask(viewer, "revenue last month")).text
    assert [seen.text for seen in world.chat.direct(manager)] == [DISK_FULL]
    with world.sayso.db.begin(writing=False) as tx:
        assert tx.exec_driver_sql("PRAGMA integrity_check").all() == [("ok",)]


async def test_a_command_says_why(company, disk, tmp_path):
    terminal = Terminal(tmp_path / "terminal", SAYSO_HOME=str(company / "home"))
    (company / "data" / "products.csv").write_text(LARGE_CSV)
    query = ("sql", "--as", "viewer@example.com", "SELECT count(*) AS n FROM orders")
    for room, command in ((0, query), (32_768, query), (400_000, ("apply", company / "sayso.yaml"))):
        with disk.full(but=room):
            done = await terminal.run(*command)
        assert (done.code, DISK_FULL in done.err, "Traceback" in done.err) == (1, True, False), done.err

    assert (await terminal.run("apply", company / "sayso.yaml")).code == 0
