"""Colours and type sizes. Sizes are in pixels of a picture that a phone shows at about a third of its width."""

from matplotlib.colors import to_hex, to_rgb

from core.rendering.drawing.lettering import Font

WIDTH, HEIGHT, MARGIN = 1200, 675, 44

PAPER, INK, MUTED, GRID, TILE = "#ffffff", "#1a1d21", "#5c636b", "#e1e4e8", "#f3f5f7"
# From the palettes of Okabe and Ito and of Paul Tol, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#ddcc77")
NEGATIVE, OTHER = "#d55e00", "#b4b9bf"

TITLE, SUBTITLE, NOTE = Font(38, bold=True), Font(25), Font(22)
LABEL, STRONG, SMALL = Font(24), Font(24, bold=True), Font(21)


def paler(colour: str) -> str:
    return _mixed(colour, PAPER, 0.6)


def as_lettering(colour: str) -> str:
    """Dark enough to be read on white."""
    return _mixed(colour, INK, 0.35) if _is_light(colour) else colour


def lettering_on(colour: str) -> str:
    return INK if _is_light(colour) else PAPER


def _is_light(colour: str) -> bool:
    red, green, blue = to_rgb(colour)
    return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5


def _mixed(colour: str, other: str, share: float) -> str:
    red, green, blue = (a + (b - a) * share for a, b in zip(to_rgb(colour), to_rgb(other), strict=True))
    return to_hex((red, green, blue))
