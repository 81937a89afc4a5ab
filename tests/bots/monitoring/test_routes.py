import asyncio
from datetime import timedelta

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import create_engine, update

from bots.monitoring import health
from core.clock import system_clock
from core.store import jobs, schema
from tests.company import WORKSPACE
from tests.program import Program

TOKEN = "a token for the scraper"


@pytest.fixture
def platform():
    return "slack"


async def get(world, path, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with aiohttp.request("GET", world.address + path, headers=headers) as response:
        return response.status, await response.text()


async def scrape(world):
    """Each sample by its name and the values of its labels, in the order of their names."""
    families = text_string_to_metric_families((await get(world, "/metrics", TOKEN))[1])
    samples = (sample for family in families for sample in family.samples)
    return {(s.name.removeprefix("sayso_"), *dict(sorted(s.labels.items())).values()): s.value for s in samples}


async def until_status(world, path, status):
    async with asyncio.timeout(90):
        while (got := await get(world, path))[0] != status:
            await asyncio.sleep(0.02)
    return got[1]


async def test_only_the_token_opens_the_metrics(world):
    assert (await get(world, "/metrics", TOKEN))[0] == 404
    await world.start(SAYSO_METRICS_TOKEN=TOKEN)
    program = Program.of(world, "admin")
    assert [(await get(world, "/metrics", token))[0] for token in (None, "wröng", program.token)] == [401] * 3
    assert (await get(world, "/metrics", TOKEN))[0] == 200


@pytest.mark.services
async def test_the_metrics_count_what_was_done(world):
    await world.start(SAYSO_METRICS_TOKEN=TOKEN)
    program, admin = Program.of(world, "admin"), world.linked("admin")
    await get(world, "/metrics")
    world.model.will("Nothing to add.", 400)
    for text in ("whoami", "revenue by product in December 2026", "any thoughts?"):
        await world.ask(admin, text)
    await program.ask("any thoughts?")
    await program.get("/missions/salaries")
    await get(world, "/salaries")
    world.chat.faults["chat.postMessage"] += [500, "channel_not_found"]
    await world.ask(admin, "whoami")
    await until_status(world, "/readyz", 200)
    found = await scrape(world)

    expected = {
        ("turns_total", "command", "answered", "slack"): 2,
        ("turns_total", "plain", "answered", "slack"): 1,
        ("turns_total", "agent", "answered", "slack"): 1,
        ("turns_total", "agent", "failed", "api"): 1,
        ("turn_seconds_count", "plain", "slack"): 1,
        ("model_calls_total", "openai/scripted", "answered"): 1,
        ("model_calls_total", "openai/scripted", "refused"): 1,
        ("model_tokens_total", "input", "openai/scripted"): 1000,
        ("worker_seconds_count", "draw"): 1,
        ("deliveries_total", "refused", "slack"): 1,
        ("job_attempts_total", "send", "put_off"): 1,
        ("http_responses_total", "/metrics", "401"): 1,
        ("http_responses_total", "none", "404"): 1,
        ("jobs_open", "message"): 0,
        ("up", "slack"): 1,
        ("ready",): 1,
        ("errors_total",): 0,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert found["worker_seconds_count", "query"] >= 1
    assert not [word for word in ("admin", "orders", "salaries", "shop", "revenue", "Tent") if word in str(found)]


async def test_the_gauges_show_what_waits_and_what_is_stale(world):
    await world.apply(WORKSPACE)  # so that the source is this test's own folder
    await world.sayso.upkeep.once()  # and the restart cuts no refresh short
    await world.start(model=False, SAYSO_METRICS_TOKEN=TOKEN)
    admin = world.linked("admin")
    await world.ask(admin, "every day at 7 send me revenue last month")
    (world.folder / "data" / "products.csv").unlink()
    world.now += timedelta(days=1)
    await world.sayso.upkeep.once()
    await world.sayso.timetable.tick()
    await world.settled()
    assert (await scrape(world))["schedule_runs_total", "delivered"] == 1

    with world.sayso.db.begin() as tx:
        for key, hours in (("late", -1), ("retried", 1)):
            jobs.enqueue(tx, "unattended", key, "")
            due = system_clock() + timedelta(hours=hours)
            tx.execute(update(schema.jobs).where(schema.jobs.c.key == key).values(due_at=due))
    world.now += timedelta(hours=1)
    found = await scrape(world)

    assert (found["jobs_open", "unattended"], found["jobs_due", "unattended"]) == (2, 1)
    assert found["jobs_oldest_due_seconds", "unattended"] >= 3600
    assert (found["sources_failing",], found["source_failing_seconds",]) == (1, 3600)
    assert found["source_age_seconds",] == 25 * 3600


@pytest.mark.services
async def test_the_probes_and_the_metrics_answer_while_postgresql_hangs(postgres_url, world, monkeypatch):
    monkeypatch.setattr(health, "CHECK_SECONDS", 0.1)
    await world.start(SAYSO_METRICS_TOKEN=TOKEN, SAYSO_DATABASE_URL=postgres_url)
    await world.apply(WORKSPACE)
    await until_status(world, "/readyz", 200)

    other = create_engine(postgres_url)
    with other.begin() as tx:
        await asyncio.to_thread(tx.exec_driver_sql, "LOCK TABLE jobs")
        assert '"database": false' in await until_status(world, "/readyz", 503)
        assert [(await get(world, path))[0] for path in ("/livez", "/healthz")] == [200, 200]
        found = await scrape(world)
        assert (found["up", "database"], ("jobs_open", "message") in found) == (0, False)
    other.dispose()

    await until_status(world, "/readyz", 200)
    assert (await scrape(world))["jobs_open", "message"] == 0
