"""Trend, seasonal pattern and forecast of an evenly spaced series."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, sqrt
from statistics import fmean, median

FORECAST_WEEKS, LEAST_WEEKS = 8, 32
COVERAGE = 0.8
_YEAR, _LEVEL = 52, 4


@dataclass(frozen=True)
class Trend:
    slope: float
    is_clear: bool


def trend_of(values: Sequence[float | None]) -> Trend:
    """The Theil-Sen slope, and whether the Mann-Kendall test tells it from none at the 5% level."""
    known = [(at, value) for at, value in enumerate(values) if value is not None]
    slopes = [(b - a) / (j - i) for (i, a), (j, b) in combinations(known, 2)]
    lead, n = abs(sum((slope > 0) - (slope < 0) for slope in slopes)), len(known)
    slope = median(slopes)
    return Trend(slope, bool(slope) and lead - 1 > 1.96 * sqrt(n * (n - 1) * (2 * n + 5) / 18))


def seasonal_pattern(values: Sequence[float | None], cycle: int) -> dict[int, float]:
    """By place in the cycle: how far above the cycle around it a value usually lies, so that growth is left out."""
    half, ratios = cycle // 2, defaultdict(list)
    for at in range(half, len(values) - half):
        window = [value for value in values[at - half : at + half + 1] if value is not None]
        if len(window) == 2 * half + 1:
            level = (sum(window) - (window[0] + window[-1]) / 2 * (cycle % 2 == 0)) / cycle
            if level > 0:
                ratios[at % cycle].append(window[half] / level)
    means = {place: fmean(each) for place, each in ratios.items()}
    if len(means) < cycle or (centre := fmean(means.values())) <= 0:
        return {}
    return {place: mean / centre - 1 for place, mean in means.items()}


@dataclass(frozen=True)
class Forecast:
    method: str
    points: list[tuple[float, float, float]]
    """The low end, the estimate and the high end for each week ahead."""
    trials: int


Method = Callable[[Sequence[float], int], float]


def _level(past: Sequence[float], _ahead: int) -> float:
    return fmean(past[-_LEVEL:])


def _drift(past: Sequence[float], ahead: int) -> float:
    recent = past[-26:]
    slope = (fmean(recent[-_LEVEL:]) - fmean(recent[:_LEVEL])) / (len(recent) - _LEVEL)
    return _level(past, ahead) + slope * (ahead + (_LEVEL - 1) / 2)


def _last_year(past: Sequence[float], ahead: int) -> float:
    then, now = fmean(past[-_YEAR - 8 : -_YEAR]), fmean(past[-8:])
    same_week = past[ahead - 1 - _YEAR]
    return same_week * now / then if then > 0 and now > 0 else same_week + now - then


def forecast(weeks: Sequence[float]) -> Forecast:
    """Takes the method that would have erred least in the past, and its range from those very errors."""
    methods: dict[str, Method] = {"the recent level": _level, "the recent trend": _drift}
    first = max(12, len(weeks) - 60)
    if len(weeks) >= _YEAR + 8 + 26:
        methods["last year's pattern, scaled to this year's level"] = _last_year
        first = max(first, _YEAR + 8)
    steps, origins = range(1, FORECAST_WEEKS + 1), range(first, len(weeks) - FORECAST_WEEKS + 1)
    errors = {
        name: [sorted(abs(weeks[at + ahead - 1] - method(weeks[:at], ahead)) for at in origins) for ahead in steps]
        for name, method in methods.items()
    }
    best = min(errors, key=lambda name: sum(map(sum, errors[name])))
    floor = 0 if min(weeks) >= 0 else float("-inf")
    points, reach = [], 0.0
    for ahead, misses in zip(steps, errors[best], strict=True):
        reach = max(reach, misses[min(len(misses), ceil((len(misses) + 1) * COVERAGE)) - 1])
        estimate = max(floor, methods[best](weeks, ahead))
        points.append((max(floor, estimate - reach), estimate, estimate + reach))
    return Forecast(best, points, len(origins))
