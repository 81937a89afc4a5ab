"""What a chart shows, for someone who cannot see it."""

import numpy as np

from core.rendering.chart_rules import Choice
from core.rendering.drawing.plot import Plot, Series, place_of
from core.rendering.fields import Field
from core.rendering.formats import counted, exact, listed, one_line

_MOST_LISTED = 8
_MOST_SERIES_TOLD = 3


def describe_plot(plot: Plot) -> str:
    if len(plot.series) == 1:
        return f"{_values(plot, plot.series[0])}."
    told = [f"{one_line(series.name, 40)}: {_values(plot, series)}." for series in plot.series[:_MOST_SERIES_TOLD]]
    rest = [one_line(series.name, 40) for series in plot.series[_MOST_SERIES_TOLD:]]
    return " ".join(told + [f"Also shown: {listed(rest)}."] * bool(rest))


def describe_scatter(choice: Choice) -> str:
    assert choice.x
    pairs = [pair for pair in zip(choice.x.cells, choice.y[0].cells, strict=True) if None not in pair]

    def reach(field: Field, side: int) -> str:
        cells = {pair[side] for pair in pairs}
        low, high = (pick(cells, key=lambda cell: place_of(field, cell)) for pick in (min, max))
        return f"{field.label} from {field.written(low)} to {field.written(high)}"

    return f"{counted(len(pairs), 'point')}, with {reach(choice.x, 0)} and {reach(choice.y[0], 1)}."


def _values(plot: Plot, series: Series) -> str:
    def entry(at: int) -> str:
        measure = series.measure if plot.choice.x else plot.choice.y[at]
        return f"{one_line(plot.name(at), 40)} {measure.style.full(exact(float(series.values[at])))}"

    known = np.flatnonzero(~np.isnan(series.values)).tolist()
    most = _MOST_LISTED if len(plot.series) == 1 else 4
    if len(known) <= most or plot.places is None:
        more = f"; and {len(known) - most:,} more" * (len(known) > most)
        return "; ".join(map(entry, known[:most])) + more or "no values"
    values = np.where(plot.partial, np.nan, series.values)
    ends = f"{counted(len(known), 'value')}, from {entry(known[0])} to {entry(known[-1])}"
    if np.isnan(values).all():
        return ends
    return f"{ends}; highest {entry(int(np.nanargmax(values)))}; lowest {entry(int(np.nanargmin(values)))}"
