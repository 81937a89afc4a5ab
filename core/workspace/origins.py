"""Which origin reads a source."""

import os
from pathlib import Path

from core.data.files import ReadOptions
from core.data.origins.buckets import BUCKET_SCHEMES, Bucket, Buckets
from core.data.origins.database import Database
from core.data.origins.database_files import database_file
from core.data.origins.folder import Folder
from core.data.origins.iceberg import ICEBERG, Iceberg
from core.data.origins.origin import Origin
from core.data.origins.reach import Reach
from core.data.origins.secrets import reveal
from core.data.origins.web import WEB_SCHEMES, Web
from core.errors import Refusal
from core.workspace.rules import Source


def origin_of(source: Source, reach: Reach | None) -> Origin:
    """Within `reach`, if there is one: an origin that follows links or redirects checks each against it."""
    options = ReadOptions(**source.model_dump(include=set(ReadOptions.__dataclass_fields__)))
    if source.path:
        path = reach.path(source.path) if reach else Path(source.path)
        return database_file(path) or Folder(path, options, reach)
    url = reveal(source.url or "", os.environ)
    scheme = url.revealed.partition("://")[0].lower()
    if scheme in WEB_SCHEMES:
        return Web(options, url, reach)
    if scheme in BUCKET_SCHEMES:
        return Buckets(options, Bucket.at(url.revealed, os.environ))
    if scheme.startswith(ICEBERG):
        if reach:  # a catalog can send its reader to any host or path
            raise Refusal("An Iceberg catalog must be one of the connections that an admin has named.")
        return Iceberg(options, url)
    if reach:  # a driver's options can send it to any host or path
        raise Refusal("A database must be one of the connections that an admin has named.")
    if scheme.partition("+")[0] in ("sqlite", "duckdb"):
        if not (file := database_file(Path(url.revealed.partition(":///")[2].partition("?")[0]).resolve())):
            raise Refusal(f"There is no database file at {url.written}. Give its `path` instead.")
        return file
    return Database(url)
