"""All that shows one result: its headline, its chart or table, its findings and its file. Made in a worker."""

from dataclasses import dataclass

from core.data.rows import Rows
from core.errors import Refusal
from core.rendering import drawing
from core.rendering.chart import Chart, alternatives, choose_chart
from core.rendering.files import csv_file
from core.rendering.localised import local_headline
from core.rendering.outline import Outline
from core.rendering.reply import Reply
from core.rendering.tables import preview
from core.rendering.taste import Taste, suits
from core.rendering.wording import caveats, findings, headline
from core.semantic.answer_shape import AnswerShape

LIMITED = "Limited to your access"

_READABLE_POINTS = 12
"""Beyond this many rows, a chart no longer shows every figure, so the file comes with it."""
_SHOWN_WHOLE = 15
"""A table this short is not cut for the sake of a few rows."""


@dataclass(frozen=True)
class Exhibit:
    reply: Reply
    other_charts: tuple[tuple[str, Chart], ...]


def exhibit(
    rows: Rows, shape: AnswerShape, wanted: Chart | None, *, as_table: bool, limited: bool, taste: Taste | None = None
) -> Exhibit:
    taste = taste or Taste()
    chart, setback = (None, ()) if as_table or not rows.rows else _chart(rows, shape, wanted)
    if chart and not wanted and taste.chart and suits(taste.chart, Outline(rows, shape), chart):
        chart = None if taste.chart == "table" else choose_chart(rows, shape, Chart(type=taste.chart))
    local = None if taste.locale.startswith("en") else local_headline(rows, shape, taste.locale, limited)
    tell = caveats if taste.short or local else findings
    image = drawing.draw_chart(rows, shape, chart, LIMITED if limited else "") if chart else None
    in_headline = not rows.rows or (
        len(rows.rows) == 1 and 1 in (len(rows.columns), len(shape.measures)) and not as_table
    )
    short = rows.row_count <= _SHOWN_WHOLE
    attach = len(rows.rows) > (_READABLE_POINTS if image else 1)
    reply = Reply(
        text=local or headline(rows, shape, limited, charted=image is not None),
        image=image,
        table=None if image or in_headline else preview(rows, shape, _SHOWN_WHOLE if short else 10),
        findings=(*setback, *(() if as_table else tell(rows, shape)))[:3],
        files=(csv_file(rows, shape.title).model_copy(update={"optional": True}),) if attach else (),
    )
    return Exhibit(reply, alternatives(rows, shape, chart))


def warm_up() -> None:
    Reply(text="")  # builds its validators
    drawing.warm_up()


def _chart(rows: Rows, shape: AnswerShape, wanted: Chart | None) -> tuple[Chart | None, tuple[str, ...]]:
    """A chart that would mislead gives way to one that suits, with a line saying why."""
    try:
        return choose_chart(rows, shape, wanted), ()
    except Refusal as refusal:
        return choose_chart(rows, shape), (str(refusal),)
