"""A brief as it came out for one person at one moment. It is never stored."""

from dataclasses import dataclass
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
