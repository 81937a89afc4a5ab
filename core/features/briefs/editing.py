"""Changes to an outline, and which part a person's words point at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.actions.recipes import Recipe
from core.errors import Refusal
from core.features.briefs.brief import Brief
from core.features.briefs.outline import MOST_PARTS, Outline, question_of
from core.rendering.formats import counted, listed, one_line
from core.workspace.view import View

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|last|\d\d?(?:st|nd|rd|th))"
NOUN = "(?:chart|table|part|section)"
_NUMBERED = re.compile(rf"(?:(?P<before>{NOUN}) )?(?P<place>{ORDINAL}|\d\d?)(?: (?P<after>{NOUN}))?")


@dataclass(frozen=True)
class Shown:
    """A part as a reader meets it."""

    part: int
    title: str
    noun: str


def as_shown(view: View, outline: Outline, brief: Brief | None) -> list[Shown]:
    """In the order of the page; after them, the parts that are on the tiles or did not run."""
    shown = [
        Shown(each.part, each.title, "chart" if each.reply.image else "table" if each.reply.table else "figure")
        for each in (brief.sections if brief else ())
        if each.part is not None
    ]
    rest = ((at, part) for at, part in enumerate(outline.parts) if all(each.part != at for each in shown))
    return shown + [Shown(at, part.title or "Result", "figure") for at, part in rest if part.is_open_to(view)]


def pointed_at(words: str, shown: Sequence[Shown]) -> Shown:
    """By its place ("the second chart", "3") or by words of its title."""
    words = one_line(words).casefold().removeprefix("the ").strip('"“”')
    if numbered := _NUMBERED.fullmatch(words):
        noun = numbered["before"] or numbered["after"] or "part"
        among = [each for each in shown if noun in ("part", "section", each.noun)]
        if not 1 <= (place := _place_of(numbered["place"], len(among))) <= len(among):
            raise Refusal(f"I cannot find that {noun}: it has {counted(len(among), noun)}.")
        return among[place - 1]
    exactly = [each for each in shown if each.title.casefold() == words]
    fitting = exactly or [each for each in shown if re.sub(f" {NOUN}$", "", words) in each.title.casefold()]
    if len(fitting) == 1 and words:
        return fitting[0]
    titles = listed([f"{n}. {each.title}" for n, each in enumerate(shown, 1)], most=MOST_PARTS, joint="or")
    raise Refusal(f"Say which part you mean, by its number: {titles}.")


def destination(word: str, shown: Sequence[Shown]) -> int:
    """The place in the outline of the part that a moved one is to displace."""
    if word in ("first", "last"):
        return 0 if word == "first" else MOST_PARTS
    return pointed_at(word, shown).part


def _place_of(word: str, count: int) -> int:
    if word in _ORDINALS:
        return _ORDINALS.index(word) + 1
    return count if word == "last" else int(word.rstrip("stndrh"))


def added(outline: Outline, part: Recipe) -> Outline:
    """A question that is there already keeps its place, and is drawn the new way."""
    parts = {question_of(each): each for each in (*outline.parts, part)}
    if len(parts) > MOST_PARTS:
        raise Refusal(f"It has {MOST_PARTS} parts already, which is the most. Drop one first.")
    return outline.but(parts=tuple(parts.values()))


def dropped(outline: Outline, part: int) -> Outline:
    if len(outline.parts) == 1:
        raise Refusal("That is its only part. Add another first, or delete the whole of it.")
    return outline.but(parts=(*outline.parts[:part], *outline.parts[part + 1 :]))


def moved(outline: Outline, part: int, to: int) -> Outline:
    parts = list(outline.parts)
    parts.insert(to, parts.pop(part))
    return outline.but(parts=tuple(parts))
