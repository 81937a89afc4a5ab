"""Which origin reads a source."""

import os
from pathlib import Path

from core.data.files import ReadOptions
from core.data.origins.folder import Folder
from core.data.origins.origin import Origin
from core.data.origins.reach import Reach
from core.data.origins.secrets import reveal
from core.errors import Refusal
from core.workspace.rules import Source


def origin_of(source: Source, reach: Reach | None) -> Origin:
    """Within `reach`, if there is one: an origin that follows links or redirects checks each against it."""
    options = ReadOptions(**source.model_dump(include=set(ReadOptions.__dataclass_fields__)))
    if source.path:
        path = reach.path(source.path) if reach else Path(source.path)
        return Folder(path, options, reach)
    url = reveal(source.url or "", os.environ)
    raise Refusal(f"{url.written} cannot be read.")
