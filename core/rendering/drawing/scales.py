"""From values to pixels, with round numbers to mark the way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from core.rendering.drawing.canvas import Floats

Numbers = TypeVar("Numbers", float, Floats)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: Numbers) -> Numbers:
        span = self.high - self.low
        return self.start + ((value - self.low) / span if span else value * 0 + 0.5) * (self.end - self.start)


def round_numbers(low: float, high: float, most_steps: int, whole: bool = False) -> list[float]:
    """Evenly spaced, from at most `low` to at least `high`."""
    low, high = float(low), float(high)
    if high - low <= max(1e-10 * abs(high), 1e-200):
        if abs(high) <= 1e-200:
            return [0, 1]
        low, high = min(low, 0), max(high, 0)
    power = 10.0 ** math.floor(math.log10((high - low) / most_steps))
    steps = (factor * power for factor in (1, 2, 2.5, 5, 10, 20))
    step = next(s for s in steps if s * most_steps >= (high - low) * (1 - 1e-9) and not (whole and s == 2.5))
    step = max(step, 1) if whole else step
    return [index * step for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def spread(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Positions near those wanted, in the same order, at least `gap` apart and between `low` and `high`."""
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    placed = list(wanted)
    for index in order:
        placed[index] = max(placed[index], low)
        low = placed[index] + gap
    for index in reversed(order):
        placed[index] = min(placed[index], high)
        high = placed[index] - gap
    return placed
