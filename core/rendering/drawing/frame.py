"""What stands around every chart: its title, subtitle, legend and footnotes."""

from collections.abc import Iterable, Sequence

from core.rendering.drawing.canvas import Box, Canvas
from core.rendering.drawing.lettering import Font
from core.rendering.drawing.theme import HEIGHT, INK, LABEL, MARGIN, MUTED, NOTE, SUBTITLE, TITLE, WIDTH

ROOM = WIDTH - 2 * MARGIN
_LEAST_BODY = 400


class Frame:
    """Filled from the top down. The picture grows taller rather than squeeze its chart."""

    def __init__(self, title: str, subtitle: str, note: str) -> None:
        self.canvas = Canvas()
        self.footnotes: list[str] = []
        self._y: float = MARGIN - 10
        font = TITLE if TITLE.width(title) <= ROOM else Font(32, bold=True)
        self._paragraph(font.wrapped(title, ROOM, 2, is_prose=True), font, INK)
        together = " · ".join(filter(None, (subtitle, note)))
        for text in [together] if SUBTITLE.width(together) <= ROOM else [subtitle, note]:
            if text:
                self._paragraph(SUBTITLE.wrapped(text, ROOM, 3, is_prose=True), SUBTITLE, MUTED)
        self._y += 12

    def legend(self, entries: Iterable[tuple[str, str]]) -> None:
        x: float = MARGIN
        for name, colour in entries:
            text = LABEL.fitted(name, ROOM / 2 - 60)
            if x + 28 + LABEL.width(text) > WIDTH - MARGIN:
                x, self._y = MARGIN, self._y + 34
            self.canvas.bars([x, self._y + 8, x + 20, self._y + 28], colour)
            self.canvas.write(text, x + 28, self._y + 18)
            x += LABEL.width(text) + 56
        self._y += 40

    def body(self, height: float | None = None, at_least: float = _LEAST_BODY) -> Box:
        """The room for the chart itself, which by default is what is left. This writes the footnotes."""
        lines = NOTE.wrapped(" ".join(self.footnotes), ROOM, 5, is_prose=True) if self.footnotes else []
        top, below = self._y + 12, len(lines) * NOTE.line_height + 14 * bool(lines) + MARGIN - 14
        bottom = top + (height or max(HEIGHT - top - below, at_least))
        self._y = bottom + 14
        self._paragraph(lines, NOTE, MUTED)
        self.canvas.height = round(bottom + below)
        return Box(MARGIN, top, WIDTH - MARGIN, bottom)

    def _paragraph(self, lines: Sequence[str], font: Font, colour: str) -> None:
        for line in lines:
            self.canvas.write(line, MARGIN, self._y + font.line_height / 2, font, colour)
            self._y += font.line_height
