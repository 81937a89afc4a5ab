"""Homes and backups that earlier versions wrote must go on working."""

import hmac
import json
from datetime import timedelta

import pytest

from core.agent.allowed import allowed_model, own_key
from core.backup.restoring import restore
from core.linking.accounts import account_named
from core.settings import Settings
from core.store import schema
from tests.company import NOW, write_company
from tests.program import Program
from tests.stored_homes.write import MODEL_KEY, OWN_KEY, SECRET_KEY, STORED, UNSENT, copy_of_home
from tests.typist import Typist

REVISIONS = sorted(path.parent.name for path in STORED.glob("*/home.zip"))
MASK_KEY = hmac.digest(SECRET_KEY.encode(), b"masks", "sha256")
HASHED = hmac.digest(MASK_KEY, b"mueller@example.com", "sha256").hex()[:16]


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def rate_limits():
    return False


@pytest.fixture
def company(tmp_path):
    return write_company(tmp_path / "company").parent


def test_there_is_one_for_the_present_revision():
    assert schema.REVISION in REVISIONS, "Run `python -m tests.stored_homes.write`."


@pytest.mark.services
@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize("way", ["home", "backup", "backup to PostgreSQL"])
async def test_everything_in_it_works(world, request, revision, way):
    facts = json.loads((STORED / revision / "facts.json").read_text())
    home = world.folder / "stored"
    variables = {"SAYSO_HOME": str(home)}
    if way == "backup to PostgreSQL":
        variables["SAYSO_DATABASE_URL"] = request.getfixturevalue("postgres_url")
    if way == "home":
        copy_of_home(revision, home)
    else:
        restore(Settings.read(variables), STORED / revision / "backup.zip", "operator", NOW)
    owner, manager, viewer = map(world.chat.add_person, ("builder", "manager", "viewer"))
    await world.start(model=False, **variables)
    await world.settled()
    assert [UNSENT in seen.text for seen in world.chat.direct(viewer)] == [True] * (way == "home")

    assert "120,000" in (await world.ask(manager, "revenue last month")).text
    assert (await Program(world, facts["token"]).get("/missions")).json["items"]
    with world.sayso.db.begin() as tx:
        model, seal = allowed_model(tx, "small"), world.sayso.chooser.seal
        assert model.key(seal) == MODEL_KEY
        assert own_key(tx, seal, account_named(tx, "builder@example.com").id, model.endpoint) == OWN_KEY
    mission = await Program.of(world, "builder").get(f"/missions/{facts['mission']}")
    assert "200,000" in mission.body.decode()

    builder = Typist(world.sayso, "builder")
    for text, said in [
        ("sql SELECT email FROM customers JOIN my.buyers USING (email)", HASHED),
        (f"undo {facts['given']}", "as it was"),
        ("sql SELECT count(*) * 111 AS n FROM my.buyers", "444"),
        (f"approve {facts['waiting']}", "5 rows"),
        ("sql SELECT sum(gross) AS gross FROM my.tents", "250,000"),
        ("run regions", "200,000"),
        ("brief review", "200,000"),
        ("what do you know about me?", "I run the shop"),
        ("templates", "Board pack"),
    ]:
        assert said in await builder.says(text), text

    built = len(world.rows(schema.pipeline_logs))
    async with world.watching(owner) as new:
        world.now += timedelta(days=1)
        await world.sayso.timetable.tick()
    assert "400,000" in new[0].text
    assert len(world.rows(schema.pipeline_logs)) == built + 1
    assert "410,000" in await builder.says("sql FROM my.totals")
