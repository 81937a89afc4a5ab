"""Puts a chart together: its words, its marks and its alt text."""

from dataclasses import dataclass

from core.data.rows import Rows
from core.rendering.chart import TYPE_NAMES, Chart, complete
from core.rendering.chart_rules import Choice, lies_flat
from core.rendering.drawing.alt_text import describe_plot, describe_scatter
from core.rendering.drawing.bars import draw_flat_bars, draw_upright_bars
from core.rendering.drawing.canvas import Canvas
from core.rendering.drawing.frame import Frame
from core.rendering.drawing.lines import draw_lines
from core.rendering.drawing.pie import draw_pie
from core.rendering.drawing.plot import Plot, arrange
from core.rendering.drawing.scatter import draw_scatter
from core.rendering.drawing.tiles import draw_tiles
from core.rendering.formats import capitalised, file_name, listed, one_line
from core.rendering.outline import Outline
from core.rendering.reply import Image
from core.semantic.answer_shape import AnswerShape

_LONGEST_ALT_TEXT = 1000  # Slack's limit for an uploaded image


@dataclass(frozen=True)
class Picture:
    title: str
    alt: str
    canvas: Canvas

    def image(self) -> Image:
        return Image(
            name=file_name(self.title, "png"), png=self.canvas.png(), alt=self.alt, tips=tuple(self.canvas.tips)
        )


def compose(rows: Rows, shape: AnswerShape, chart: Chart, note: str = "") -> Picture:
    outline = Outline(rows, shape)
    choice = complete(outline, chart)
    title, note = _title(outline, choice), one_line(note)
    subtitle = _subtitle(outline, choice, title)
    frame = Frame(title, subtitle, note)
    if rows.truncated:
        frame.footnotes.append(f"Drawn from only the first {outline.size:,} of {rows.row_count:,} rows.")
    if choice.type == "scatter":
        draw_scatter(frame, outline, choice)
        description = describe_scatter(choice)
    else:
        plot = arrange(outline, choice)
        frame.footnotes += [*plot.notes, *_partial_periods(plot)]
        if choice.type in ("line", "area"):
            draw_lines(frame, plot)
        elif choice.type == "pie":
            draw_pie(frame, plot)
        elif choice.type == "kpi":
            draw_tiles(frame, plot)
        elif lies_flat(outline, choice):
            draw_flat_bars(frame, plot)
        else:
            draw_upright_bars(frame, plot)
        description = describe_plot(plot)
    heading = ". ".join(filter(None, (f"{TYPE_NAMES[choice.type]}: {title}", note, subtitle)))
    alt = one_line(" ".join((f"{heading}.", *frame.footnotes, description)), _LONGEST_ALT_TEXT)
    return Picture(title, alt, frame.canvas)


def _title(outline: Outline, choice: Choice) -> str:
    """The result's own title, unless it names measures that this chart leaves out."""
    drawn = {choice.x, *choice.y}
    left_out = [field.label.casefold() for field in outline.measures if field not in drawn]
    title = one_line(outline.shape.title)
    if title and not any(label in title.casefold() for label in left_out):
        return title
    measures = capitalised(listed([field.label for field in choice.y]))
    if choice.type == "scatter" and choice.x:
        return f"{measures} against {choice.x.label}"
    keys = listed([key.label for key in (choice.x, choice.series) if key])
    return one_line(f"{measures} by {keys}") if keys else measures


def _subtitle(outline: Outline, choice: Choice, title: str) -> str:
    shape, parts = outline.shape, []
    if len(choice.y) == 1 and choice.x and choice.type != "scatter":
        (measure,) = choice.y
        if len(measure.label) > 2 and measure.label.casefold() not in title.casefold():
            parts.append(measure.label)
    if shape.top is not None and not title.startswith(("Top ", "Bottom ")):
        parts.append(f"{'bottom' if shape.ascending else 'top'} {shape.top}")
    parts += [shape.period, *shape.filters]
    return one_line(" · ".join(capitalised(part) for part in parts if part), 400)


def _partial_periods(plot: Plot) -> list[str]:
    notes = []
    for key in (plot.choice.x, plot.choice.series):
        if key and key.partial and (key is plot.choice.series or plot.partial.any()):
            is_unfilled = plot.choice.type in ("line", "area") and not plot.is_stacked
            cue = "Hollow dot: " if is_unfilled else "Paler: "
            if key is plot.choice.series or plot.choice.type in ("pie", "kpi"):
                cue = ""
            names = listed([key.written(cell) for cell in key.partial])
            verb = "is" if len(key.partial) == 1 else "are"
            notes.append(capitalised(f"{cue}{names} {verb} only partly covered."))
    return notes
