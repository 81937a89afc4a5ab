"""Each request ends in one answer or one plain failure."""

import asyncio

from core.delivery.courier import Courier
from core.store import schema
from tests.fakes.chat import until

CHART = "revenue by region last month"


async def test_a_very_long_answer_arrives_whole(world):
    viewer = world.linked("viewer")
    world.model.will("One & two <three>. " * 180 + "End.", "A long line.\n" * 3000 + "End.")

    assert "End." in (await world.ask(viewer, "tell me a lot")).text
    longer = await world.ask(viewer, "tell me more")
    assert "A long line.\n" * 3000 + "End." in longer.files["answer.txt"].decode()


async def test_a_table_with_empty_and_wide_cells_is_accepted(world):
    sql = "sql select '' a, null b, repeat('x', 5000) c, columns(*) from orders, range(30)"

    assert "240 rows" in (await world.ask(world.linked("viewer"), sql)).text


async def test_a_failed_image_never_loses_the_answer(world):
    world.chat.fail_images()
    reply = await world.ask(world.linked("viewer"), CHART)

    assert "400,000" in reply.text
    assert "could not attach the chart" in reply.text


async def test_a_rate_limit_is_waited_out(world):
    viewer = world.linked("viewer")
    world.chat.rate_limit_next_post()
    await world.chat.say(viewer, "revenue last month")
    await until(lambda: [job for job in world.rows(schema.jobs) if job.kind == "send" and job.attempts])
    await world.settled()

    (sent,) = [job for job in world.rows(schema.jobs) if job.kind == "send"]
    assert (sent.attempts, (sent.finished_at - sent.created_at).total_seconds() >= 1) == (2, True)
    assert len(world.chat.direct(viewer)) == 1


async def test_a_reply_that_was_never_sent_is_sent_after_a_restart(world, monkeypatch):
    taken = asyncio.Event()

    async def hang(_self, _job):
        taken.set()
        await asyncio.Event().wait()

    with monkeypatch.context() as patched:
        patched.setattr(Courier, "deliver", hang)
        await world.start()
        viewer = world.linked("viewer")
        await world.chat.say(viewer, CHART)
        await taken.wait()
    await world.start()
    await world.settled()

    assert ["400,000" in seen.text for seen in world.chat.direct(viewer)] == [True]
    assert len(world.rows(schema.results)) == 1


async def test_a_reply_that_was_sent_but_not_recorded_is_not_doubled(world, monkeypatch):
    deliver = Courier.deliver

    async def die_after_sending(self, job):
        await deliver(self, job)
        await asyncio.Event().wait()

    with monkeypatch.context() as patched:
        patched.setattr(Courier, "deliver", die_after_sending)
        await world.start()
        viewer = world.linked("viewer")
        await world.chat.say(viewer, "revenue last month")
        await until(lambda: [seen for seen in world.chat.direct(viewer) if "400,000" in seen.text])
    await world.start()
    await world.settled()

    assert len(world.chat.direct(viewer)) == 1
