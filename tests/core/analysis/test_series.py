from random import Random

import pytest

from core.analysis.series import forecast, seasonal_pattern, trend_of


def test_a_trend_ignores_an_outlier_and_noise_has_none():
    trend = trend_of([1, 3, 5, 900, 9, None, 13, 15, 17, 19])
    assert (trend.slope, trend.is_clear) == (2, True)
    assert not trend_of([5, 3, 6, 4, 5, 3, 6, 4]).is_clear


def test_growth_is_not_a_season():
    pattern = seasonal_pattern([(100 + 5 * at) * (1.5 if at % 12 == 3 else 1) for at in range(48)], 12)
    assert pattern.pop(3) == pytest.approx(0.44, abs=0.02)
    assert list(pattern.values()) == pytest.approx([-0.04] * 11, abs=0.02)
    assert not seasonal_pattern([1.0] * 20, 12)


def test_the_range_holds_about_four_in_five_of_the_weeks_to_come():
    held = []
    for seed in range(60):
        random = Random(seed)
        weeks = [(1000 + 4 * at + 300 * (at % 52 > 40)) * random.gauss(1, 0.06) for at in range(110 + seed)]
        held += [
            low <= real <= high for (low, _, high), real in zip(forecast(weeks[:-8]).points, weeks[-8:], strict=True)
        ]
    assert 0.72 < sum(held) / len(held) < 0.92
