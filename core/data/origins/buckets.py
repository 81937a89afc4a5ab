"""A file, or the files under a prefix, in S3, Google Cloud Storage or Azure."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from core.data.files import Loaded
from core.data.files.listing import known_format
from core.data.origins.downloads import MOST_BYTES, Downloads, check_size
from core.data.origins.origin import Offered
from core.errors import Refusal

_VARIABLES = {"s3": "AWS_", "gs": "GOOGLE_", "az": "AZURE_"}
BUCKET_SCHEMES = tuple(_VARIABLES)

_NOT_CREDENTIALS = ("AWS_CA_BUNDLE", "AWS_ENDPOINT", "AZURE_STORAGE_ACCOUNT_NAME")
_MOST_FILES = 1000


@dataclass(frozen=True)
class Bucket:
    url: str
    variables: Mapping[str, str] = field(repr=False)

    @classmethod
    def at(cls, url: str, environment: Mapping[str, str]) -> "Bucket":
        prefix = _VARIABLES[urlsplit(url).scheme]
        return cls(url, {name: value for name, value in environment.items() if name.startswith(prefix)})

    def files(self) -> list[Any]:
        key = unquote(urlsplit(self.url).path).strip("/")
        with self._store() as store:
            listed = [store.head(key)] if known_format(key) else store.list_with_delimiter(key or None)["objects"]
        if not (files := [file for file in listed if known_format(file["path"]) not in (None, "document")]):
            raise Refusal(f"{self.url} holds no data files. Name the prefix that the files themselves are under.")
        if len(files) > _MOST_FILES:
            raise Refusal(f"{self.url} holds more than {_MOST_FILES:,} files, and each would be a table.")
        return files

    def fetch(self, key: str, folder: Path, most_bytes: int) -> Path:
        file = folder / PurePosixPath(key).name
        with self._store() as store, file.open("wb") as saved:
            response = store.get(key)
            check_size(file.name, response.meta["size"], most_bytes)
            saved.writelines(response.stream())
        return file

    @contextlib.contextmanager
    def _store(self) -> Iterator[Any]:
        try:
            from obstore.exceptions import BaseError
            from obstore.store import from_url
        except ImportError:
            raise Refusal("Cloud storage needs its client: install Sayso with the [cloud] extra.") from None
        parts = urlsplit(self.url)
        # With no credentials set, the client would go looking for a metadata service. The bucket is then a public one.
        public = all(name.startswith(_NOT_CREDENTIALS) for name in self.variables)
        retries: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=30)}
        plain = any("ENDPOINT" in name and url.startswith("http://") for name, url in self.variables.items())
        client: Any = {"timeout": "1h", "read_timeout": "30s", "allow_http": plain}
        os.environ.update(self.variables)  # the client reads them from there, and a worker does one thing at a time
        try:
            yield from_url(
                f"{parts.scheme}://{parts.netloc}", skip_signature=public, retry_config=retries, client_options=client
            )
        except FileNotFoundError:
            raise Refusal(f"There is nothing at {self.url}.") from None
        except (BaseError, ValueError) as error:
            kind = type(error).__name__.removesuffix("Error")
            raise Refusal(
                f"{self.url} cannot be read ({kind}). Check it, and the {_VARIABLES[parts.scheme]} variables."
            ) from None
        finally:
            for name in self.variables:
                del os.environ[name]


@dataclass
class Buckets(Downloads):
    bucket: Bucket

    def tables(self) -> list[Offered]:
        """Only a workbook has to be fetched to know its tables. Any other file waits until it has changed."""
        tables: list[Offered] = []
        for file in self.bucket.files():
            key = PurePosixPath(file["path"])
            if known_format(key.name) == "excel":
                tables += self.offered(self.bucket.fetch(str(key), self.new_folder(), MOST_BYTES))
            else:
                tables.append(
                    Offered(key.stem, (str(key),), f"{file['e_tag']} {file['size']} {self.options}", key.name)
                )
        if len({table.name.lower() for table in tables}) < len(tables):
            raise Refusal(f"Two files under {self.bucket.url} would give tables of one name. Rename one.")
        return tables

    def copy(self, table: Offered, target: Path) -> Loaded:
        if len(table.address) > 1:
            return super().copy(table, target)
        file = self.bucket.fetch(table.address[0], self.new_folder(), MOST_BYTES)
        try:
            return super().copy(replace(table, address=(str(file), table.name)), target)
        finally:
            file.unlink()
