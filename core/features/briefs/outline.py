"""What a brief or a dashboard asks, without any of the answers, and how one is found."""

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, select

from core.access.policy import Footprint, Read
from core.actions.action import Call
from core.actions.recipes import Recipe
from core.features.briefs.shelf import Kind, Stored, by_id, on_show, stored_for
from core.missions.missions import own_mission
from core.missions.results import load_result
from core.rendering.formats import capitalised, one_line
from core.store.schema import turns
from core.workspace.view import View

MOST_PARTS = 12
LONGEST_TITLE = 80


class Outline(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    title: str
    parts: tuple[Recipe, ...]
    context: Footprint = frozenset()
    """All that the title could repeat."""

    @property
    def footprint(self) -> Footprint:
        """Of its own words, rather than of the rows that it gives."""
        return self.context.union(*(part.footprint for part in self.parts))

    def is_open_to(self, view: View) -> bool:
        return view.is_cleared(self.context) and any(part.is_open_to(view) for part in self.parts)

    def but(self, **changes: object) -> "Outline":
        return self.model_copy(update=changes)


def outline_of(stored: Stored) -> Outline:
    return Outline.model_validate_json(stored.outline)


def find_outline(tx: Connection, call: Call, words: str) -> Outline | None:
    """`words` is "this" or "this mission", or the name or id of a brief or a dashboard."""
    words = as_title(words).lower()
    if words == "this" and (stored := on_show(tx, call, latest=True)) and outline_of(stored).is_open_to(call.view):
        return outline_of(stored)
    if words in ("this", "this mission"):
        return mission_outline(tx, call)
    stored = find_stored(tx, call, words)
    return outline_of(stored) if stored else None


def find_stored(tx: Connection, call: Call, name: str, kind: Kind | None = None) -> Stored | None:
    """Only one that the caller may open, and their own before a shared one."""
    name = as_title(name).casefold()
    found = [on_show(tx, call)] if name in ("", "this", "it") else [*stored_for(tx, call.view.account.id, name)]
    fitting = (each for each in found if each and kind in (None, each.kind))
    return next((each for each in fitting if _may_open(call.view, each)), None)


def find_by_id(tx: Connection, view: View, stored_id: str) -> Stored | None:
    stored = by_id(tx, stored_id)
    return stored if stored and _may_open(view, stored) else None


def open_to(tx: Connection, view: View, kind: Kind | None) -> list[Stored]:
    return [each for each in stored_for(tx, view.account.id) if kind in (None, each.kind) and _may_open(view, each)]


def mission_outline(tx: Connection, call: Call) -> Outline | None:
    """The results that the mission showed, each once."""
    if not call.mission_id:
        return None
    mission = own_mission(tx, call.view.account.id, call.mission_id)
    shown = select(turns.c.result_id).where(turns.c.mission_id == mission.id, turns.c.result_id.is_not(None))
    loaded = (load_result(tx, each, with_rows=False) for each in tx.scalars(shown.order_by(turns.c.number)).all())
    results = [result for result in loaded if result and call.view.is_cleared(result.footprint)]
    if not results:
        return None
    parts = {question_of(part): part for part in map(Recipe.of, results)}
    # A mission is named after its first question, which can name what that question read.
    named = frozenset(Read.naming(read.table_id) for read in results[0].reads)
    title = capitalised(as_title(mission.title).rstrip("?")) or "Brief"
    return Outline(title=title, parts=tuple(parts.values()), context=named)


def question_of(part: Recipe) -> str:
    """Alike for two parts that differ only in how they are drawn."""
    request = part.request()
    asked = {name: value for name, value in request.arguments.items() if name not in ("chart", "as_table", "title")}
    return repr((request.action, sorted(asked.items())))


def as_title(words: str) -> str:
    return one_line(words.strip().strip('"“”'), LONGEST_TITLE)


def _may_open(view: View, stored: Stored) -> bool:
    outline = outline_of(stored)
    if stored.account_id == view.account.id:  # so that they can still mend or delete one that no longer runs
        return view.is_cleared(outline.context)
    if stored.kind == "export":  # knowing its id shows that they were given the file
        return outline.is_open_to(view)
    return stored.shared and (view.account.role == "admin" or outline.is_open_to(view))
