"""What a worker does with an origin: list its tables, or copy those that changed."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from core.data.files import Loaded
from core.data.origins.increments import check_increment, copy_increment
from core.data.origins.origin import Offered, Origin, included
from core.data.origins.version_file import same_rows
from core.data.table import Table
from core.errors import Refusal


@dataclass(frozen=True)
class Wanted:
    include: Sequence[str]
    increments: Mapping[str, tuple[str, tuple[str, ...]]]
    """The growing column and the key of each incremental table, by its name in small letters."""
    whole: bool


@dataclass(frozen=True)
class Copy:
    offered: Offered
    file: str = ""
    loaded: Loaded | None = None
    """None when the table is as it was, or is skipped."""


def list_tables(origin: Origin, include: Sequence[str]) -> list[Offered]:
    with closing(origin):
        return included(origin.tables(), include)


def copy_tables(origin: Origin, wanted: Wanted, known: Mapping[str, Table], stem: Path) -> list[Copy]:
    """`known` is by name in small letters. Each new file's path starts with `stem`."""
    with closing(origin):
        tables = included(origin.tables(), wanted.include)
        _check_names([table for table in tables if not table.skipped], wanted, known)

        def copy(number: int, table: Offered) -> Copy:
            return _copy(origin, table, wanted, known.get(table.name.lower()), Path(f"{stem}_{number}.duckdb"))

        if (at_once := origin.at_once(tables)) == 1:  # a connection may belong to this thread
            return list(map(copy, count(), tables))
        with ThreadPoolExecutor(at_once) as threads:
            return list(threads.map(copy, count(), tables))


def _check_names(tables: Sequence[Offered], wanted: Wanted, known: Mapping[str, Table]) -> None:
    if not tables:
        raise Refusal("No table there fits `include`." if wanted.include else "No table there can be read.")
    named: dict[str, Offered] = {}
    for table in tables:
        if (other := named.setdefault(table.name.lower(), table)) is not table:
            raise Refusal(f"{other.label} and {table.label} would both be {table.name}. Leave one out of `include`.")
    if unknown := wanted.increments.keys() - named.keys() - known.keys():
        raise Refusal(f"`incremental` names {min(unknown)}, which is not one of this source's tables.")


def _copy(origin: Origin, table: Offered, wanted: Wanted, last: Table | None, target: Path) -> Copy:
    if table.skipped or (last and table.fingerprint and table.fingerprint == last.fingerprint):
        return Copy(table)
    increment, loaded = wanted.increments.get(table.name.lower()), None
    if last and increment and not wanted.whole:
        loaded = copy_increment(origin, table, last, target, *increment)
    loaded = loaded or origin.copy(table, target)
    if increment:
        check_increment(table.name, loaded.columns, *increment)
    earlier = target.with_name(last.file) if last and last.file else None
    is_alike = last and (last.columns, last.row_count) == (loaded.columns, loaded.row_count)
    if is_alike and earlier and earlier.exists() and same_rows(earlier, target, loaded.columns):
        target.unlink()
        return Copy(table)
    return Copy(table, target.name, loaded)
