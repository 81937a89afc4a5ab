"""One model call for better names, synonyms and descriptions. The model sees no values, and cannot touch the SQL."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from core.actions.action import Call
from core.agent.models import Models
from core.data.catalog import VisibleTable
from core.errors import Refusal
from core.features.modelling.naming import Namebook
from core.features.proposals.draft import DimensionChange, Draft
from core.rendering.formats import one_line
from core.semantic.definitions import Definitions
from core.workspace.file import MetricEntry

Entry = TypeVar("Entry", MetricEntry, DimensionChange)

_MOST_CHARACTERS, _LONGEST, _MOST_SYNONYMS = 60_000, 300, 3


class _Lenient(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Wording(_Lenient):
    name: str = ""
    synonyms: tuple[str, ...] = ()
    description: str = ""


class Polish(_Lenient):
    metrics: dict[str, Wording] = {}
    dimensions: dict[str, Wording] = {}
    descriptions: dict[str, str] = {}


async def ask_for_polish(models: Models, call: Call, draft: Draft, tables: Sequence[VisibleTable]) -> Polish | None:
    """None if the model gives nothing usable at its one try."""
    columns = {visible.name: {column.name: column.type for column in visible.columns} for visible in tables}
    told = json.dumps({"tables": columns} | draft.model_dump(exclude_defaults=True), ensure_ascii=False)
    if len(told) > _MOST_CHARACTERS:
        return None
    messages = [
        {"role": "system", "content": files(__package__).joinpath("polishing.md").read_text(encoding="utf-8")},
        {"role": "user", "content": told},
    ]
    once = call.view.options.agent.model_copy(update={"max_retries": 0})
    try:
        text = (await models.complete(call, messages, (), once)).text
        return Polish.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except (Refusal, ValidationError):
        return None


def polished(draft: Draft, polish: Polish, existing: Definitions, tables: Sequence[VisibleTable]) -> Draft:
    """Takes only what fits: names that are free, and descriptions of what is there."""
    names = Namebook(existing)
    drafted: dict[str, MetricEntry | DimensionChange] = {**draft.metrics, **draft.dimensions}
    names.take_all(word for name, entry in drafted.items() for word in (name, *entry.synonyms))
    places = {v.name for v in tables} | {f"{v.name}.{column.name}" for v in tables for column in v.columns}
    texts = {place: one_line(text, _LONGEST) for place, text in polish.descriptions.items() if place in places}
    return Draft(
        joins=draft.joins,
        metrics=dict(_reworded(*each, polish.metrics, names) for each in draft.metrics.items()),
        dimensions=dict(_reworded(*each, polish.dimensions, names) for each in draft.dimensions.items()),
        descriptions=draft.descriptions | {place: text for place, text in texts.items() if text},
    )


def _reworded(name: str, entry: Entry, wordings: Mapping[str, Wording], names: Namebook) -> tuple[str, Entry]:
    wording: Wording = wordings.get(name, Wording())
    better = names.take(wording.name) or name
    synonyms = (*entry.synonyms, *names.take_all(wording.synonyms[:_MOST_SYNONYMS]))
    description = one_line(wording.description, _LONGEST) or entry.description
    return better, entry.model_copy(update={"synonyms": synonyms, "description": description})
