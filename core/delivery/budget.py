"""How much of a platform's rate limit progress messages may use, so that answers always have room."""

import time
from collections.abc import Callable


class Budget:
    """A token bucket, shared by all turns."""

    def __init__(self, burst: float, per_minute: float, seconds: Callable[[], float] = time.monotonic) -> None:
        self._burst = burst
        self._per_second = per_minute / 60
        self._seconds = seconds
        self._tokens = burst
        self._counted_at = seconds()

    def spend(self, *, first: bool) -> bool:
        """A turn's first sign of life matters more than a later edit, so edits leave half the bucket alone."""
        now = self._seconds()
        self._tokens = min(self._burst, self._tokens + (now - self._counted_at) * self._per_second)
        self._counted_at = now
        if self._tokens < 1 + (0 if first else self._burst / 2):
            return False
        self._tokens -= 1
        return True
