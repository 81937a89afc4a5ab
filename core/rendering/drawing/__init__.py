"""Charts as PNG images. Importing this package does not load matplotlib; drawing does."""

from collections.abc import Sequence

from core.data.rows import Column, Rows
from core.rendering.chart import Chart
from core.rendering.drawing.panel import Panel
from core.rendering.reply import Image
from core.semantic.answer_shape import AnswerShape, Measure


def draw_chart(rows: Rows, shape: AnswerShape, chart: Chart, note: str = "") -> Image:
    """`note` joins the subtitle, so that a picture that is forwarded still says "Limited to your access"."""
    from core.rendering.drawing.picture import compose

    return compose(rows, shape, chart, note).image()


def draw_grid(title: str, subtitle: str, panels: Sequence[Panel]) -> Image:
    from core.rendering.drawing.grid import compose_grid

    return compose_grid(title, subtitle, panels)


def warm_up() -> None:
    """Load the libraries, fonts and currency names, so that the first real chart is as quick as the rest."""
    columns = (Column("month", "DATE", "date"), Column("revenue", "INTEGER", "integer"))
    rows = Rows(columns, (("2024-01-01", 1), ("2024-02-01", 2)), 2)
    draw_chart(rows, AnswerShape(measures={"revenue": Measure("currency")}, currency="USD"), Chart(type="line"))
