"""E-mail against a real SMTP server, and webhooks against a receiver that checks their signature."""

import asyncio
import base64
import email.policy
import hmac
import json
from datetime import timedelta

import pytest
from aiohttp import web
from aiosmtpd.smtp import SMTP

from bots.web import listening
from core.store import schema
from tests.fakes.chat import until

SECRET = b"a secret that only both ends know"
WHAT = "revenue by customer last month"


class Mailbox:
    def __init__(self):
        self.mails = []
        self.answer = "250 OK"

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        if self.answer.startswith("2"):
            self.mails.append(
                (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
            )
        return self.answer


@pytest.fixture
async def mailbox(world):
    mailbox = Mailbox()
    async with await asyncio.get_running_loop().create_server(
        lambda: SMTP(mailbox, hostname="mail"), "127.0.0.1", 0
    ) as server:
        mailbox.url = f"smtp://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        await world.start(model=False, SAYSO_SMTP_URL=mailbox.url, SAYSO_MAIL_FROM="Sayso <sayso@example.com>")
        await world.apply("mail_domains: [example.com]")
        yield mailbox


@pytest.fixture
async def hook(world, monkeypatch):
    hook = Mailbox()
    hook.statuses = []

    async def receive(request):
        body, headers = await request.read(), request.headers
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        if headers["webhook-signature"] != "v1," + base64.b64encode(hmac.digest(SECRET, signed, "sha256")).decode():
            return web.Response(status=401)
        hook.mails.append((headers["webhook-id"], json.loads(body)))
        return web.Response(status=hook.statuses.pop(0) if hook.statuses else 204, headers={"Location": "/hook"})

    site = web.Application()
    site.router.add_post("/hook", receive)
    monkeypatch.setenv("CRM_SECRET", "whsec_" + base64.b64encode(SECRET).decode())
    async with listening(site, "127.0.0.1", 0) as address:
        await world.start(model=False)
        await world.apply(f"webhooks: {{crm: {{url: '{address}/hook', secret: CRM_SECRET, audience: staff}}}}")
        yield hook


async def schedule(world, where):
    builder = world.linked("builder")
    await world.press(builder, await world.ask(builder, f"every day at 7 send {WHAT} {where}"), "Approve")
    return builder


async def next_day(world):
    world.now += timedelta(days=1)
    await world.sayso.timetable.tick()
    await world.settled()
    return [run.state for run in sorted(world.rows(schema.runs), key=lambda run: run.slot)][-1]


async def test_a_mail_has_its_charts_inline_and_its_text_escaped(world, mailbox):
    await schedule(world, "to viewer@example.com by e-mail")
    assert await next_day(world) == "delivered"

    ((recipients, mail),) = mailbox.mails
    page = mail.get_body(["html"]).get_content()
    pictures = [part for part in mail.walk() if part.get_content_type() == "image/png"]
    assert (recipients, mail["Subject"]) == (["viewer@example.com"], WHAT.capitalize())
    assert "400,000" in mail.get_body(["plain"]).get_content()
    assert pictures
    assert all(f"cid:{picture['Content-ID'].strip('<>')}" in page for picture in pictures)
    assert "<!here>" not in page


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("viewer@example.org", "not allowed"),
        ("nobody@example.com", "no active account"),
        ("manager@example.com", "cleared"),
    ],
)
async def test_mail_goes_only_to_cleared_accounts_in_listed_domains(world, mailbox, address, said):
    assert said in (await world.ask(world.linked("builder"), f"every day at 7 email {WHAT} to {address}")).text


async def test_a_refused_mail_or_a_reader_who_lost_access_is_no_success(world, mailbox):
    builder = await schedule(world, "to viewer@example.com by e-mail")
    mailbox.answer = "550 No such mailbox"
    assert await next_day(world) == "undelivered"
    assert "550" in world.chat.direct(builder)[-1].text

    mailbox.answer = "250 OK"
    await world.apply("people: {viewer@example.com: {groups: []}}")
    assert await next_day(world) == "undelivered"
    assert not mailbox.mails


async def test_a_webhook_is_signed_and_retried_under_one_id(world, hook):
    await schedule(world, "to webhook crm")
    hook.statuses = [503]
    assert await next_day(world) == "delivered"

    (first_id, _), (second_id, body) = hook.mails
    assert first_id == second_id
    assert ["=1+1", "200000.00"] in body["results"][-1]["rows"]


async def test_a_redirect_is_not_followed(world, hook):
    await schedule(world, "to webhook crm")
    hook.statuses = [307]

    assert (await next_day(world), len(hook.mails)) == ("undelivered", 1)


async def test_the_owner_hears_of_a_delivery_that_is_still_failing_after_an_hour(world, hook):
    builder = await schedule(world, "to webhook crm")
    hook.statuses = [503] * 99
    world.now += timedelta(days=1)
    await world.sayso.timetable.tick()
    await until(lambda: hook.mails)
    world.now += timedelta(minutes=61)
    await world.sayso.upkeep.once()

    await until(lambda: "still trying" in world.chat.direct(builder)[-1].text)


@pytest.mark.parametrize(("words", "sent"), [("Refunds were calm.", 1), ("Nothing in salaries explains it.", 0)])
async def test_an_investigation_is_mailed_unless_it_names_what_its_reader_cannot_see(world, mailbox, words, sent):
    await world.start(SAYSO_SMTP_URL=mailbox.url, SAYSO_MAIL_FROM="sayso@example.com")
    admin = world.linked("admin")
    card = await world.ask(admin, "every day at 7 investigate refunds to viewer@example.com by e-mail")
    await world.press(admin, card, "Approve")
    world.model.will(words)
    await next_day(world)

    assert len(mailbox.mails) == sent
