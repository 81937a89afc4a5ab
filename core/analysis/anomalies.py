"""Finds days, and runs of days, that stand out from a daily series' own level, weekday pattern and season."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEAST_HISTORY = 42
_LEVEL_DAYS, _SPREAD_DAYS, _RUN_DAYS, _YEAR = 28, 182, 7, 364
_DAY_LIMIT, _RUN_LIMIT, _RUN_MEMBER = 4.2, 3.6, 1.0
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # the median of days that all have no figure
        raw = np.array(values, float)
        power = 1 if np.nanmin(raw) < 0 else 0.5  # amounts vary more as they grow, and their roots far less
        steady = raw**power
        expected = _expected(steady)
        off = steady - expected
        past = slice(max(0, start - _SPREAD_DAYS), None)
        least = max(1e-3 * np.nanmedian(np.abs(steady)), 0.35 if np.nanmax(raw % 1) == 0 else 1e-12)
        # A day must surprise under every reading: as it is, and allowing for the same time last year.
        readings = [off, *(off - then for then in _last_year(off))]
        days = _mildest([each / _spread(off[past], least) for each in readings])
        spread = _spread(_run_means(off)[past], least / _RUN_DAYS**0.5)
        cap = 3 * _spread(off[past], least)
        runs = _mildest([_run_means(np.clip(each, -cap, cap)) / spread for each in readings])
    flags = np.where(np.abs(days) > _DAY_LIMIT, np.sign(days), 0)
    for end in np.flatnonzero(np.abs(runs) > _RUN_LIMIT):
        sign, first = np.sign(runs[end]), max(0, end - _RUN_DAYS + 1)
        members = first + np.flatnonzero(days[first : end + 1] * sign > _RUN_MEMBER)
        if len(members):
            flags[members[0] : members[-1] + 1] = sign
    flags[: max(start, _LEVEL_DAYS)] = 0
    level = expected if power == 1 else np.maximum(expected, 0) ** 2
    return Detection([None if np.isnan(x) else float(x) for x in level], _episodes(flags, days))


def _expected(steady: Floats) -> Floats:
    """The level of the four weeks before, with the weekday's usual distance from it and the usual drift."""
    around = np.nanmedian(sliding_window_view(np.pad(steady, 3, constant_values=np.nan), 7), axis=1)
    recent = np.where(np.arange(len(steady)) >= len(steady) - _SPREAD_DAYS, steady - around, np.nan)
    weekdays = np.resize(np.nan_to_num([np.nanmedian(recent[day::7]) for day in range(7)]), len(steady))
    padded = np.pad(steady - weekdays, (_LEVEL_DAYS, 0), constant_values=np.nan)[:-1]
    expected = np.nanmedian(sliding_window_view(padded, _LEVEL_DAYS), axis=1) + weekdays
    expected[: _LEVEL_DAYS // 2] = np.nan
    drifted: Floats = expected + np.nan_to_num(np.nanmedian((steady - expected)[-_SPREAD_DAYS:]))
    return drifted


def _last_year(off: Floats) -> list[Floats]:
    """How far off the same weekday and the same date were, and the days around them."""
    if len(off) <= _YEAR:
        return []
    windows = sliding_window_view(np.pad(off, 4, constant_values=np.nan), 9)
    usual = _spread(off, 1e-12)
    marked = np.where(np.abs(off) > 3 * usual, off, 0)
    lagged = ((np.nanmedian(windows, axis=1), _YEAR), (marked, _YEAR), (marked, _YEAR + 1), (marked, _YEAR + 2))
    return [np.nan_to_num(np.pad(series, (lag, 0))[: len(off)]) for series, lag in lagged]


def _spread(off: Floats, least: float) -> float:
    """The upper reading keeps a series that is mostly zeros from having no spread at all."""
    size = np.abs(off)
    return float(np.nanmax([_MAD_TO_SIGMA * np.nanmedian(size), _P90_TO_SIGMA * np.nanpercentile(size, 90), least]))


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
