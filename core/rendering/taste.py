"""How one person likes results shown."""

from dataclasses import dataclass
from typing import Literal

from core.errors import Refusal
from core.rendering.chart import Chart, complete
from core.rendering.outline import Outline

ChartStyle = Literal["bar", "horizontal_bar", "line", "area", "pie", "table"]

_MOST_BARS_OVER_TIME = 36
_MOST_SLICES = 8


@dataclass(frozen=True)
class Taste:
    chart: ChartStyle | None = None
    short: bool = False
    locale: str = "en"


def suits(style: ChartStyle, outline: Outline, usual: Chart) -> bool:
    """Whether a style can stand in for the chart that Sayso would draw. Time runs across, and only time makes lines."""
    if style == "table":
        return True
    if usual.type in ("kpi", "scatter"):
        return False
    try:
        x = complete(outline, Chart(type=style)).x
    except Refusal:
        return False
    if x and x.role != "category" and outline.runs_in_order(x):
        return style in ("line", "area") or (style == "bar" and len(x.distinct) <= _MOST_BARS_OVER_TIME)
    return style in ("bar", "horizontal_bar") or (style == "pie" and outline.size <= _MOST_SLICES and outline.is_whole)
