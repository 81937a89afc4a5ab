"""A review over a large table, and a live question while two hundred schedules fall due."""

import asyncio
import time
from datetime import UTC, datetime

from sqlalchemy import func, select, update

from benchmarks.stage import Stage, report, time_chart
from core.store import schema
from tests.fakes.chat import until

REVIEW = "weekly business review"


async def measure(stage: Stage) -> None:
    async with stage.serving() as chat:
        slack, people, seconds = chat.platform, chat.people, []
        for person in people[:6]:
            started = time.time()
            await slack.say(person, REVIEW)
            await until(lambda person=person: sum(bool(seen.image) for seen in slack.direct(person)) >= 4)
            seconds.append(slack.written_at(slack.direct(person)[-1]) - started)
            await asyncio.sleep(0.3)
        report("A weekly review (four KPIs, three charts), to its last picture, no model", seconds[1:])

        for person in people:
            await slack.say(person, "every Monday at 9 send me revenue by month last year")
            await until(lambda person=person: any("runs next" in seen.text for seen in slack.direct(person)))

        async def live(number: int) -> float:
            await asyncio.sleep(0.2)
            return await time_chart(slack, chat.bystander, f"revenue by region in the last {number + 20} days")

        alone = report("A live chart question", [await live(number) for number in range(9)])
        with stage.database() as db:
            await db.write(lambda tx: tx.execute(update(schema.schedules).values(next_slot=datetime.now(UTC))))

            async def runs(*states: str) -> int:
                return await db.read(lambda tx: tx.scalar(select(func.count()).where(schema.runs.c.state.in_(states))))

            for _ in range(700):  # they are taken up at the next whole minute
                if await runs("queued"):
                    break
                await asyncio.sleep(0.1)
            started, during = time.perf_counter(), []
            while await runs("delivered") < len(people) and time.perf_counter() - started < 600:
                during.append(await live(len(during) + 9))
        report(f"The same while {len(people)} schedules are due at once", during)
        print(f"  Held up by {(max(during) - alone) * 1000:.0f} ms at worst.", end=" ")
        print(f"The schedules took {time.perf_counter() - started:.0f} s.\n")
