"""The numbers that a chart shows: in which order, and what becomes of those that do not fit."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.data.rows import Cell
from core.rendering.chart_rules import MOST_FLAT_BARS, Choice, lies_flat, needs_panels
from core.rendering.drawing.canvas import Floats
from core.rendering.drawing.theme import OTHER, PALETTE
from core.rendering.fields import Field, position
from core.rendering.formats import counted, exact, listed
from core.rendering.outline import Outline

MOST_SERIES = 6
_MOST_SLICES = 7
_MOST_NAMES_ALONG_A_LINE = 8
_MOST_BARS_IN_GROUPS = 36
_OTHER_DWARFS_AT = 2
_ENOUGH_FULL_PERIODS = 6


@dataclass(frozen=True)
class Series:
    name: str
    measure: Field
    values: Floats
    """One for each of the plot's cells; NaN where there is none."""
    colour: str

    def label(self, value: float) -> str:
        return (
            "n/a" if np.isnan(value) else self.measure.style.short(float(value), max(self.measure.largest, abs(value)))
        )


@dataclass(frozen=True)
class Plot:
    choice: Choice
    cells: list[Cell]
    """The values of x, in the order drawn."""
    series: list[Series]
    places: Floats | None = None
    """Where each cell lies, if x is a time or a number that is drawn to scale."""
    other: str = ""
    """The name of a last entry, after the cells, which holds all the rest."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cells) + bool(self.other)

    def name(self, index: int) -> str:
        if index == len(self.cells):
            return self.other
        x, cell = self.choice.x, self.cells[index]
        return _name(x, cell) if x else str(cell)

    def label(self, series: Series, index: int) -> str:
        if self.choice.x is None:
            series = replace(series, measure=self.choice.y[index])
        return series.label(series.values[index])

    @property
    def names(self) -> list[str]:
        return [self.name(index) for index in range(len(self))]

    @property
    def partial(self) -> NDArray[np.bool_]:
        flags = np.zeros(len(self), bool)
        if self.choice.x and (partial := self.choice.x.partial):
            flags[: len(self.cells)] = [cell in partial for cell in self.cells]
        return flags

    @property
    def panels(self) -> list[list[Series]]:
        return [[series] for series in self.series] if needs_panels(self.choice) else [self.series]

    @property
    def is_stacked(self) -> bool:
        return self.choice.type == "stacked_bar" or (self.choice.type == "area" and self.choice.series is not None)


def arrange(outline: Outline, choice: Choice) -> Plot:
    x = choice.x
    if x is None:
        values = np.array([field.numbers[0] for field in choice.y], float)
        return Plot(choice, [field.heading for field in choice.y], [Series("", choice.y[0], values, PALETTE[0])])
    plot = Plot(choice, x.distinct, _series(choice, x))
    in_order = outline.runs_in_order(x)
    if in_order and x.role != "category":
        plot = _full_periods(_to_scale(plot, x), x)
    elif not in_order:
        sizes = sum_of(plot.series) if plot.is_stacked else plot.series[0].values
        if choice.series:
            sizes = _sizes(x, np.array(choice.y[0].numbers, float), choice)
        lowest_first = outline.lowest_first and choice.type != "pie"
        plot = _picked(plot, np.argsort(sizes if lowest_first else -sizes, kind="stable"))
    if choice.series:
        plot = _fewer_series(plot, outline, choice.series)
    return _fewer_cells(plot, outline, in_order)


def sum_of(series: list[Series]) -> Floats:
    values = np.array([one.values for one in series])
    return np.where(np.isnan(values).all(axis=0), np.nan, np.nansum(values, axis=0))


def place_of(field: Field, cell: Cell) -> float:
    if cell is None:
        return np.nan
    return position(field.moments[cell], field.grain) if field.role == "time" else float(cell)


def _series(choice: Choice, x: Field) -> list[Series]:
    if choice.series is None:
        return [Series(y.heading, y, np.array(y.numbers, float), PALETTE[i]) for i, y in enumerate(choice.y)]
    split, y = choice.series, choice.y[0]
    # Rank before making the grid, which for thousands of series by thousands of cells would not fit in memory.
    groups, values = _indexes(split), np.array(y.numbers, float)
    if split.is_sequence and len(split.distinct) <= MOST_SERIES:
        order = np.argsort(
            [place_of(split, cell) if split.role != "category" else 0 for cell in split.distinct], kind="stable"
        )
    else:
        order = np.argsort(-_sizes(split, np.abs(values), choice), kind="stable")
    rank = np.minimum(np.argsort(order), MOST_SERIES)[groups]
    known, at = ~np.isnan(values), _indexes(x)
    grid, filled = np.zeros((2, rank.max() + 1, len(x.distinct)))
    np.add.at(grid, (rank[known], at[known]), values[known])
    filled[rank[known], at[known]] = 1
    grid[filled == 0] = np.nan
    cells = [split.distinct[index] for index in order[: len(grid)]]
    names = [_name(split, cell) for cell in cells]
    return [Series(name, y, row, colour) for name, row, colour in zip(names, grid, PALETTE, strict=False)]


def _fewer_series(plot: Plot, outline: Outline, split: Field) -> Plot:
    """Beyond the largest series, `_series` has left one more that holds the sum of the rest."""
    if len(plot.series) <= MOST_SERIES:
        return plot
    *kept, rest = plot.series
    count = len(split.distinct) - len(kept)
    if count == 1:
        return plot
    tallest = max(np.nanmax(np.abs(series.values), initial=0) for series in kept)
    is_modest = np.nanmax(np.abs(rest.values), initial=0) <= _OTHER_DWARFS_AT * tallest
    if plot.is_stacked or (rest.measure.additive and is_modest and not outline.rows.truncated):
        return replace(plot, series=[*kept, replace(rest, name=f"Other ({count:,})", colour=OTHER)])
    measure = "largest" if _adds_up(plot.choice) else "largest on average"
    note = f"Showing the {len(kept)} {measure} of {len(split.distinct):,} values of {split.label}."
    return replace(plot, series=kept, notes=(*plot.notes, note))


def _fewer_cells(plot: Plot, outline: Outline, in_order: bool) -> Plot:
    choice, count = plot.choice, len(plot)
    if choice.type == "pie":
        return _slices(plot, outline)
    if choice.type == "kpi":
        return plot
    if is_line := choice.type in ("line", "area"):
        most = count if in_order else _MOST_NAMES_ALONG_A_LINE
    elif not lies_flat(outline, choice):
        most = count
    else:
        most = min(MOST_FLAT_BARS, _MOST_BARS_IN_GROUPS // (1 if plot.is_stacked else len(plot.panels[0])))
    if count <= most:
        return plot
    if in_order:
        is_time = choice.x is not None and choice.x.role == "time"
        kept = _picked(plot, np.arange(count - most, count) if is_time else np.arange(most))
        return replace(kept, notes=(*plot.notes, f"Showing the {'last' if is_time else 'first'} {most} of {count:,}."))
    most = min(most - 1, 15)
    folded = _folded(plot, np.arange(most))
    adds_up = all(field.additive for field in choice.y) and not outline.rows.truncated
    sizes = np.abs(np.nan_to_num([series.values for series in folded.series]))
    if adds_up and not is_line and (sizes[:, -1] <= _OTHER_DWARFS_AT * sizes[:, :-1].max(axis=1)).all():
        return folded
    note = f"Showing the {most} {'lowest' if outline.lowest_first else 'highest'} of {count:,}."
    if adds_up and len(plot.series) == 1 and not np.isnan(rest := folded.series[0].values[-1]):
        note += f" The other {count - most:,} add up to {choice.y[0].style.full(exact(float(rest)))}."
    return replace(_picked(plot, np.arange(most)), notes=(*plot.notes, note))


def _slices(plot: Plot, outline: Outline) -> Plot:
    (series,) = plot.series
    filled = np.flatnonzero(series.values > 0)
    if empty := len(plot) - len(filled):
        plot = replace(_picked(plot, filled), notes=(*plot.notes, f"{empty:,} with zero or no value left out."))
    if len(plot) > _MOST_SLICES:
        plot = _folded(plot, np.sort(np.argsort(-plot.series[0].values, kind="stable")[: _MOST_SLICES - 1]))
    if outline.is_whole:
        return plot
    total, values = outline.total(series.measure), plot.series[0].values
    rest = float(total) - values.sum() if total is not None else -1
    if rest <= 1e-9 * values.sum():
        return replace(plot, notes=(*plot.notes, f"Shares are of the {counted(outline.size, 'row')} in the result."))
    values = np.append(values[: len(plot.cells)], values[len(plot.cells) :].sum() + rest)
    return replace(plot, other="Other", series=[replace(series, values=values)])


def _to_scale(plot: Plot, x: Field) -> Plot:
    places = np.array([place_of(x, cell) for cell in plot.cells])
    if plot.choice.type in ("pie", "kpi"):  # these have no axis, so rows without a place are kept, as the last entry
        return _picked(plot, np.argsort(places, kind="stable"))
    notes = [f"Rows with no {x.label} are left out."] if np.isnan(places).any() else []
    order = np.argsort(places, kind="stable")[: np.count_nonzero(~np.isnan(places))]
    return _picked(replace(plot, places=places, notes=(*plot.notes, *notes)), order)


def _full_periods(plot: Plot, x: Field) -> Plot:
    """A month of two days reads as a collapse at the end of a line, however it is marked."""
    full = np.flatnonzero(~plot.partial)
    if plot.choice.type not in ("line", "area") or not _ENOUGH_FULL_PERIODS <= len(full) < len(plot):
        return plot
    names = [x.written(cell) for cell in x.partial]
    if len(plot.series) == 1:
        figures = (plot.label(plot.series[0], int(at)) for at in np.flatnonzero(plot.partial))
        names = [f"{name} ({figure})" for name, figure in zip(names, figures, strict=True)]
    return replace(_picked(plot, full), notes=(*plot.notes, f"Not drawn, as only partly covered: {listed(names)}."))


def _picked(plot: Plot, order: NDArray[np.intp]) -> Plot:
    return replace(
        plot,
        cells=[plot.cells[index] for index in order.tolist()],
        series=[replace(series, values=series.values[order]) for series in plot.series],
        places=None if plot.places is None else plot.places[order],
    )


def _folded(plot: Plot, kept: NDArray[np.intp]) -> Plot:
    def fold(series: Series) -> Series:
        rest = np.delete(series.values, kept)
        return replace(
            series, values=np.append(series.values[kept], np.nan if np.isnan(rest).all() else np.nansum(rest))
        )

    folded = [fold(series) for series in plot.series]
    return replace(_picked(plot, kept), series=folded, places=None, other=f"Other ({len(plot) - len(kept):,})")


def _name(key: Field, cell: Cell) -> str:
    return key.written(cell, brief=True) + " (partial)" * (cell in key.partial)


def _indexes(field: Field) -> NDArray[np.intp]:
    index = {cell: at for at, cell in enumerate(field.distinct)}
    return np.array([index[cell] for cell in field.cells])


def _sizes(key: Field, values: Floats, choice: Choice) -> Floats:
    """What the values of a key are ranked by: their sum, or their mean where a sum would mean nothing."""
    groups = _indexes(key)
    sums, counts = np.bincount(groups, np.nan_to_num(values)), np.bincount(groups, ~np.isnan(values))
    return np.where(counts, sums if _adds_up(choice) else sums / np.maximum(counts, 1), np.nan)


def _adds_up(choice: Choice) -> bool:
    return bool(choice.y[0].additive) or choice.type in ("stacked_bar", "area")
