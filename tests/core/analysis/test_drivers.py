from decimal import Decimal
from random import Random

import pytest

from core.analysis.drivers import change_of, fit, of_ratio, of_sum


def totals(cells, side):
    return {key: sum(v for k, v in cells.items() if k[side] == key) for key in sorted({k[side] for k in cells})}


@pytest.mark.parametrize("seed", range(30))
def test_a_planted_cause_comes_first_and_all_add_up(seed):
    random = Random(seed)
    sizes = (3, 6, 20)
    before = {(a, b, c): Decimal(random.randint(50, 150)) for a in range(3) for b in range(6) for c in range(20)}
    side = seed % 3
    cause, push = random.randrange(sizes[side]), random.choice((-45, 45))
    now = {key: value + random.randint(-5, 5) + push * (key[side] == cause) for key, value in before.items()}

    splits = [of_sum(totals(now, at), totals(before, at)) for at in range(3)]

    assert {change_of(split) for split in splits} == {sum(now.values()) - sum(before.values())}
    assert max(splits, key=fit) is splits[side]
    assert splits[side][0].group == cause


@pytest.mark.parametrize(
    ("now", "change", "mix"),
    [
        ({"a": (5, 50), "b": (45, 150)}, "0.05", "0.05"),
        ({"a": (20, 100), "b": (30, 100)}, "0.05", "0"),
        ({"a": (10, 100), "new": (50, 100)}, "0.1", "0.1"),
    ],
)
def test_mix_against_rate(now, change, mix):
    sides = (now, {"a": (10, 100), "b": (30, 100)})
    drivers = of_ratio(*({group: tuple(map(Decimal, pair)) for group, pair in side.items()} for side in sides))
    assert (change_of(drivers), sum(driver.mix for driver in drivers)) == (Decimal(change), Decimal(mix))
