"""The anomaly detector's hits and false alarms on made-up series. Run it with `python -m benchmarks.anomalies`."""

from collections.abc import Callable

import numpy as np

from core.analysis.anomalies import Floats, detect

DAYS, JUDGED, SERIES = 630, 30, 100
FIRST_SEED = 50_000
_T = np.arange(DAYS)

Shape = Callable[[np.random.Generator], Floats]


def _weekly(*factors: float) -> Floats:
    return np.resize(np.array(factors), DAYS)


def _season(random: np.random.Generator, depth: float) -> Floats:
    return 1 + depth * np.sin(2 * np.pi * (_T / 365.25 + random.random()))


def _wandering(random: np.random.Generator) -> Floats:
    return 1000 + np.convolve(random.normal(0, 25, DAYS), 0.7 ** np.arange(30))[:DAYS]


SHAPES: dict[str, Shape] = {
    "Office hours, quiet weekends": lambda r: r.poisson(300 * _weekly(1, 1.1, 1.1, 1, 0.8, 0.15, 0.1)) * 1.0,
    "Trebling each year": lambda r: 500 * 3 ** (_T / 365) * r.lognormal(0, 0.08, DAYS),
    "Shrinking, deep season": lambda r: (9000 - 6 * _T) * _season(r, 0.5) * r.normal(1, 0.07, DAYS),
    "Small counts": lambda r: r.poisson(4, DAYS) * 1.0,
    "A rate": lambda r: r.binomial(800, 0.06 * _season(r, 0.15)) / 800,
    "Signed amounts": lambda r: r.normal(0, 100, DAYS) + 200 * _weekly(1, 0, 0, 0, 1, -1, -1),
    "Wandering level": _wandering,
    "Heavy tails": lambda r: 2000 + 80 * r.standard_t(4, DAYS),
}
PLANTED = {"spike": (1, 8), "dip": (1, -8), "shift": (7, 3)}
"""Its days, and its size in deviations of the series' own noise."""


def trial(shape: Shape, seed: int) -> dict[str, bool]:
    random = np.random.default_rng(seed)
    clean, start = shape(random), DAYS - JUDGED
    noise = float(np.std(clean[-91:] - clean[-98:-7]) / 2**0.5)
    outcome = {"false alarm": bool(detect(clean.tolist(), start).episodes)}
    for name, (days, size) in PLANTED.items():
        first, planted = int(random.integers(start, DAYS - days + 1)), clean.copy()
        planted[first : first + days] += size * noise
        found = detect((planted if clean.min() < 0 else planted.clip(0)).tolist(), start).episodes
        outcome[name] = any(e.first < first + days and e.last >= first and e.strength * size > 0 for e in found)
    return outcome


def main() -> None:
    print("| Series | False alarm | Spike found | Dip found | Shift found |\n|---|---|---|---|---|")
    everything = []
    for name, shape in SHAPES.items():
        trials = [list(trial(shape, FIRST_SEED + len(everything) + at).values()) for at in range(SERIES)]
        everything += trials
        print(_line(name, trials))
    print(_line("All", everything))


def _line(name: str, trials: list[list[bool]]) -> str:
    return f"| {name} | {' | '.join(f'{rate:.0%}' for rate in np.mean(trials, axis=0))} |"


if __name__ == "__main__":
    main()
