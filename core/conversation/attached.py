"""The files that came with a message, taken in before its words are read."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass

from core.actions.action import Call
from core.errors import Refusal
from core.features.uploads.feature import Received, Uploads
from core.features.uploads.holding import Dropped
from core.rendering.reply import Reply

_MOST_FILES = 10


@dataclass(frozen=True)
class Attached:
    received: list[Received]
    holding_up: Received | None
    """A file that was refused or still waits. An answer without it would mislead."""


async def take_in(uploads: Uploads, call: Call, files: Sequence[Dropped], question: str) -> Attached:
    if len(files) > _MOST_FILES:
        raise Refusal(f"I take up to {_MOST_FILES} files in one message.")
    received, holding_up = [], None
    for file in files:
        if (mimetypes.guess_type(file.name)[0] or "").startswith("image/"):
            received.append(Received(Reply(text=f"I cannot read pictures, so I left out {file.name}."), "failed"))
            continue
        try:
            received.append(await uploads.fetch(call, file, question))
        except Refusal as refusal:
            received.append(Received(Reply(text=str(refusal)), "failed"))
        if received[-1].status != "answered":
            holding_up = received[-1]
    return Attached(received, holding_up)
