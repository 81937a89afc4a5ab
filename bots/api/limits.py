"""How often one caller may call. Each replica counts for itself."""

import time
from collections.abc import Callable

from core.errors import TooMany

_MOST_CALLERS = 50_000


class RateLimit:
    """A minute's allowance can be spent at once, and comes back evenly."""

    def __init__(self, per_minute: int, seconds: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._seconds = seconds
        self._spent: dict[str, tuple[float, float]] = {}

    def spend(self, caller: str) -> None:
        now, each = self._seconds(), 60 / self._per_minute
        spent, then = self._spent.get(caller, (0, now))
        spent = max(spent - (now - then) / each, 0) + 1
        if spent > self._per_minute:
            raise TooMany(f"That is more than {self._per_minute} requests a minute.", (spent - self._per_minute) * each)
        self._spent.pop(caller, None)
        self._spent[caller] = spent, now
        if len(self._spent) > _MOST_CALLERS:
            del self._spent[next(iter(self._spent))]
