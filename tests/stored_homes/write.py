"""Writes a small home with one of nearly everything, and a backup of it: `python -m tests.stored_homes.write`.

They go to a folder named after the schema's revision. Those of earlier revisions stay, for later versions to open.
"""

import asyncio
import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import func, update

from bots.server import open_sayso
from core.agent.allowed import allow, keep_own_key
from core.agent.providers import Endpoint
from core.backup.saving import back_up
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.linking.tokens import issue_token
from core.missions.said import drop_old_files
from core.rendering.reply import Reply
from core.settings import Settings
from core.store import schema
from core.store.columns import Words
from core.workers import Workers
from tests.company import NOW, WORKSPACE, write_company
from tests.fakes.slack import TEAM
from tests.typist import Typist
from tests.world import apply_text

STORED = Path(__file__).parent
SECRET_KEY = "a-secret-key-for-tests-only"
MODEL_KEY, OWN_KEY, UNSENT = "the-company-model-key", "the-builder-model-key", "This was still to be sent."

_ELSEWHERE = "/srv/company"
_LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
_TEMPLATE = "title: Board pack\nsummary: For the board.\nperiod: last 12 months\nparts:\n  - {analysis: show_trend}\n"


async def furnish(sayso, folder):
    """Returns what a test cannot work out for itself."""
    await apply_text(sayso, folder, WORKSPACE.replace("email: redact", "email: hash"))
    (sayso.settings.home / "templates").mkdir()
    (sayso.settings.home / "templates" / "board.yaml").write_text(_TEMPLATE)
    people = {name: Identity("slack", TEAM, f"U{name.upper()}") for name in ("builder", "manager", "viewer")}
    with sayso.db.begin() as tx:
        accounts = {name: account_named(tx, f"{name}@example.com") for name in people}
        for name, person in people.items():
            link(tx, person, accounts[name], NOW)
        token = issue_token(tx, accounts["manager"], "a report", "read", NOW, by="operator")[1]
        endpoint = Endpoint.named("openai-compatible", "small", "https://models.example.com/v1")
        allow(tx, sayso.chooser.seal, "small", endpoint, MODEL_KEY, default=False)
        keep_own_key(tx, sayso.chooser.seal, accounts["builder"].id, endpoint, OWN_KEY)

    builder = Typist(sayso, "builder")
    await builder.says("revenue by region last month")
    facts = {"token": token, "mission": builder.answer.turn.mission_id, "turn": builder.answer.turn.id}
    for text in ("save as regions", "brief called review", "remember that I run the shop"):
        await builder.says(text)
    await builder.says("sql CREATE TABLE buyers AS SELECT id, email FROM customers")
    facts["given"] = await builder.gets("sql DELETE FROM my.buyers WHERE id > 1")
    await builder.says("sql CREATE TABLE tents AS FROM orders LIMIT 1")
    facts["waiting"] = await builder.asks_for("sql CREATE OR REPLACE TABLE tents AS FROM orders WHERE product = 'Tent'")
    await builder.gets(
        "pipeline sales every day at 6:30: CREATE TABLE totals AS SELECT sum(gross) AS gross FROM orders"
    )
    await builder.says("every day at 8 send revenue last month to me")
    if builder.answer.turn.status == "waiting":
        await builder.says(f"approve {builder.answer.reply.card.id}")

    with sayso.db.begin() as tx:
        drop_old_files(tx, NOW + timedelta(days=2))  # pictures would be most of its size
        viewer = people["viewer"]
        post(tx, Outgoing(reply=Reply(text=UNSENT), place=Place.direct(viewer), asker=viewer))
        tx.execute(update(schema.jobs).values(due_at=_LONG_AGO))  # jobs go by the real clock
    return facts


def _move_elsewhere(sayso, folder):
    with sayso.db.begin() as tx:
        for table in schema.metadata.tables.values():
            for column in (column for column in table.c if isinstance(column.type, Words)):
                moved = func.replace(column, str(folder), _ELSEWHERE)
                tx.execute(update(table).where(column.contains(str(folder))).values({column: moved}))


def write(target):
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Workers(1, 2048, [])) as workers:
        folder, made = write_company(Path(scratch).resolve() / "company").parent, Path(scratch, "made")
        made.mkdir()
        settings = Settings(sayso_home=folder / "home")
        settings.create_home()
        settings.key_file.write_text(SECRET_KEY)
        with open_sayso(settings, workers, lambda: NOW) as sayso:
            (made / "facts.json").write_text(json.dumps(asyncio.run(furnish(sayso, folder)), indent=2) + "\n")
            _move_elsewhere(sayso, folder)
            back_up(sayso.db, settings, sayso.approvals.staged_files, made / "backup.zip", "operator", NOW)
        with contextlib.closing(sqlite3.connect(settings.home / "state.db")) as state:
            state.execute("VACUUM")
        shutil.make_archive(str(made / "home"), "zip", settings.home)
        for path in made.glob("*.zip"):
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
            for local in (Path(scratch).name, STORED.parents[1]):
                assert str(local).encode() not in content, f"{path.name} holds {local}"
        shutil.copytree(made, target, dirs_exist_ok=True)


def copy_of_home(revision, home):
    shutil.unpack_archive(STORED / revision / "home.zip", home)
    return home


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"
    write(STORED / schema.REVISION)
