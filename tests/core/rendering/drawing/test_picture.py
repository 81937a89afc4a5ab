import io
from itertools import combinations

import numpy as np
import PIL.Image
import pytest

from core.rendering.chart import Chart, choose_chart
from core.rendering.drawing import draw_chart, lettering, warm_up
from core.rendering.drawing.picture import compose
from core.rendering.drawing.theme import NEGATIVE, PALETTE, PAPER, WIDTH, paler
from tests.core.rendering.results import YEAR, days, gallery, metric, months, sql

pytestmark = pytest.mark.filterwarnings("error")
GALLERY = gallery()
BY_COUNTRY = metric("country, revenue:float", [("France", 100), ("USA", 300)], period=YEAR)


def pixels(image):
    drawn = np.asarray(PIL.Image.open(io.BytesIO(image.png)))
    assert (drawn[..., 3] == 255).all(), "a dark theme would show through"
    return drawn[..., :3]


def painted(image, colour):
    return (pixels(image) == list(bytes.fromhex(colour[1:]))).all(axis=2)


def texts(result, chart, note=""):
    return [text.text for text in compose(*result, chart, note).canvas.texts]


def shapes(result, chart, kind, colour):
    return [
        s.points
        for s in compose(*result, chart).canvas.shapes
        if (s.kind, s.colour) == (kind, colour) and len(s.points)
    ]


@pytest.fixture(params=["installed fonts", "only the bundled font"])
def fonts(request, monkeypatch):
    if request.param == "only the bundled font":
        monkeypatch.setattr(lettering, "FAMILIES", ("DejaVu Sans",))
    yield
    lettering._face.cache_clear()
    lettering._ink.cache_clear()


def test_no_text_is_clipped_or_covered(fonts):
    for name, (result, wanted) in GALLERY.items():
        canvas = compose(*result, choose_chart(*result, wanted), "Limited to your access").canvas
        assert any("Limited to your access" in text.text for text in canvas.texts), name
        for text in canvas.texts:
            left, top, right, bottom = text.box
            assert 0 <= left < right <= WIDTH and 0 <= top < bottom <= canvas.height, (name, text)
        for one, other in combinations(canvas.texts, 2):
            assert not one.box._replace(bottom=one.box.bottom - 3).overlaps(
                other.box._replace(bottom=other.box.bottom - 3)
            ), (name, one, other)


def test_an_image_has_a_name_and_says_what_it_shows():
    warm_up()
    image = draw_chart(*BY_COUNTRY, Chart(type="bar"), "Limited to your access")
    assert pixels(image).shape == (675, 1200, 3)
    assert image.name == "revenue-by-country.png"
    assert image.alt == f"Bar chart: Revenue by country. Limited to your access. {YEAR}. USA $300.00; France $100.00."


@pytest.mark.parametrize(("kind", "axis"), [("bar", 0), ("horizontal_bar", 1)])
def test_bars_are_as_long_as_their_values(kind, axis):
    lengths = painted(draw_chart(*BY_COUNTRY, Chart(type=kind)), PALETTE[0]).sum(axis=axis)
    first, *_, last = lengths[lengths > 0]
    assert first / last == pytest.approx(3, rel=0.02)


def test_slices_are_as_large_as_their_shares():
    image = draw_chart(*BY_COUNTRY, Chart(type="pie"))
    assert painted(image, PALETTE[0]).sum() / painted(image, PALETTE[1]).sum() == pytest.approx(3, rel=0.03)


def test_a_negative_bar_hangs_from_where_the_others_stand():
    result = metric("team, profit:float", [("A", 4), ("B", -2)])
    (up,), (down,) = (shapes(result, Chart(), "bars", colour)[0] for colour in (PALETTE[0], NEGATIVE))
    assert up[3] == down[1]
    assert up[3] - up[1] == pytest.approx(2 * (down[3] - down[1]))


def test_parts_of_a_stack_stand_on_each_other_under_their_total():
    result, chart = metric("team, revenue:float, cost:float", [("A", 6, 2), ("B", 3, 1)]), Chart(type="stacked_bar")
    lower, upper = (shapes(result, chart, "bars", colour)[-1] for colour in PALETTE[:2])
    assert list(upper[:, 3]) == list(lower[:, 1])
    assert {"$8.00", "$4.00"} <= set(texts(result, chart))


def test_a_partial_period_is_marked_and_named():
    result = metric(
        "month:date, revenue:float", [(month, 5) for month in months(4)], grain="month", partial=("2023-04-01",)
    )
    assert len(shapes(result, Chart(type="bar"), "bars", paler(PALETTE[0]))[0]) == 1
    assert len(shapes(result, Chart(type="line"), "dots", PAPER)[0]) == 1
    assert "Hollow dot: April 2023 is only partly covered." in texts(result, Chart(type="line"))


def test_a_line_breaks_where_a_period_is_missing():
    result = metric(
        "month:date, revenue:float", [(month, 5) for month in months(6) if month != "2023-03-01"], grain="month"
    )
    (line,) = shapes(result, Chart(type="line"), "line", PALETTE[0])
    assert list(np.isnan(line[:, 0])) == [False, False, True, False, False, False, True]


def test_one_spike_among_a_hundred_thousand_points_survives():
    result = sql("day:date, n:integer", [(day, 1000 if at == 54_321 else 1) for at, day in enumerate(days(100_000))])
    (line,) = shapes(result, Chart(type="line"), "line", PALETTE[0])
    assert len(line) < 3000
    assert np.nanmax(line[:, 1]) - np.nanmin(line[:, 1]) > 300


def test_labels_are_written_as_they_are():
    assert {"$", "$$", "$x^2$", "(no value)", "(empty)", "東京"} <= set(texts(GALLERY["bar-odd-labels"][0], Chart()))


def test_a_capped_result_says_so_in_the_picture():
    result = sql("country, n:integer", [("A", 1), ("B", 2)], row_count=1200)
    assert "Drawn from only the first 2 of 1,200 rows." in texts(result, Chart(type="bar"))


def test_the_title_does_not_name_a_measure_that_is_not_drawn():
    result = metric("team, revenue:float, cost:float", [("A", 6, 2), ("B", 3, 1)], title="Revenue and cost by team")
    assert texts(result, Chart(y=("cost",)))[0] == "Cost by team"


def test_each_tile_has_the_format_of_its_measure():
    assert {"$12.3M", "8,312", "31.4%"} <= set(texts(GALLERY["kpi"][0], Chart()))


@pytest.mark.parametrize(
    ("count", "kind", "footnote"),
    [
        (8, "line", "Not drawn, as only partly covered: August 2023 ($3.00)."),
        (8, "bar", "Paler: August 2023 is only partly covered."),
        (4, "line", "Hollow dot: April 2023 is only partly covered."),
    ],
)
def test_a_long_line_stops_at_its_last_full_period(count, kind, footnote):
    rows = zip(months(count), [*[90] * (count - 1), 3], strict=True)
    result = metric("month:date, revenue:float", rows, grain="month", partial=months(count)[-1:])
    alt = compose(*result, Chart(type=kind)).alt
    assert footnote in alt
    assert ("(partial)" in alt) != footnote.startswith("Not drawn")
