"""A real `sayso serve` is made to fail in each way, with a marker in all that it is given."""

import asyncio
import contextlib
import json
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from sqlalchemy import func, select
from yarl import URL

from core.clock import system_clock
from core.linking.accounts import account_named
from core.linking.links import Identity, link
from core.linking.tokens import issue_token
from core.store import jobs, schema
from core.store.database import Database
from tests.company import write_company
from tests.fakes.chat import until
from tests.fakes.model import FakeModel
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, FakeSlack
from tests.terminal import Terminal

pytestmark = pytest.mark.services

MARK = "zebra4711"

# Python runs this as it starts, so it plants a talkative bug in each worker.
BUG_IN_DRAWING = """
import logging, sys, warnings

if "core.worker_process" in sys.orig_argv[-1]:
    import core.rendering.exhibit

    def exhibit(rows, *_args, **_named):
        warnings.warn(repr(rows))
        logging.getLogger("matplotlib").warning("Cannot draw %s", rows)
        raise ValueError(rows)

    core.rendering.exhibit.exhibit = exhibit
"""


class QuotingModel(FakeModel):
    """Fails as real providers do: with the request and the key in its answer."""

    async def _complete(self, request):
        quoted, status = f"{request.headers['Authorization']} {await request.text()}", self.script.pop(0)
        body = {"choices": [{"message": quoted}]} if status == 200 else {"error": {"message": quoted, "code": MARK}}
        return web.json_response(body, status=status)


class TicketRefusingSlack(FakeSlack):
    refused = None

    async def _socket(self, request):
        if self.refused == []:
            self.refused.append(request.path)
            raise web.HTTPForbidden
        return await super()._socket(request)


async def send_raw(address, data):
    reader, writer = await asyncio.open_connection(URL(address).host, URL(address).port)
    writer.write(data.encode())
    assert b" 400 " in await reader.readline()
    writer.close()


async def test_the_log_names_each_cause_and_holds_no_marker(tmp_path, postgres_url):
    workspace = write_company(tmp_path / "company")
    orders = workspace.parent / "data" / "orders.csv"
    orders.write_text(orders.read_text().replace("Tent", f"Tent {MARK}"))
    (tmp_path / "sitecustomize.py").write_text(BUG_IN_DRAWING)
    log = tmp_path / "log"

    async with QuotingModel().running() as model, TicketRefusingSlack().running() as slack:
        variables = slack.environment | model.environment | {"AI_API_KEY": f"sk-{MARK}", "SAYSO_LOG_LEVEL": "debug"}
        variables |= {"SAYSO_DATABASE_URL": postgres_url, "SAYSO_PORT": "0", "SAYSO_METRICS_TOKEN": MARK * 2}
        terminal = Terminal(tmp_path, PYTHONPATH=f"{tmp_path}:{Path(__file__).parents[3]}", **variables)
        assert (await terminal.run("apply", workspace)).code == 0
        with contextlib.closing(Database(postgres_url)) as db, log.open("wb") as stderr:
            person = slack.add_person("admin")
            with db.begin() as tx:
                account = account_named(tx, "admin@example.com")
                link(tx, Identity(*slack.identity(person)), account, system_clock())
                token = issue_token(tx, account, "a test", "write", system_clock(), by="test")[1]
                tx.exec_driver_sql("ALTER TABLE results ADD CHECK (rows NOT LIKE '%%unwanted%%')")
            server = await terminal.start("serve", stderr=stderr)
            try:
                address = (await server.stdout.readline()).decode().split()[-1].rstrip(".")
                await slack.connected()
                asked = await fail_in_every_way(slack, person, model, db, address, token, log)
            finally:
                server.terminate()
                rest, _ = await server.communicate()

    text = log.read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    for secret in (MARK, token, BOT_TOKEN, APP_TOKEN, *slack.refused, "admin@example.com", "revenue by"):
        assert secret not in text + rest.decode()

    causes = {cause["type"].split(".")[-1]: line for line in lines for cause in line.get("causes", ())}
    assert {"ValueError", "CheckViolation", "ValidationError", "BadHttpMessage", "WSServerHandshakeError"} <= {*causes}
    assert {"turn", "job", "account"} <= {*causes["ValueError"]}
    assert any(cause.get("sqlstate") == "23514" for cause in causes["CheckViolation"]["causes"])
    assert all(words in text for words in ("400, BadRequestError", "401, AuthenticationError", "channel_not_found"))
    ended = [line for line in lines if line["message"] == "A turn ended"]
    assert len({line["turn"] for line in ended}) == len(ended) == asked
    assert {(line["way"], line["account"]) for line in ended} == {("slack", account.id)}


async def fail_in_every_way(slack, person, model, db, address, token, log):
    """Returns how many turns that took."""

    def idle():
        with db.begin(writing=False) as tx:
            return not tx.scalar(select(func.count()).where(schema.jobs.c.finished_at.is_(None)))

    model.will(400, 401, *[200] * 9)
    questions = [
        "revenue by product in December 2026",
        "sql select product::int from orders",
        f"sql select '{MARK}' as unwanted, 'unwanted' as value",
        *[f"why is {MARK} selling so badly?"] * 3,
        f"my key is sk-{MARK * 5}",
    ]
    for question in questions:
        await slack.say(person, question)
        await until(idle)
    slack.faults["chat.postMessage"] += [500, "channel_not_found"]
    await slack.say(person, f"sql select '{MARK}'")
    await until(idle)

    await send_raw(address, f"GET / HTTP/1.1\r\nHost: x\r\nAuthorization Bearer {token}\r\n\r\n")
    await send_raw(address, f"GET /{MARK} {MARK}\r\n\r\n")
    async with aiohttp.ClientSession(address, headers={"Accept": "application/json, text/event-stream"}) as session:
        for path in ("/mcp", "/api/v1/missions", f"/a2a/{MARK}", "/token", "/metrics"):
            for bearer in (token, MARK):
                for body in ({"jsonrpc": "2.0", "id": 1, "method": MARK, "params": {MARK: MARK}}, [MARK]):
                    await (await session.post(path, json=body, headers={"Authorization": f"Bearer {bearer}"})).read()

    await db.write(jobs.enqueue, "send", "broken", json.dumps({"reply": MARK}))
    await slack.sockets[-1].send_str(f'{{"type": "{MARK}')
    await slack.sockets[-1].send_json({"type": "events_api", "envelope_id": MARK, "payload": {"event": MARK}})
    slack.refused = []
    await slack.sockets[-1].send_json({"type": "disconnect", "reason": MARK})
    await until(lambda: all(name in log.read_text() for name in ("WSServerHandshakeError", "ValidationError")))
    return len(questions) + 1
