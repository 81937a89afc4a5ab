"""Finds days, and runs of days, that stand out from a daily series' own level, weekday pattern and season."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEAST_HISTORY = 42
_LEVEL_DAYS, _SPREAD_DAYS, _RUN_DAYS, _YEAR = 28, 182, 7, 364
_DAY_LIMIT, _RUN_LIMIT, _RUN_MEMBER = 4.2, 3.6, 1.0
_CAP, _COUNT_NOISE = 3, 0.35
_MAD_TO_SIGMA, _P90_TO_SIGMA = 1.4826, 0.608


@dataclass(frozen=True)
class Episode:
    first: int
    last: int
    strength: float
    """Its days' distances from what was expected, in usual deviations, added up. Below zero for a dip."""


@dataclass(frozen=True)
class Detection:
    expected: list[float | None]
    episodes: list[Episode]
    """Only among the days asked about, the strongest first."""


def detect(values: Sequence[float | None], start: int) -> Detection:
    """Judges the days from index `start` on. None is a day with no figure, which is never an anomaly."""
    raw = np.array(values, float)
    known = raw[~np.isnan(raw)]
    power = 1 if known.min() < 0 else 0.5  # amounts vary more as they grow, and their roots far less
    steady = raw**power
    least = max(1e-3 * float(_median(np.abs(steady))), 1e-12 if (known % 1).any() else _COUNT_NOISE)
    expected, days, flags = _judge(steady, steady, start, least)
    if flags.any():  # an anomaly must not drag along what is expected of the days after it
        expected, days, flags = _judge(steady, np.where(flags, np.nan, steady), start, least)
    flags[:start] = 0
    level = expected if power == 1 else np.maximum(expected, 0) ** 2
    return Detection([None if np.isnan(x) else float(x) for x in level], _episodes(flags, days))


def _judge(steady: Floats, usual: Floats, start: int, least: float) -> tuple[Floats, Floats, Floats]:
    """For each day: what was expected, how many deviations off it was, and 1 or -1 if that is an anomaly."""
    expected = _expected(usual)
    off, past = steady - expected, slice(max(0, start - _SPREAD_DAYS), start)
    spread = _spread(off[past], least)
    # A day must surprise under every reading: as it is, and allowing for the same time last year.
    readings = [off, *(off - then for then in _last_year(off, spread))]
    days = _mildest(readings) / spread
    means = [_run_means(np.clip(each, -_CAP * spread, _CAP * spread)) for each in readings]
    runs = _mildest(means) / _spread(means[0][past], spread / _RUN_DAYS**0.5)
    flags = np.where(np.abs(days) > _DAY_LIMIT, np.sign(days), 0)
    for end in np.flatnonzero(np.abs(runs) > _RUN_LIMIT).tolist():
        sign, first = np.sign(runs[end]), max(0, end - _RUN_DAYS + 1)
        members = first + np.flatnonzero(days[first : end + 1] * sign > _RUN_MEMBER)
        if len(members):
            flags[members[0] : members[-1] + 1] = sign
    flags[:_LEVEL_DAYS] = 0
    recurs = (np.abs(off) > _CAP * spread) & (flags == 0)
    return np.where(recurs, steady - days * spread, expected), days, flags


def _expected(steady: Floats) -> Floats:
    """The level of the four weeks before, with the weekday's usual distance from it and the usual drift."""
    apart = steady - _median(sliding_window_view(np.pad(steady, 3, constant_values=np.nan), 7))
    apart[:-_SPREAD_DAYS] = np.nan
    weekdays = np.resize(np.nan_to_num([_median(apart[day::7]) for day in range(7)]), len(steady))
    padded = np.pad(steady - weekdays, (_LEVEL_DAYS, 0), constant_values=np.nan)[:-1]
    expected = _median(sliding_window_view(padded, _LEVEL_DAYS)) + weekdays
    expected[:_RUN_DAYS] = np.nan
    drifted: Floats = expected + np.nan_to_num(_median((steady - expected)[-_YEAR:]))
    return drifted


def _last_year(off: Floats, spread: float) -> list[Floats]:
    """How far off the days around it were a year ago, and the same weekday or date if that stood out."""
    around = _median(sliding_window_view(np.pad(off, 4, constant_values=np.nan), 9))
    marked = np.where(np.abs(off) > _CAP * spread, off, 0)
    lagged = ((around, _YEAR), (marked, _YEAR), (marked, _YEAR + 1), (marked, _YEAR + 2))
    return [np.nan_to_num(np.pad(series, (lag, 0))[: len(off)]) for series, lag in lagged]


def _median(values: Floats) -> Floats:
    """Along the last axis. numpy's nanmedian is far slower, and warns where all are missing."""
    ordered, count = np.sort(values), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    middle = np.take_along_axis(ordered, np.concatenate(((count - 1) // 2, count // 2), axis=-1), axis=-1)
    median: Floats = middle.mean(axis=-1)
    return median


def _spread(off: Floats, least: float) -> float:
    """The upper reading keeps a series that is mostly zeros from having no spread at all."""
    size = np.abs(off[~np.isnan(off)])
    if not len(size):
        return np.inf
    return float(max(_MAD_TO_SIGMA * np.median(size), _P90_TO_SIGMA * np.percentile(size, 90), least))


def _run_means(off: Floats) -> Floats:
    means: Floats = sliding_window_view(np.pad(np.nan_to_num(off), (_RUN_DAYS - 1, 0)), _RUN_DAYS).mean(axis=1)
    return np.where(np.isnan(off), np.nan, means)


def _mildest(readings: list[Floats]) -> Floats:
    scores = np.nan_to_num(np.array(readings))
    mildest: Floats = np.maximum(scores.min(axis=0), 0) + np.minimum(scores.max(axis=0), 0)
    return mildest


def _episodes(flags: Floats, days: Floats) -> list[Episode]:
    runs: list[list[int]] = []
    for day in np.flatnonzero(flags).tolist():
        if runs and day - runs[-1][1] <= 2 and flags[day] == flags[runs[-1][1]]:
            runs[-1][1] = day
        else:
            runs.append([day, day])
    episodes = (Episode(first, last, float(days[first : last + 1].sum())) for first, last in runs)
    return sorted(episodes, key=lambda episode: -abs(episode.strength))
