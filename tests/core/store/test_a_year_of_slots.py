"""Two processes share one database through a simulated year, with downtime and both clock changes."""

import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import select

from core.features.briefs.outline import Outline
from core.linking.account import Account
from core.linking.accounts import save_account
from core.semantic.definitions import Definitions
from core.store import schema
from scheduler.schedule import Destination, Schedule, save_schedule
from scheduler.slots import Timing

BERLIN = ZoneInfo("Europe/Berlin")
DAYS = [date(2027, 1, 1) + timedelta(day) for day in range(365)]
DOWN = [date(2027, 6, 5) + timedelta(day) for day in range(10)]
REPLICA = """
import asyncio, datetime, sys
from core.store.database import Database
from scheduler.timetable import Timetable

async def main(db):
    for line in sys.stdin:
        await Timetable(db, lambda: datetime.datetime.fromisoformat(line.strip())).tick()
        print(flush=True)

asyncio.run(main(Database(sys.argv[1])))
"""


def local(day, hour, minute=0):
    return datetime.combine(day, time(hour, minute), BERLIN).astimezone(UTC)


def test_no_slot_is_missed_or_doubled(db, database_url):
    with db.begin() as tx:
        save_account(tx, Account("a_1", "builder@example.com", "builder"))
        for name, cron in (("s_1", "0 9 * * 1"), ("s_2", "30 2 * * *")):
            timing, to = Timing(cron, "Europe/Berlin"), Destination(kind="person", target="a_1", name="")
            fixed = {"outline": Outline(title=name, parts=()), "definitions": Definitions()}
            first = timing.next(local(DAYS[0], 0))[0]
            save_schedule(
                tx, Schedule(id=name, owner_id="a_1", timing=timing, destination=to, next_slot=first, **fixed)
            )
    ticks = {local(day, 9) for day in DAYS if day not in DOWN}
    ticks |= {
        local(day, 0) + timedelta(minutes=10 * n) for day in (date(2027, 3, 28), date(2027, 10, 31)) for n in range(36)
    }

    def replica():
        command = [sys.executable, "-c", REPLICA, database_url]
        return subprocess.Popen(command, cwd=Path(__file__).parents[3], stdin=-1, stdout=-1, text=True, bufsize=1)

    with replica() as one, replica() as other:
        for tick in sorted(ticks):
            for process in (one, other):
                process.stdin.write(f"{tick.isoformat()}\n")
            assert one.stdout.readline() == other.stdout.readline() == "\n"

    with db.begin() as tx:
        runs = tx.execute(select(schema.runs).order_by(schema.runs.c.slot)).all()
        assert len(tx.execute(select(schema.jobs)).all()) == len(runs)
    # Of the two Mondays in the downtime, only the later is caught up. On 28 March there is no 02:30.
    assert [r.slot for r in runs if r.schedule_id == "s_1"] == [
        local(d, 9) for d in DAYS if d.weekday() == 0 and d != DOWN[2]
    ]
    assert [r.slot for r in runs if r.schedule_id == "s_2"] == [
        local(day, 3) if day == date(2027, 3, 28) else local(day, 2, 30) for day in DAYS if day not in DOWN
    ]
