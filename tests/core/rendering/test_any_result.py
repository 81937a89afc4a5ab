"""Whatever a query returns is worded, previewed and written, and every chart on offer can be drawn."""

from datetime import date, datetime
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.data.rows import Column, Rows
from core.errors import Refusal
from core.rendering.chart import Chart, alternatives, choose_chart
from core.rendering.drawing.picture import compose
from core.rendering.drawing.theme import WIDTH
from core.rendering.files import csv_file, xlsx_file
from core.rendering.tables import as_text, preview
from core.rendering.wording import findings, headline
from core.semantic.answer_shape import AnswerShape, ChartType, Measure
from tests.core.rendering.results import months

CELLS = {
    "integer": st.integers(-3, 9) | st.integers(2020, 2024) | st.integers(-(2**127), 2**127),
    "float": st.floats(0, 100) | st.floats(allow_nan=False, allow_infinity=False),
    "decimal": st.decimals(-(10**20), 10**20, places=4).map(str),
    "boolean": st.booleans(),
    "date": st.sampled_from(months(5)) | st.dates().map(date.isoformat) | st.just("0044-03-15 (BC)"),
    "timestamp": st.datetimes().map(datetime.isoformat),
    "text": st.sampled_from(["a", "b", "", "2023-01", "2023-02-31", "Mon", "1-5", "W" * 90]) | st.text(max_size=12),
}
NAMES = st.sampled_from(["name", "id", "year", "month", "revenue", "avg_price", "n", "rank", "_", "count_star()"])


@st.composite
def results(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), max_size=2))
    kinds += draw(st.lists(st.sampled_from(["integer", "float", "decimal"]), min_size=1, max_size=2))
    columns = tuple(Column(draw(NAMES), kind.upper(), kind) for kind in kinds)
    row = st.tuples(*(CELLS[kind] | st.none() for kind in kinds))
    rows = tuple(draw(st.lists(row, max_size=12, unique_by=lambda cells: cells[: max(1, len(cells) - 1)])))
    measure = st.builds(Measure, st.sampled_from(["number", "currency", "percent"]), st.booleans())
    known = st.builds(
        AnswerShape,
        measures=st.fixed_dictionaries({columns[-1].name: measure}),
        grain=st.sampled_from([None, "month"]),
        partial=st.sampled_from([(), ("2023-02-01",)]),
        top=st.sampled_from([None, None, 12]),
        ascending=st.booleans(),
        currency=st.just("EUR"),
    )
    return Rows(columns, rows, len(rows) * draw(st.sampled_from([1, 1, 1, 2]))), draw(st.just(AnswerShape()) | known)


@pytest.mark.filterwarnings("error")
@settings(max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(results())
def test_any_result_is_rendered(result):
    sentences = (headline(*result), *findings(*result))
    assert len(sentences) <= 4
    assert all(sentence.endswith(".") and "\n" not in sentence for sentence in sentences)
    assert len(as_text(preview(*result)).split("\n")) >= 2 + min(len(result[0].rows), 2)
    assert csv_file(result[0], "").content and xlsx_file(*result, "").content

    chosen = choose_chart(*result)
    charts = {chosen, *(chart for _, chart in alternatives(*result, chosen))}
    for kind in get_args(ChartType):
        try:
            charts.add(choose_chart(*result, Chart(type=kind)))
        except Refusal as refusal:
            assert str(refusal).endswith(".")
    for chart in charts - {None}:
        assert choose_chart(*result, chart) == chart
        canvas = compose(*result, chart).canvas
        for text in canvas.texts:
            assert (
                0 <= text.box.left <= text.box.right <= WIDTH and 0 <= text.box.top <= text.box.bottom <= canvas.height
            )
