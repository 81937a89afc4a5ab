"""The names of saved things, and which one a person means."""

from collections.abc import Sequence
from difflib import get_close_matches

from core.errors import Refusal
from core.features.saved.things import Saved, folded
from core.rendering.formats import listed, one_line
from core.workspace.view import View

LONGEST_NAME = 70
QUOTES = "\"“”'‘’`"


def tidied(name: str) -> str:
    return one_line(name, 10 * LONGEST_NAME).strip(f"{QUOTES} .")


def checked(name: str) -> str:
    if not 0 < len(name := tidied(name)) <= LONGEST_NAME:
        raise Refusal(f"Give it a name of up to {LONGEST_NAME} characters.")
    return name


def called(name: str, things: Sequence[Saved], view: View) -> list[Saved]:
    """By name or id. A person's own comes before any that others share."""
    matches = [each for each in things if folded(tidied(name)) in (folded(each.name), each.id)]
    return [each for each in matches if each.account_id == view.account.id] or matches


def near(name: str, things: Sequence[Saved]) -> list[str]:
    names = {folded(each.name): each.name for each in things}
    return [names[match] for match in get_close_matches(folded(tidied(name)), names, cutoff=0.85)]


def only(name: str, things: Sequence[Saved], view: View) -> Saved:
    match called(name, things, view):
        case [thing]:
            return thing
        case []:
            raise Refusal(not_saved(name, things))
        case several:
            choices = listed([f"{each.id} (by {each.email})" for each in several], joint="or")
            raise Refusal(f"Several people share one of that name. Say which, by its id: {choices}.")


def not_saved(name: str, things: Sequence[Saved]) -> str:
    choices = listed([f"“{each}”" for each in names], joint="or") if (names := near(name, things)) else ""
    step = f"Did you mean {choices}?" if choices else "Say “saved” to see what there is."
    return f"Nothing is saved as “{one_line(tidied(name), LONGEST_NAME)}”. {step}"
