"""Makes schedules in chat, and moves the clock to their slots."""

from datetime import datetime

from core.store import schema

REVIEW = "every Monday at 9 post a weekly business review here: revenue, orders and refund rate against the week before"


async def at(world, berlin_time):
    world.now = datetime.fromisoformat(berlin_time)
    await world.sayso.timetable.tick()
    await world.settled()


async def approved(world, person, text, channel=None):
    card = (await world.ask_in(channel, person, text))[0] if channel else await world.ask(person, text)
    if "Approve" in card.buttons:
        await world.press(person, card, "Approve")
    return card, world.rows(schema.schedules)[-1].id


def briefs_in(world, channel):
    return [seen for seen in world.chat.posted(channel) if not seen.thread]
