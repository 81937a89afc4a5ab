"""A brief as it came out for one person at one moment. It is never stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from core.missions.results import Result
from core.rendering.reply import Reply


@dataclass(frozen=True)
class Section:
    result: Result
    reply: Reply
    part: int | None = None
    """Its place in the outline. Tiles that were worked out from other parts have none."""

    @property
    def title(self) -> str:
        return self.result.shape.title or "Result"


@dataclass(frozen=True)
class Brief:
    title: str
    results: tuple[Result, ...]
    reply: Reply
    """The headline message. Its details are the sections."""
    summary: str
    commentary: str
    notes: tuple[str, ...]
    tiles: Section | None
    sections: tuple[Section, ...]
    left_out: int
    """How many parts did not run."""
    as_of: datetime
    failures: tuple[str, ...] = ()
    """Why parts could not be run. Only for the person whom it was run for."""

    def noting(self, notes: Sequence[str]) -> "Brief":
        """With more notes under its title."""
        title, _, rest = self.reply.text.partition("\n")
        return replace(self, notes=(*notes, *self.notes), reply=self.reply.but(text="\n".join((title, *notes, rest))))

    @property
    def all_sections(self) -> tuple[Section, ...]:
        return (self.tiles, *self.sections) if self.tiles else self.sections

    @property
    def when(self) -> str:
        return f"As of {self.as_of.day} {self.as_of:%B %Y, %H:%M %Z}"
