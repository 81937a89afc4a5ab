import numpy as np
import pytest

from core.rendering.chart import Chart, complete
from core.rendering.drawing.plot import arrange
from core.rendering.outline import Outline
from tests.core.rendering.results import metric, months, sql

TAIL = [(f"c{at}", 2.0**-at) for at in range(40)]


def plotted(result, **wanted):
    outline = Outline(*result)
    return arrange(outline, complete(outline, Chart(**wanted)))


def test_bars_are_sorted_with_missing_values_last():
    plot = plotted(metric("team, profit:float", [("A", None), ("B", -1), (None, 5), ("(no value)", 2)]))
    assert plot.cells == [None, "(no value)", "B", "A"]
    np.testing.assert_equal(plot.series[0].values, [5, 2, -1, np.nan])


def test_bands_and_weekdays_keep_their_order():
    for names in (["Under 18", "18-24", "25-64", "65+"], ["Mon", "Tue", "Wed", "Thu"]):
        assert plotted(sql("band, n:integer", zip(names, (3, 9, 1, 4), strict=True))).names == names


def test_a_tail_that_adds_up_is_folded_and_nothing_is_lost():
    plot = plotted(metric("customer, revenue:float", TAIL))
    assert plot.names[-2:] == ["c14", "Other (25)"]
    assert plot.series[0].values.sum() == pytest.approx(2)


@pytest.mark.parametrize("result", [metric("customer, margin:float", TAIL), sql("customer, n:float", TAIL)])
def test_any_other_tail_is_left_out_and_that_is_said(result):
    plot = plotted(result)
    assert plot.names == [name for name, _ in TAIL[:15]]
    assert plot.notes == ("Showing the 15 highest of 40.",)


def test_a_tail_that_would_dwarf_the_bars_is_told_instead():
    plot = plotted(metric("customer, revenue:float", [(f"c{at}", 10) for at in range(500)]))
    assert plot.notes == ("Showing the 15 highest of 500. The other 485 add up to $4,850.00.",)


def test_many_series_fold_only_if_they_add_up():
    rows = [(month, f"s{at}", at) for month in months(4) for at in range(30)]
    stacked = plotted(metric("month:date, store, revenue:float", rows), type="stacked_bar")
    assert [series.name for series in stacked.series] == ["s29", "s28", "s27", "s26", "s25", "s24", "Other (24)"]
    assert sum(series.values[0] for series in stacked.series) == sum(range(30))
    lines = plotted(metric("month:date, store, margin:float", rows))
    assert len(lines.series) == 6
    assert lines.notes == ("Showing the 6 largest on average of 30 values of store.",)


def test_time_is_to_scale_whatever_the_order_of_the_rows():
    plot = plotted(
        metric(
            "month:date, revenue:float",
            [("2023-06-01", 3), (None, 9), ("2023-01-01", 1), ("2023-02-01", 2)],
            grain="month",
        )
    )
    assert list(plot.places - plot.places[0]) == [0, 1, 5]
    assert list(plot.series[0].values) == [1, 2, 3]
    assert plot.notes == ("Rows with no month are left out.",)


def test_a_pie_of_a_top_n_includes_the_rest_or_says_that_it_does_not():
    rows = [("A", 5), ("B", 3)]
    whole = plotted(metric("country, revenue:float", rows, top=2, total=20), type="pie")
    assert dict(zip(whole.names, whole.series[0].values, strict=True)) == {"A": 5, "B": 3, "Other": 12}
    assert plotted(sql("country, n:float", rows), type="pie").notes == ("Shares are of the 2 rows in the result.",)


@pytest.mark.parametrize(("second", "value", "panels"), [("cost", 60, 1), ("cost", 1, 2), ("orders", 60, 2)])
def test_measures_share_an_axis_only_if_alike_in_unit_and_size(second, value, panels):
    result = metric(f"month:date, revenue:float, {second}:float", [(month, 100, value) for month in months(6)])
    assert len(plotted(result).panels) == panels


def test_a_pie_keeps_the_rows_without_a_date_in_its_whole():
    result = metric("month:date, revenue:float", [(None, 9), ("2023-02-01", 2), ("2023-01-01", 1)], grain="month")
    assert plotted(result, type="pie").names == ["Jan 2023", "Feb 2023", "(no value)"]
