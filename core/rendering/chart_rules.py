"""What a chart needs of its data in order to be drawn honestly."""

from typing import NamedTuple

from rich.cells import cell_len

from core.errors import Refusal
from core.rendering.fields import Field
from core.rendering.outline import Outline, share_a_scale
from core.semantic.answer_shape import ChartType

MOST_MEASURES = 6
MOST_TILES = 8
MOST_FLAT_BARS = 25
_MOST_PANELS = 3
_MOST_UPRIGHT_BARS = 8
_LETTERS_ACROSS = 72
_LARGEST = 1e200


class Choice(NamedTuple):
    """A chart with its columns looked up. Without `x`, the measures of a single row are its categories."""

    type: ChartType
    x: Field | None
    y: tuple[Field, ...]
    series: Field | None


def lies_flat(outline: Outline, choice: Choice) -> bool:
    """Whether bars run sideways, because their labels would not fit under them."""
    x = choice.x
    if choice.type == "horizontal_bar":
        return True
    if x and outline.runs_in_order(x):
        if x.role != "category" or len(x.distinct) > MOST_FLAT_BARS:
            return False
    elif (len(x.distinct) if x else len(choice.y)) > _MOST_UPRIGHT_BARS:
        return True
    labels = [x.written(cell, brief=True) for cell in x.distinct] if x else [field.label for field in choice.y]
    return any(cell_len(label) > min(16, _LETTERS_ACROSS // len(labels)) for label in labels)


def needs_panels(choice: Choice) -> bool:
    """Whether each measure gets an axis of its own."""
    if choice.x is None or len(choice.y) < 2 or choice.type in ("kpi", "stacked_bar"):
        return False
    return choice.type == "area" or not share_a_scale(choice.y)


def checked(outline: Outline, choice: Choice) -> Choice:
    _check_measures(choice)
    if choice.type == "scatter":
        _check_scatter(choice)
        return choice
    _check_keys(outline, choice)
    if choice.type in ("pie", "stacked_bar") or (choice.type == "area" and choice.series):
        _check_parts(outline, choice)
    if choice.type == "kpi" and (choice.series or outline.size * len(choice.y) > MOST_TILES):
        raise Refusal(f"Number tiles show up to {MOST_TILES} figures, with one breakdown at most. Try a bar chart.")
    return choice


def _check_measures(choice: Choice) -> None:
    if not choice.y:
        raise Refusal("This result has no amounts to draw. Ask for a count, a sum or an average.")
    for field in choice.y:
        if not field.column.is_number:
            raise Refusal(f"{field.heading} does not hold numbers, so it cannot be plotted. Choose another column.")
    for field in filter(None, (choice.x, *choice.y)):
        if field.column.is_number and field.largest > _LARGEST:
            raise Refusal(f"Some values of {field.label} are too large to draw. Filter them out.")
    if not any(field.known for field in choice.y):
        raise Refusal(f"There are no values of {choice.y[0].label} to draw.")
    if choice.x in choice.y or choice.series in choice.y or (choice.x and choice.x is choice.series):
        raise Refusal("A column can play only one part in a chart. Choose different ones for x, y and series.")
    if choice.series and len(choice.y) > 1:
        raise Refusal(f"A chart split by {choice.series.label} can show one measure. Choose one.")
    most = _MOST_PANELS if needs_panels(choice) else MOST_TILES
    if len(choice.y) > most:
        raise Refusal(f"One chart can show up to {most} of these measures. Choose fewer.")


def _check_scatter(choice: Choice) -> None:
    x, y = choice.x, choice.y
    if x is None or len(y) != 1 or not (x.column.is_number or x.role == "time"):
        raise Refusal("A scatter plot needs two columns of numbers, one for each axis. Try a bar chart.")
    if not any(a is not None and b is not None for a, b in zip(x.cells, y[0].cells, strict=True)):
        raise Refusal(f"No row has both {x.label} and {y[0].label}, so there is nothing to draw.")


def _check_keys(outline: Outline, choice: Choice) -> None:
    x, series = choice.x, choice.series
    if x is None:
        if outline.size > 1 or series or choice.type in ("line", "area") or (choice.type, len(choice.y)) == ("pie", 1):
            raise Refusal("That chart needs a breakdown, such as by month or by country. Ask for one.")
        if choice.type != "kpi" and not share_a_scale(choice.y):
            raise Refusal("These figures differ too much in unit or size to share a chart. Try number tiles.")
    elif not outline.tells_apart([x, series] if series else [x]):
        keys = f"{x.label} and {series.label}" if series else x.label
        raise Refusal(f"Several rows have the same {keys}, so they would hide each other. Group by {keys} first.")
    elif not any(a is not None and b is not None for y in choice.y for a, b in zip(x.cells, y.cells, strict=True)):
        raise Refusal(f"No row has both {x.label} and {choice.y[0].label}, so there is nothing to draw.")


def _check_parts(outline: Outline, choice: Choice) -> None:
    """Slices and stacks say that their parts add up to a whole."""
    name = {"pie": "a pie chart", "area": "stacked areas"}.get(choice.type, "stacked bars")
    instead = "Try a line chart." if choice.type == "area" else "Try a plain bar chart."
    for field in choice.y:
        if field.additive is False:
            raise Refusal(f"The values of {field.label} do not add up to a whole, so {name} would mislead. {instead}")
        if choice.type != "stacked_bar" and min(field.known, default=0) < 0:
            raise Refusal(f"Some values of {field.label} are negative, which {name} cannot show. {instead}")
    if len({field.style.format for field in choice.y}) > 1:
        raise Refusal(f"These measures have different units, so {name} would mislead. {instead}")
    if outline.rows.truncated:
        raise Refusal(f"Only some of the rows were kept, so {name} would mislead. {instead}")
    if choice.type == "pie":
        if choice.series or (choice.x and len(choice.y) > 1):
            raise Refusal("A pie chart shows one measure with one breakdown. Try stacked bars.")
        if not any(field.largest for field in choice.y):
            raise Refusal("Every value is zero, so a pie chart would be empty. Try a bar chart.")
