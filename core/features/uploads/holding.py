"""A file from its arrival until it is read, which may wait on a button."""

import asyncio
import contextlib
import shutil
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

from core.data.files import ReadOptions
from core.delivery.inbox import Attachment, Message
from core.errors import Refusal, TooLarge
from core.rendering.formats import one_line
from core.store.columns import dumps, loads, new_id
from core.workspace.rules import UploadOptions
from core.workspace.view import View

WAITS = timedelta(hours=12)
"""Within the day after which upkeep clears whatever lies unclaimed in the folder of tables."""

_BLOCK = 1 << 20
_ABOUT = "about"


@dataclass(frozen=True)
class Dropped:
    """A file that has not been fetched yet."""

    attachment: Attachment
    content: Callable[[], AsyncGenerator[bytes]]
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def local(cls, path: Path, name: str, options: ReadOptions) -> "Dropped":
        attachment = Attachment(name, size=path.stat().st_size if path.is_file() else 0)
        return cls(attachment, partial(blocks_of, path), options)

    @property
    def name(self) -> str:
        """Fit for a message and for a file system."""
        given = Path(one_line(self.attachment.name.replace("\\", "/"), 1000))
        return given.stem.encode(errors="replace")[:120].decode(errors="ignore") + given.suffix[:12]


@dataclass(frozen=True)
class Held:
    name: str
    account_id: str
    mark: str
    """The same each time one message's file is taken in, so that a restart does not add it twice."""
    arrived: float
    question: Message | None
    """What was asked along with it."""


class Holding:
    def __init__(self, tables_dir: Path) -> None:
        self._tables_dir = tables_dir

    async def keep(self, dropped: Dropped, held: Held, limit: UploadOptions) -> str:
        """Fetches the file, and returns the id under which it is held."""
        check_size(held.name, dropped.attachment.size, limit)
        id_ = new_id("up")
        path = self.path(id_, held)
        path.parent.mkdir()
        try:
            with path.open("wb") as file:
                async with contextlib.aclosing(dropped.content()) as blocks:
                    async for block in blocks:
                        check_size(held.name, file.tell() + len(block), limit)
                        await asyncio.to_thread(file.write, block)
            path.with_name(_ABOUT).write_text(dumps(held), encoding="utf-8")
        except BaseException:
            self.release(id_)
            raise
        return id_

    def find(self, id_: str, view: View) -> Held:
        with contextlib.suppress(FileNotFoundError):
            held = loads(Held, (self._tables_dir / id_ / _ABOUT).read_text(encoding="utf-8"))
            waited = view.calendar.now.timestamp() - held.arrived
            if held.account_id == view.account.id and waited < WAITS.total_seconds():
                return held
        raise Refusal("That file is no longer waiting: it has been read, or has expired. Send it again if you need to.")

    def path(self, id_: str, held: Held) -> Path:
        return self._tables_dir / id_ / held.name

    def release(self, id_: str) -> None:
        shutil.rmtree(self._tables_dir / id_, ignore_errors=True)


def check_size(name: str, size: int, limit: UploadOptions) -> None:
    if size > limit.most_bytes:
        raise TooLarge(f"{name} is over the limit of {limit.megabytes:,g} MB, so split it up or have it made a source.")


async def blocks_of(path: Path) -> AsyncGenerator[bytes]:
    try:
        with await asyncio.to_thread(path.open, "rb") as file:
            while block := await asyncio.to_thread(file.read, _BLOCK):
                yield block
    except OSError as error:
        raise Refusal(f"I cannot open {path.name}: {error.strerror}.") from None
