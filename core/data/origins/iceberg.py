"""The tables of an Iceberg catalog, each as of its current snapshot."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from core.data.files import Loaded, read_file
from core.data.origins.downloads import Downloads
from core.data.origins.origin import Offered
from core.data.origins.secrets import SecretUrl
from core.errors import Refusal

ICEBERG = "iceberg+"


@dataclass
class Iceberg(Downloads):
    """`iceberg+https://…` is a REST catalog, and `iceberg+postgresql://…` or `iceberg+sqlite://…` an SQL one."""

    url: SecretUrl

    def tables(self) -> list[Offered]:
        with self._catalog() as catalog:
            found = [table for namespace in catalog.list_namespaces() for table in catalog.list_tables(namespace)]
            names = Counter(address[-1].lower() for address in found)
            return [
                Offered(
                    "_".join(address) if names[address[-1].lower()] > 1 else address[-1],
                    tuple(address),
                    catalog.load_table(address).metadata_location,
                    ".".join(address),
                )
                for address in found
            ]

    def copy(self, table: Offered, target: Path) -> Loaded:
        file = self.new_folder() / "table.parquet"
        with self._catalog() as catalog:
            from pyarrow.parquet import ParquetWriter

            batches = catalog.load_table(table.address).scan().to_arrow_batch_reader()
            with ParquetWriter(file, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        try:
            return read_file(file, target, self.options)
        finally:
            file.unlink()

    @contextlib.contextmanager
    def _catalog(self) -> Iterator[Any]:
        try:
            from pyiceberg.catalog import load_catalog
        except ImportError:
            raise Refusal("Iceberg needs its client: install Sayso with the [iceberg] extra.") from None
        address, _, query = self.url.revealed.removeprefix(ICEBERG).partition("?")
        properties = dict(parse_qsl(query))
        kind = "rest" if urlsplit(address).scheme in ("http", "https") else "sql"
        settings = {
            "type": kind,
            "uri": address.replace("postgresql:", "postgresql+psycopg:", 1),
            "init_catalog_tables": "false",
        }
        try:
            with load_catalog(properties.pop("name", "default"), **settings | properties) as catalog:
                yield catalog
        except MemoryError:
            raise
        except Exception as error:  # its catalogs and file systems each have errors of their own
            cause = self.url.scrub(next(iter(str(error).splitlines()), type(error).__name__))
            raise Refusal(f"The Iceberg catalog cannot be read: {cause[:200]}") from None
