"""A reply as neutral data. Every string is plain text, never markup: adapters escape all of it."""

import secrets
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from core.access.policy import Footprint

Exposure = Literal["asker", "cleared", "company", "anyone"]
"""Who may read a reply: the asker alone; whoever is cleared for its footprint; anyone in the company, as the asker
chose to share it; or anyone at all, as it gives nothing away."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")


class Fact(_Part):
    label: str
    value: str


class Tip(_Part):
    """What a mark on a chart stands for. Its place is in percent of the picture."""

    text: str
    left: float
    top: float
    width: float
    height: float


class Image(_Part):
    name: str
    png: bytes
    alt: str
    tips: tuple[Tip, ...] = Field((), exclude=True)
    """Only a page can show them, so they are not stored with a message."""


class File(_Part):
    name: str
    content: bytes
    media_type: str
    optional: bool = False
    """A button fetches it too, so it is left out where files cannot go."""


class Preview(_Part):
    """The first rows of a table, already worded for people."""

    columns: tuple[str, ...]
    numeric: tuple[bool, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str = ""
    """What was left out: "First 10 of 12,345 rows"."""


class Button(_Part):
    """Runs an action, or says something, as whoever presses it. Only `id` and `label` ever leave Sayso."""

    label: str
    action: str | None = None
    arguments: dict[str, JsonValue] = {}
    says: str | None = None
    primary: bool = False
    id: str = Field(default_factory=lambda: secrets.token_urlsafe(12))


class Menu(_Part):
    label: str
    options: tuple[Button, ...]


class Card(_Part):
    """Marks a reply that will be rewritten in place."""

    id: str
    stage: int
    """Rises with each rewriting."""
    brief: str
    """What stands there for a reader who may no longer see the rest."""


class Reply(_Part):
    """Shown in the order of these fields."""

    question: str = ""
    """A quiet line above the answer, where the question itself is not on show."""
    text: str
    code: str = ""
    image: Image | None = None
    table: Preview | None = None
    findings: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    footer: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()
    menus: tuple[Menu, ...] = ()
    suggestions: tuple[Button, ...] = ()
    """What to ask next, or the answers to a question."""
    files: tuple[File, ...] = ()
    details: tuple["Reply", ...] = ()
    """Follow in its thread, each as a message of its own."""
    footprint: Footprint = frozenset()
    """All that a reader must be cleared for."""
    exposure: Exposure = "asker"
    card: Card | None = None
    free_text: bool = False
    """Whether a model, or SQL, chose some of its words, so that they could name any table the asker knows of."""

    @property
    def all_buttons(self) -> tuple[Button, ...]:
        return (*self.buttons, *(option for menu in self.menus for option in menu.options), *self.suggestions)

    def without_image(self) -> "Reply":
        """For when a platform will not take the picture: its description stands in."""
        stand_in = (f"I could not attach the chart. {self.image.alt}",) if self.image else ()
        return self.but(image=None, findings=(*self.findings, *stand_in))

    def but(self, **changes: object) -> "Reply":
        return self.model_copy(update=changes)


SILENCE = Reply.model_construct(text="")
"""For when another message says all there is to say."""
