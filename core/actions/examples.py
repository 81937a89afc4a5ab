"""Answers that a builder has verified. They hold no rows: each is run afresh, with the access of whoever asks."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Connection, delete, select

from core.access.policy import Footprint
from core.actions.recipes import Recipe
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import examples
from core.workspace.search import words_of
from core.workspace.view import View

_ALL = select(examples.c.question, examples.c.about).order_by(examples.c.number.desc())
_LEAST_LIKENESS = 0.3
_FILLERS = frozenset(
    words_of(
        "a all an and are by can did do does each for from give had has have how i in is it list many me much my of "
        "on our per please show tell that the there to us was we were what which who with you"
    )
)


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    recipe: Recipe
    footprint: Footprint
    """Of its question and its recipe."""
    verified_by: str
    asked_at: datetime
    """What "last month" was counted from."""

    def is_open_to(self, view: View) -> bool:
        return view.is_cleared(self.footprint) and self.recipe.is_open_to(view)


def save_example(tx: Connection, example: Example) -> None:
    upsert(tx, examples, id=example.id, question=example.question, about=dumps(example))


def delete_example(tx: Connection, example_id: str) -> bool:
    return bool(tx.execute(delete(examples).where(examples.c.id == example_id)).rowcount)


def all_examples(tx: Connection) -> list[Example]:
    """Newest first. Whoever calls this checks who may see each."""
    return [loads(Example, row.about) for row in tx.execute(_ALL)]


def closest_examples(tx: Connection, question: str, allowed: Callable[[Example], bool], most: int) -> list[Example]:
    wanted = _terms(question)
    scored = [(_likeness(wanted, _terms(row.question)), row.about) for row in tx.execute(_ALL)]
    found: list[Example] = []
    for likeness, about in sorted(scored, key=lambda pair: -pair[0]):
        if likeness < _LEAST_LIKENESS or len(found) == most:
            break
        if allowed(example := loads(Example, about)):
            found.append(example)
    return found


def is_same_question(one: str, other: str) -> bool:
    return one.casefold().rstrip("?.! ").split() == other.casefold().rstrip("?.! ").split()


@lru_cache(maxsize=8192)
def _terms(question: str) -> frozenset[str]:
    return frozenset(words_of(question)) - _FILLERS


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)
