import numpy as np
import pytest

from core.analysis.anomalies import detect

START = 570


def shop(seed):
    days = np.arange(600)
    week = np.resize([1, 0.9, 0.9, 1, 1.1, 1.4, 1.3], 600)
    level = 200 * 1.3 ** (days / 365) * (1 + 0.25 * np.sin(days / 58.1 + seed))
    return level * week * np.random.default_rng(seed).normal(1, 0.06, 600)


def found(series):
    return [(each.first, each.last, each.strength > 0) for each in detect(list(series), START).episodes]


def test_weekdays_growth_and_seasons_are_seldom_anomalies():
    assert sum(bool(found(shop(seed))) for seed in range(40)) <= 2


@pytest.mark.parametrize(("first", "last", "factor"), [(580, 580, 1.8), (599, 599, 0.3), (575, 588, 1.5)])
def test_a_planted_anomaly_is_found(first, last, factor):
    series = shop(1)
    series[first : last + 1] *= factor
    ((start, end, high),) = found(series)
    assert (start, end, high) == (pytest.approx(first, abs=3), pytest.approx(last, abs=3), factor > 1)


def test_only_the_days_asked_about_count():
    series = shop(2)
    series[560] *= 3
    assert not found(series)


def test_a_yearly_event_is_expected():
    series = shop(3)
    series[[590 - 365, 590]] *= 2
    assert not found(series)


def test_flat_sparse_and_missing_days():
    assert not found([5.0] * 600)
    assert not found([float(day % 11 == 0) for day in range(600)])
    assert not found([None if day % 3 else 0.2 for day in range(600)])
    assert found([50.0] * 599 + [0.0]) == [(599, 599, False)]
