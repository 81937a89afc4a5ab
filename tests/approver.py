"""A process that approves. Each input line is an approval, how many forks, the clicks of each, and where to be killed.

The forks run at once. Each sends itself SIGKILL at that step of its talk with the database: 0 for never, and -1 for
just after its first commit of a change.
"""

import asyncio
import itertools
import os
import signal
import sys
from types import SimpleNamespace

from sqlalchemy import Engine, event

from bots.cli.local import call_as
from bots.server import open_sayso
from core.actions.action import Request
from core.errors import Refusal
from core.settings import Settings


def die_at(point):
    steps, settled = itertools.count(1), []

    def step(_connection, _cursor=None, statement="", *_):
        settled.extend(["approvals"] * statement.startswith("INSERT INTO approvals"))
        if next(steps) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def begin(_connection):
        if point == -1 and settled:
            os.kill(os.getpid(), signal.SIGKILL)

    event.listen(Engine, "after_cursor_execute", step)
    event.listen(Engine, "commit", step)
    event.listen(Engine, "begin", begin)


async def click(approval, times, point):
    with open_sayso(Settings.read(), workers=SimpleNamespace(memory_mb=512)) as sayso:
        call, request = call_as(sayso, "builder@example.com"), Request("approve", {"approval": approval})
        die_at(point)
        outcomes = await asyncio.gather(
            *(sayso.runner.run(call, request) for _ in range(times)), return_exceptions=True
        )
    assert all("settled already" in str(outcome) for outcome in outcomes if isinstance(outcome, Refusal)), outcomes
    return sum(not isinstance(outcome, Exception) for outcome in outcomes)


def in_a_fork(*arguments):
    if not (child := os.fork()):
        os._exit(asyncio.run(click(*arguments)) + 100)
    return child


print("ready", flush=True)
for line in sys.stdin:
    approval, forks, times, point = line.split()
    children = [in_a_fork(approval, int(times), int(point)) for _ in range(int(forks))]
    print(*(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) - 100 for child in children), flush=True)
