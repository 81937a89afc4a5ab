"""Two hundred conversations at once: how soon is each event acknowledged?"""

import asyncio
import statistics
import time

from benchmarks.script import Script
from benchmarks.stage import Stage, report, time_chart
from tests.fakes.chat import until
from tests.fakes.model import FakeModel
from tests.fakes.slack import FakeSlack
from tests.fakes.teams import FakeTeams


async def measure(stage: Stage) -> None:
    for platform in (FakeSlack, FakeTeams):
        await _measure_on(stage, platform)


async def _measure_on(stage: Stage, platform: type) -> None:
    async with FakeModel().running() as model, stage.serving(model, platform) as chat:
        slack, people, model.otherwise = chat.platform, chat.people, Script()
        await time_chart(slack, people[0], "chart monthly revenue, leaving out customer 0")

        async def acknowledged(number: int, wave: int) -> float:
            started = time.perf_counter()
            await slack.say(people[number], f"chart monthly revenue, leaving out customer {wave * 1000 + number}")
            return time.perf_counter() - started

        for wave, what in enumerate(("on an idle server", "while it answers those"), 1):
            seconds = await asyncio.gather(*(acknowledged(number, wave) for number in range(len(people))))
            report(f"{slack.name}: acknowledging {len(people)} events at once, {what}", seconds)
            print(f"  99th percentile: {statistics.quantiles(seconds, n=100)[98] * 1000:.0f} ms")
            await asyncio.sleep(1)
        for person in people:
            await until(lambda person=person: sum(bool(seen.image) for seen in slack.direct(person)) >= 2, 300)
        print(f"All {2 * len(people)} were answered with a chart.\n")
