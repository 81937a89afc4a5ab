"""A message as the page gets it. These fields are all that leaves the server."""

import io
from collections.abc import Callable
from datetime import datetime

import PIL.Image
from pydantic import BaseModel, ConfigDict

from core.rendering.reply import Fact, File, Image, Preview, Reply

SAYSO = "sayso"

Keep = Callable[[File], str]
"""Stores a file, and gives the address to fetch it from."""


class _Shown(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)


class Choice(_Shown):
    """A button, without what it does."""

    id: str
    label: str


class Choices(_Shown):
    label: str
    options: tuple[Choice, ...]


class Picture(_Shown):
    url: str
    alt: str
    width: int
    height: int


class Download(_Shown):
    url: str
    name: str
    size: int


class Body(_Shown):
    question: str = ""
    text: str = ""
    code: str = ""
    picture: Picture | None = None
    table: Preview | None = None
    findings: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    footer: tuple[str, ...] = ()
    buttons: tuple[Choice, ...] = ()
    primary: tuple[str, ...] = ()
    """Ids of the buttons that stand out."""
    menus: tuple[Choices, ...] = ()
    suggestions: tuple[Choice, ...] = ()
    download: Download | None = None

    def choice(self, button_id: str) -> Choice | None:
        offered = (*self.buttons, *(option for menu in self.menus for option in menu.options), *self.suggestions)
        return next((choice for choice in offered if choice.id == button_id), None)


class Post(_Shown):
    id: str
    conversation: str
    thread: str
    """The id of the post that began its thread, which may be its own. Empty in a direct conversation."""
    author: str
    at: datetime
    body: Body
    working: bool = False
    """A progress line, which the answer will replace."""


def reply_body(reply: Reply, keep: Keep) -> Body:
    picture = _picture(reply.image, keep) if reply.image else None
    primary = tuple(button.id for button in reply.all_buttons if button.primary)
    return Body.model_validate(reply).model_copy(update={"picture": picture, "primary": primary})


def file_body(file: File, keep: Keep) -> Body:
    return Body(download=Download(url=keep(file), name=file.name, size=len(file.content)))


def _picture(image: Image, keep: Keep) -> Picture:
    width, height = PIL.Image.open(io.BytesIO(image.png)).size
    url = keep(File(name=image.name, content=image.png, media_type="image/png"))
    return Picture(url=url, alt=image.alt, width=width, height=height)
