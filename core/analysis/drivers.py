"""Splits a change among the groups of a dimension, and judges how well a split explains it."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from core.data.rows import Cell

_ZERO = Decimal(0)

Fraction = tuple[Decimal, Decimal]
"""A ratio's numerator and denominator."""


@dataclass(frozen=True)
class Driver:
    group: Cell
    before: Decimal | None
    now: Decimal | None
    contribution: Decimal
    weight: Decimal
    """Its share of the whole in the period before."""
    mix: Decimal = _ZERO
    """Of a ratio: the part of its contribution that came from its share moving, rather than its own rate."""


def of_sum(now: Mapping[Cell, Decimal], before: Mapping[Cell, Decimal]) -> list[Driver]:
    size = sum(map(abs, before.values()), _ZERO) or Decimal(1)
    both = ((group, before.get(group, _ZERO), now.get(group, _ZERO)) for group in {**before, **now})
    return _ranked([Driver(group, old, new, new - old, abs(old) / size) for group, old, new in both])


def of_ratio(now: Mapping[Cell, Fraction], before: Mapping[Cell, Fraction]) -> list[Driver]:
    """Mix and rate are each taken at the midpoint of the other, which leaves no remainder.

    Mix counts from the overall rate, so a group that grows at an average rate contributes nothing.
    """
    (top, bottom), (old_top, old_bottom) = (
        (sum((n for n, _ in side.values()), _ZERO), sum((d for _, d in side.values()), _ZERO)) for side in (now, before)
    )
    overall = (top / bottom + old_top / old_bottom) / 2
    drivers = []
    for group in {**before, **now}:
        (n, d), (old_n, old_d) = now.get(group, (_ZERO, _ZERO)), before.get(group, (_ZERO, _ZERO))
        weight, old_weight = d / bottom, old_d / old_bottom
        contribution = n / bottom - old_n / old_bottom - (weight - old_weight) * overall
        rate, old_rate = n / d if d else None, old_n / old_d if old_d else None
        own = _ZERO if rate is None or old_rate is None else (rate - old_rate) * (weight + old_weight) / 2
        size = abs(old_n / old_top) if old_top else old_weight
        drivers.append(Driver(group, old_rate, rate, contribution, max(size, old_weight), contribution - own))
    return _ranked(drivers)


def change_of(drivers: list[Driver]) -> Decimal:
    return sum((driver.contribution for driver in drivers), _ZERO)


def fit(drivers: list[Driver]) -> float:
    """Near 1 if one small group accounts for the whole change; near 0 or below if all moved alike or cancelled out."""
    change = change_of(drivers)
    if len(drivers) < 2 or not change:
        return -1
    first = drivers[0]
    closeness = max(_ZERO, 1 - abs(first.contribution / change - 1))
    agreement = abs(change) / sum(abs(driver.contribution) for driver in drivers)
    return float(closeness * agreement * (1 - first.weight) - first.weight * agreement / 4)


def _ranked(drivers: list[Driver]) -> list[Driver]:
    """Those that pushed the way the whole went come first."""
    direction = -1 if change_of(drivers) < 0 else 1
    return sorted(drivers, key=lambda driver: (-direction * driver.contribution, str(driver.group)))
