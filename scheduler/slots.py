"""When a schedule is due. Cron has its standard meaning, and a local time comes once whatever the clocks do."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from core.errors import Refusal

SHORTEST_GAP = timedelta(minutes=5)


@dataclass(frozen=True)
class Timing:
    cron: str
    zone: str

    def after(self, moment: datetime) -> Iterator[datetime]:
        """The slots after a moment, in UTC."""
        if len(self.cron.split()) != 5:
            raise Refusal(f"“{self.cron}” is not cron. It has five fields: minute, hour, day, month and weekday.")
        try:
            slots = CronSim(self.cron, moment.astimezone(self.tzinfo))
        except CronSimError as error:
            raise Refusal(f"“{self.cron}” is not cron: {str(error).lower()}.") from None
        # Started inside the hour that repeats, cronsim offers a time from that hour's first passing.
        return (utc for slot in slots if (utc := slot.astimezone(UTC)) > moment)

    def next(self, moment: datetime, count: int = 1) -> list[datetime]:
        if not (slots := list(islice(self.after(moment), count))) and count:
            raise Refusal(f"“{self.cron}” never comes round.")
        return slots

    def latest(self, first: datetime, now: datetime) -> datetime:
        """Of the slots from `first` up to now, the last: after downtime, only that one is caught up."""
        return max(takewhile(lambda slot: slot <= now, self.after(first)), default=first)

    def check(self, now: datetime) -> None:
        if any(later - earlier < SHORTEST_GAP for earlier, later in pairwise(self.next(now, 100))):
            raise Refusal("A schedule can run every five minutes at most.")

    @property
    def tzinfo(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            raise Refusal(f"{self.zone} is not a time zone. Use a name such as Europe/Berlin.") from None

    @property
    def words(self) -> str:
        return f"{CronSim(self.cron, datetime.now(UTC)).explain()}, {self.zone}"

    def written(self, slot: datetime) -> str:
        local = slot.astimezone(self.tzinfo)
        return f"{local:%A} {local.day} {local:%B %Y, %H:%M}"
