"""The description of a chart, and the rules that choose and complete one."""

import contextlib

import pydantic

from core.data.rows import Rows
from core.errors import Refusal
from core.rendering.chart_rules import MOST_FLAT_BARS, MOST_MEASURES, Choice, checked, lies_flat
from core.rendering.fields import Field
from core.rendering.formats import listed, one_line
from core.rendering.outline import Outline, share_a_scale
from core.semantic.answer_shape import AnswerShape, ChartType

_MOST_ALTERNATIVES = 12
_MOST_UNRANKED_BARS = 40
_FEWEST_DOTS = 8
_MOST_SERIES_OFFERED = 8
TYPE_NAMES: dict[ChartType, str] = {
    "bar": "Bar chart",
    "horizontal_bar": "Horizontal bars",
    "grouped_bar": "Grouped bars",
    "stacked_bar": "Stacked bars",
    "line": "Line chart",
    "area": "Area chart",
    "pie": "Pie chart",
    "scatter": "Scatter plot",
    "kpi": "Number tiles",
}


class Chart(pydantic.BaseModel):
    """How to draw a result. Whatever is left out is chosen to suit the data."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")

    type: ChartType | None = pydantic.Field(None, description="bar turns horizontal or grouped where that reads better")
    x: str | None = pydantic.Field(None, description="Column of categories or dates; of numbers for scatter")
    y: tuple[str, ...] = pydantic.Field((), description="Columns of numbers to plot")
    series: str | None = pydantic.Field(None, description="Column that splits one y into a line or colour per value")


def choose_chart(rows: Rows, shape: AnswerShape, wanted: Chart | None = None) -> Chart | None:
    """A complete description. Unasked, None if a table serves better; asked, a Refusal if it would mislead."""
    outline = Outline(rows, shape)
    if wanted is not None:
        return _described(complete(outline, wanted))
    if rows.truncated or not _worth_a_picture(outline):
        return None
    try:
        return _described(complete(outline, Chart()))
    except Refusal:
        return None


def alternatives(rows: Rows, shape: AnswerShape, chart: Chart | None) -> tuple[tuple[str, Chart], ...]:
    """Other charts that suit these rows, each with its label for a menu."""
    outline = Outline(rows, shape)
    try:
        is_a_list = outline.size > 1 and bool(outline.labels) and not outline.is_summary
        current = complete(outline, chart or Chart(type="scatter" if is_a_list else None))
    except Refusal:
        return ()
    offered: dict[Chart, str] = {}
    for label, wanted in _variations(outline, current):
        with contextlib.suppress(Refusal):
            choice = complete(outline, wanted)
            if chart is None or choice != current:
                offered.setdefault(_described(choice), one_line(label or TYPE_NAMES[choice.type], 70))
    return tuple((label, other) for other, label in offered.items())[:_MOST_ALTERNATIVES]


def complete(outline: Outline, wanted: Chart) -> Choice:
    if not outline.size:
        raise Refusal("There are no rows to draw.")
    x, series = (_find(outline, name) if name else None for name in (wanted.x, wanted.series))
    y = tuple(dict.fromkeys(_find(outline, name) for name in wanted.y))
    if wanted.type == "horizontal_bar" and x and x.role == "measure" and len(y) == 1 and y[0].role != "measure":
        x, y = y[0], (x,)  # the axes were named as they lie on the page
    spare = [field for field in outline.measures if field.known and field not in (x, series, *y)]
    keys = sorted((key for key in outline.keys if key not in (x, series, *y)), key=_fitness_for_x)
    kind = wanted.type
    if kind == "scatter" or (
        kind is None and not outline.labels and _is_a_cloud(outline, x or next(iter(spare), None))
    ):
        x = x or (spare.pop(0) if len(spare) + len(y) > 1 and spare else next(iter(keys), None))
        return checked(outline, Choice("scatter", x, y or tuple(spare[:1]), series or _colouring(outline, keys, x)))
    joined = outline.joined_key
    if joined and not series and kind != "stacked_bar" and (x is None or _is_ambiguous(outline, x)):
        x = joined
    elif x is None and keys:
        x = keys.pop(0)
    elif x is None and outline.size > 1 and len(spare) + len(y) > 1 and spare:
        x = spare.pop(0)
    if x and not series and keys and len(y) < 2 and not outline.tells_apart([x]):
        series = next((key for key in keys if outline.tells_apart([x, key])), keys[0])
    if kind is None and outline.size == 1:
        kind = "kpi"
    if not y:
        spare.sort(key=lambda field: field is not outline.lead)
        alone = series or (x and (kind == "pie" or (kind == "kpi" and outline.size > 1)))
        y = tuple(spare[: 1 if alone else 8 if x is None or kind in ("kpi", "stacked_bar") else MOST_MEASURES])
        if x and len(y) > 3 and kind != "kpi" and not share_a_scale(y):
            y = y[:3]
    choice = Choice(kind or _natural_type(outline, x, y, series), x, y, series)
    return checked(outline, choice._replace(type=_bar_type(outline, choice)))


def _worth_a_picture(outline: Outline) -> bool:
    if outline.lead is None:
        return False
    if outline.size == 1:
        return 2 <= len(outline.measures) <= 8 and (outline.is_metric or not outline.labels)
    if not outline.labels:
        return len(outline.measures) == 2 and (
            outline.size >= _FEWEST_DOTS or not _is_a_cloud(outline, outline.fields[0])
        )
    if not outline.is_summary:
        return False
    if len(outline.keys) > 1 and outline.joined_key is None:
        return outline.is_crossed
    key = outline.joined_key or outline.keys[0]
    is_ranked = outline.is_metric or outline.lead.direction is not None
    is_series = key.is_sequence and (key.role != "category" or key.direction is not None)
    return is_ranked or is_series or outline.size <= _MOST_UNRANKED_BARS


def _is_a_cloud(outline: Outline, x: Field | None) -> bool:
    """Of numbers alone: false when the first is what they were grouped by, as in a count by rating."""
    if x is None or outline.size == 1:
        return False
    return not (x.column.kind == "integer" and x.direction == "rising" and outline.tells_apart([x]))


def _is_ambiguous(outline: Outline, x: Field) -> bool:
    return x in outline.keys and not outline.tells_apart([x])


def _fitness_for_x(key: Field) -> tuple[int, int]:
    return {"time": 0, "step": 0, "category": 1}.get(key.role, 2), -len(key.distinct)


def _colouring(outline: Outline, keys: list[Field], x: Field | None) -> Field | None:
    return next((key for key in keys if key is not x and 1 < len(key.distinct) <= min(6, outline.size // 2)), None)


def _natural_type(outline: Outline, x: Field | None, y: tuple[Field, ...], series: Field | None) -> ChartType:
    if x and x.role != "category" and outline.runs_in_order(x):
        most_bars = 3 if series or (x.role == "time" and x.grain in (None, "day", "week", "month")) else 8
        if len(x.distinct) > (most_bars if series or x.role == "time" else 31):
            return "line"
    stacks = (
        series
        and len(series.distinct) > 3
        and all(field.additive and min(field.known) >= 0 for field in y if field.known)
    )
    return "stacked_bar" if stacks else "bar"


def _bar_type(outline: Outline, choice: Choice) -> ChartType:
    if choice.type not in ("bar", "grouped_bar", "stacked_bar"):
        return choice.type
    if choice.x and (choice.series or len(choice.y) > 1):
        return "stacked_bar" if choice.type == "stacked_bar" else "grouped_bar"
    return "horizontal_bar" if lies_flat(outline, choice) else "bar"


def _variations(outline: Outline, current: Choice) -> list[tuple[str, Chart]]:
    """Charts to try, with a label where the name of the type would not do."""
    now, x, series = _described(current), current.x, current.series
    kinds: list[ChartType] = ["bar", "horizontal_bar"]
    if outline.size == 1:
        kinds = ["kpi", "bar"] if len(current.y) > 1 else ["kpi"]
    elif x and outline.runs_in_order(x):
        kinds = ["line", "area", *(kinds if len(x.distinct) <= MOST_FLAT_BARS else kinds[:1])]
    if current.y[0].additive and series:
        kinds.append("stacked_bar")
    if outline.size > 1 and len(current.y) == 1:
        has_few_parts = outline.size <= _MOST_SERIES_OFFERED or (current.y[0].additive and x and x.role != "time")
        kinds += ["pie", "kpi"] if has_few_parts else []
    if current.type == "scatter":
        assert x
        found = [("", now), ("Swap the axes", now.model_copy(update={"x": now.y[0], "y": (x.name,)}))]
        found += [("", Chart(type="bar"))] * outline.is_summary
    else:
        found = [("", now.model_copy(update={"type": kind})) for kind in kinds]
    filled = [field for field in outline.measures if field.known and field is not x]
    if len(filled) > 1 and outline.size >= _FEWEST_DOTS and current.type != "scatter":
        found.append((f"{filled[1].heading} against {filled[0].label}", Chart(type="scatter")))
    if x and series and len(x.distinct) <= _MOST_SERIES_OFFERED:
        found.append((f"By {series.label}, split by {x.label}", Chart(x=series.name, y=now.y, series=x.name)))
    if len(filled) > 1 and outline.size > 1:
        found += [(f"Show {field.label}", now.model_copy(update={"y": (field.name,)})) for field in filled[:4]]
        found.append(("Show the measures together", Chart(x=now.x, y=tuple(field.name for field in filled[:3]))))
    others = [field for field in outline.labels if field is not x and outline.size > 1 and outline.tells_apart([field])]
    return found + [(f"By {field.label}", Chart(x=field.name, y=now.y)) for field in others[:3] if outline.is_summary]


def _find(outline: Outline, name: str) -> Field:
    matches = [field for field in outline.fields if field.name.casefold() == name.casefold()]
    if not matches and outline.joined_key and name == outline.joined_key.name:
        return outline.joined_key
    if not matches:
        names = listed([one_line(field.name, 40) for field in outline.fields], most=12)
        raise Refusal(f"The result has no column “{one_line(name, 40)}”. It has {names}.")
    return min(matches, key=lambda field: field.name != name)


def _described(choice: Choice) -> Chart:
    x, series = (field.name if field else None for field in (choice.x, choice.series))
    return Chart(type=choice.type, x=x, y=tuple(field.name for field in choice.y), series=series)
