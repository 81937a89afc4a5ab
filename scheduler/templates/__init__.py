"""Templates: ready-made briefs, filled in for one person's data."""

from dataclasses import dataclass
from pathlib import Path

from core.features.briefs.outline import Outline
from core.workspace.view import View
from scheduler.templates.filling import recipes_of
from scheduler.templates.library import read_library


@dataclass(frozen=True)
class Filled:
    outline: Outline
    prompt: str | None = None
    """To be investigated afresh by the model. The outline then has no parts."""


def fill_template(view: View, home: Path, name: str, details: str = "") -> Filled | None:
    """None if no template goes by that name. `details` are the person's own words: metrics, a period, a table."""
    template = read_library(home).find(name)
    if template is None:
        return None
    if template.prompt:
        focus = f"\nLook into this: {details.strip()}" if details.strip() else ""
        return Filled(Outline(title=template.title, parts=()), template.prompt.strip() + focus)
    return Filled(Outline(title=template.title, parts=recipes_of(template, view, details)))
