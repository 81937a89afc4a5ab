"""A brief as the parts of a message: its words, each result's figures, and each chart."""

from collections.abc import Collection

from a2a.helpers import new_data_part, new_raw_part, new_text_part
from a2a.types import Part

from bots.api.documents import ResultDocument
from bots.api.route import JSON
from core.data.rows import Cell
from core.missions.results import Result
from scheduler.preparation import in_words
from scheduler.published import Called

TEXT, PNG = "text/plain", "image/png"
MEDIA_TYPES = (TEXT, JSON, PNG)

_MOST_ROWS = 1000
_LARGEST_EXACT = 2**53


def parts_of(called: Called, wanted: Collection[str]) -> list[Part]:
    """A message cannot be empty, so the words stand in where there is nothing of the types wanted."""
    results, sections = (called.brief.results, called.brief.all_sections) if called.brief else ((), ())
    charts = {section.result.id: section.reply.image for section in sections if section.reply.image}
    parts = [new_data_part(_figures(each, each.id in charts), JSON) for each in results] if JSON in wanted else []
    for result_id, image in charts.items() if PNG in wanted else ():
        parts.append(chart := new_raw_part(image.png, PNG, image.name))
        chart.metadata.update({"result": result_id, "alt": image.alt})
    words = new_text_part(in_words(called), TEXT)
    return [words, *parts] if TEXT in wanted or not parts else parts


def _figures(result: Result, charted: bool) -> dict[str, object]:
    document = ResultDocument.of(result, charted=charted, limit=_MOST_ROWS)
    rows = [[_exact(cell) for cell in row] for row in document.rows]
    about = {"title": result.shape.title, "period": result.shape.period}
    return about | document.model_dump(mode="json", exclude={"rows"}) | {"rows": rows}


def _exact(cell: Cell) -> Cell:
    """A data part holds every number as a double."""
    return str(cell) if isinstance(cell, int) and abs(cell) > _LARGEST_EXACT else cell
