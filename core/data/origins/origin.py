"""What every kind of source offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from core.data.files import Loaded
from core.errors import Refusal


class Busy(Refusal):
    """Something is writing to the source, which will pass."""


@dataclass(frozen=True)
class Offered:
    name: str
    """What the table is called in Sayso."""
    address: tuple[str, ...]
    """How its origin finds it again, such as a schema and a name."""
    fingerprint: str = ""
    """Differs whenever the content does. Empty where nothing short of reading the table can tell."""
    label: str = ""
    """Its name at the origin, where that differs, such as `sales.orders`."""
    skipped: str = ""
    """Why it cannot be copied, if it cannot."""


@dataclass(frozen=True)
class Since:
    """The rows whose `column` is at least `value`."""

    column: str
    value: object


class Origin(Protocol):
    """Made in the server with all the secrets it needs, then pickled to a worker, which has none of its own.

    One worker call lists the tables, copies some and closes, so a connection or a snapshot may be kept between them.
    Subclass it to get the defaults. Whatever goes wrong is a Refusal that holds no secret.
    """

    def tables(self) -> list[Offered]: ...

    def copy(self, table: Offered, target: Path) -> Loaded:
        """Write a new version's file, which appears whole and synced, or not at all."""

    def at_once(self, tables: Sequence[Offered]) -> int:
        """How many of these may be copied at the same time, each in a thread."""
        return 1

    def copy_since(self, table: Offered, target: Path, since: Since) -> Loaded | None:
        """None where only whole tables can be read."""
        return None

    def stamp(self) -> str | None:
        """Differs whenever the source does. Asked every minute, in the server, so None unless that is cheap."""
        return None

    def close(self) -> None:
        return None


def in_schema(schema: str, name: str, usual: str | None, skipped: str = "") -> Offered:
    """A name never depends on which other tables there are, or a new table could take over another's grants."""
    called = name if schema == usual else f"{schema}_{name}"
    return Offered(called, (schema, name), label=f"{schema}.{name}", skipped=skipped)


def included(tables: Sequence[Offered], patterns: Sequence[str]) -> list[Offered]:
    """Those whose name or label fits a pattern such as `sales.*`. No patterns means all."""
    return [
        table
        for table in tables
        if not patterns or any(fnmatchcase(n.lower(), p.lower()) for p in patterns for n in (table.name, table.label))
    ]
