"""What a worker does with an origin: list its tables, or copy those that changed."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from core.data.files import Loaded
from core.data.origins.origin import Offered, Origin, included
from core.data.table import Table
from core.errors import Refusal


@dataclass(frozen=True)
class Copy:
    offered: Offered
    file: str = ""
    loaded: Loaded | None = None
    """None when the table is as it was."""


def list_tables(origin: Origin, include: Sequence[str]) -> list[Offered]:
    with closing(origin):
        return included(origin.tables(), include)


def copy_tables(origin: Origin, include: Sequence[str], known: Mapping[str, Table], stem: Path) -> list[Copy]:
    """`known` is by name in small letters. Each new file's path starts with `stem`."""
    with closing(origin):
        if not (tables := included(origin.tables(), include)):
            raise Refusal("No table there fits `include`." if include else "There are no tables there.")
        copies = []
        for number, table in enumerate(tables):
            last, target = known.get(table.name.lower()), Path(f"{stem}_{number}.duckdb")
            if last and table.fingerprint and table.fingerprint == last.fingerprint:
                copies.append(Copy(table))
            else:
                copies.append(Copy(table, target.name, origin.copy(table, target)))
        return copies
