import contextlib
import json
import random
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import insert, inspect, select

from core.actions.action import Call
from core.actions.approval import find_approvals
from core.actions.origin import Origin
from core.backup.archive import FORMAT, Manifest, Writer, reading
from core.backup.restoring import restore
from core.backup.saving import back_up
from core.backup.state import dump_state
from core.delivery.cards import note_copy
from core.delivery.inbox import Message, store_event
from core.delivery.outbox import Outgoing
from core.delivery.place import Place
from core.errors import Refusal
from core.linking.accounts import account_named
from core.linking.links import Identity
from core.settings import Settings
from core.store import audit, schema
from core.store.database import Database
from core.store.migrations import upgrade
from core.store.secret_key import check_of
from tests.company import NOW
from tests.stored_homes.write import STORED
from tests.typist import Typist

BACKUP = STORED / schema.REVISION / "backup.zip"
MANIFEST = "sayso-backup.json"


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def empty(request, new):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    return Settings(sayso_home=new.home, sayso_database_url=url)


def rewritten(folder, members=None, extra=None, **changes):
    with zipfile.ZipFile(BACKUP) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(contents[MANIFEST]) | changes
    if extra:
        manifest["files"].append(extra)
        contents[f"home/{extra}"] = b"x"
    with zipfile.ZipFile(folder / "changed.zip", "w") as archive:
        for name, content in (contents | {MANIFEST: json.dumps(manifest)} | (members or {})).items():
            if content is not None:
                archive.writestr(name, content)
    return folder / "changed.zip"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        *(({"extra": name}, "outside the home") for name in ("../out", "/out", "tables/../../out", "a//b")),
        *(({"extra": name}, "no backup holds") for name in ("state.db-wal", ".restoring/a")),
        ({"members": {"home/unlisted": b""}}, "what its manifest lists"),
        ({"members": {"home/secret.key": None}}, "what its manifest lists"),
        ({"members": {MANIFEST: None}}, "not a Sayso backup"),
        ({"members": {MANIFEST: b"[]"}}, "manifest cannot be read"),
        ({"format": FORMAT + 1, "state": "otherwise"}, "newer Sayso"),
        ({"revision": "9999"}, "newer Sayso"),
        ({"revision": "0001"}, "not those of its revision"),
        ({"members": {"state/accounts.jsonl": b"[1]\n"}}, "row of accounts"),
        ({"members": {"state/accounts.jsonl": b""}}, "rows of accounts are missing"),
        ({"members": {"state/autonomy.jsonl": b'["nobody","create",true]\n'}}, "do not fit together"),
    ],
)
def test_a_bad_archive_is_refused(new, tmp_path, change, said):
    with pytest.raises(Refusal, match=said):
        restore(new, rewritten(tmp_path, **change), "operator", NOW)

    assert {path.name for path in tmp_path.rglob("*")} <= {"changed.zip", "new", "state.db", ".in-use.lock"}


def test_no_cut_or_changed_byte_is_read_as_something_else(tmp_path):
    def read(path):
        with reading(path) as archive, (tmp_path / "out").open("w+b") as out:
            for name in archive.manifest.files:
                archive.extract(name, out)
            out.seek(0)
            return archive.manifest, out.read(), [archive.rows(table).read() for table in archive.manifest.state]

    whole, expected, chance, refused = BACKUP.read_bytes(), read(BACKUP), random.Random(1), 0
    for at in chance.sample(range(len(whole)), 30) + chance.sample(range(len(whole) - 4000, len(whole)), 30):
        for damaged in (
            whole[:at],
            whole[:at] + whole[at + 1 :],
            whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :],
        ):
            (tmp_path / "damaged.zip").write_bytes(damaged)
            try:
                assert read(tmp_path / "damaged.zip") == expected
            except Refusal:
                refused += 1
    assert refused > 140


def test_after_a_late_failure_it_can_be_run_again_but_never_over_anything(empty, tmp_path):
    with pytest.raises(Refusal, match="damaged"):
        restore(empty, rewritten(tmp_path, {"state/turns.jsonl": b""}), "operator", NOW)
    with pytest.raises(Refusal, match="Unset it"):
        restore(Settings(sayso_home=empty.home, sayso_secret_key="another-key-altogether"), BACKUP, "operator", NOW)
    (empty.home / ".restoring" / "left by a kill").mkdir(parents=True)

    restore(empty, BACKUP, "operator", NOW)

    assert (empty.home / "templates" / "board.yaml").exists()
    assert not (empty.home / "left by a kill").exists()
    with pytest.raises(Refusal, match="set SAYSO_HOME to a new folder"):
        restore(empty, BACKUP, "operator", NOW)
    with pytest.raises(Refusal, match="database is not empty"):
        restore(Settings(sayso_home=tmp_path / "other", sayso_database_url=empty.database_url), BACKUP, "operator", NOW)


def at_the_first_revision(tx):
    upgrade(tx, "0001")
    account = {"id": "a_1", "email": "admin@example.com", "role": "admin", "groups": "[]", "attributes": "{}"}
    tx.execute(insert(schema.accounts).values(**account, active=True))
    tx.execute(insert(schema.missions).values(id="m_1", account_id="a_1", title="Tents", updated_at=NOW))
    tx.execute(insert(schema.memories).values(id="me_1", account_id="a_1", topic="note", value="Kept"))
    audit.record(tx, audit.Entry(NOW, "operator", "cli", "apply"))


def check_upgraded(url):
    with contextlib.closing(Database(url)) as db, db.begin() as tx:
        audit.record(tx, audit.Entry(NOW, "operator", "cli", "later"))
        actions = tx.scalars(select(schema.audit.c.action).order_by(schema.audit.c.id)).all()
        assert (actions[0], actions[-1]) == ("apply", "later")
        assert tx.execute(select(schema.missions.c["title", "updated_at"])).all() == [("Tents", NOW)]
        assert tx.scalars(select(schema.memories.c.value)).all() == ["Kept"]
        assert set(inspect(tx).get_table_names()) >= set(schema.metadata.tables)


def test_a_database_at_the_first_revision_is_upgraded_with_its_rows(empty):
    empty.create_home()
    with contextlib.closing(Database(empty.database_url, migrate=False)) as db, db.begin() as tx:
        at_the_first_revision(tx)

    check_upgraded(empty.database_url)


def test_a_backup_from_an_older_schema_is_migrated(empty, tmp_path):
    older = Database(f"sqlite:///{tmp_path / 'older.db'}", migrate=False)
    with contextlib.closing(older), older.begin() as tx, (tmp_path / "older.zip").open("wb") as file:
        at_the_first_revision(tx)
        archive = Writer(file)
        state = dump_state(tx, schema.metadata.tables, archive)
        archive.add_bytes("secret.key", b"key")
        about = {"made_at": NOW, "key_check": check_of(b"key"), "state": state, "files": archive.files}
        archive.add_manifest(Manifest(format=1, revision="0001", **about))
        archive.close()

    restore(empty, tmp_path / "older.zip", "operator", NOW)

    check_upgraded(empty.database_url)


@pytest.mark.services
async def test_nothing_is_posted_again(world, old, new, tmp_path):
    builder, viewer = map(world.chat.add_person, ("builder", "viewer"))
    with old.db.begin() as tx:
        schedule_id = tx.scalar(select(schema.schedules.c.id))
        call = Call(old.views.of(tx, account_named(tx, "builder@example.com").id), Origin("cli"))
        identity = Identity(*world.chat.identity(builder))
        store_event(tx, message := Message("in flight", identity, Place.direct(identity), "revenue last month"))
        note_copy(tx, _card_sent(old, tx, identity), "1.1")
    await Typist(old, "builder").says(f"run {schedule_id} now")
    turn = await old.desk.queue(call, "revenue last month")
    back_up(old.db, old.settings, old.approvals.staged_files, tmp_path / "backup.zip", "operator", NOW)
    restore(new, tmp_path / "backup.zip", "operator", NOW + timedelta(days=1))

    world.now += timedelta(days=3)
    await world.start(model=False, SAYSO_HOME=str(new.home))
    built = world.rows(schema.pipeline_logs)
    await world.sayso.inbox.receive(message)
    await world.sayso.timetable.tick()
    await world.sayso.upkeep.once()
    await world.settled()

    assert not world.chat.direct(builder) + world.chat.direct(viewer)
    assert not [job for job in world.rows(schema.jobs) if job.attempts]
    assert [run.state for run in world.rows(schema.runs)] == ["skipped", "skipped"]
    assert "waiting" not in [approval.state for approval in world.rows(schema.approvals)]
    assert world.rows(schema.pipeline_logs) == built
    assert "Ask again" in (await world.sayso.service.answer(call, turn.id)).model_dump_json()

    world.now += timedelta(days=1)
    await world.start(model=False, SAYSO_HOME=str(new.home))
    await world.sayso.timetable.tick()
    await world.settled()
    assert "400,000" in world.chat.direct(builder)[0].text


def _card_sent(sayso, tx, person):
    (waiting,) = find_approvals(tx, schema.approvals.c.state == "waiting")
    return Outgoing(reply=sayso.approvals.card(waiting), place=Place.direct(person), asker=person)
