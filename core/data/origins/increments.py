"""A new version made of the last one and the rows that have come since."""

from datetime import UTC, datetime
from pathlib import Path

from core.data.files import Loaded
from core.data.files.cells import one_row
from core.data.origins.origin import Offered, Origin, Since
from core.data.origins.version_file import bench_for
from core.data.rows import Column
from core.data.table import STORED_AS, Table, quote_name
from core.errors import Refusal

_WIDEST = "DECIMAL(38,"


def check_increment(table: str, columns: tuple[Column, ...], column: str, key: tuple[str, ...]) -> None:
    by_name = {each.name.lower(): each for each in columns}
    if missing := [name for name in (column, *key) if name.lower() not in by_name]:
        raise Refusal(f"{table} has no column {missing[0]}, which `incremental` names.")
    if not (by_name[column.lower()].is_number or by_name[column.lower()].is_time):
        raise Refusal(f"{table}.{column} is neither a number nor a time, so `incremental` cannot go by it.")


def copy_increment(
    origin: Origin, table: Offered, last: Table, target: Path, column: str, key: tuple[str, ...]
) -> Loaded | None:
    """None where the table has to be read whole, as when its columns have changed."""
    if not (growing := last.column(column)) or not (growing.is_number or growing.is_time):
        return None
    name = quote_name(growing.name)
    with bench_for(target) as bench:
        bench.attach(target.with_name(last.file), "earlier")
        old, new = f"earlier.{STORED_AS}", f"later.{STORED_AS}"
        highest = f"(SELECT max({name}) FROM {old}{f' WHERE isfinite({name})' if growing.is_time else ''})"
        has_zone = growing.type.endswith("TIME ZONE")
        (value,) = one_row(bench.db, f"SELECT {highest}{'::TIMESTAMP' if has_zone else ''}")
        if value is None:
            return None
        since = Since(growing.name, value.replace(tzinfo=UTC) if has_zone and isinstance(value, datetime) else value)
        fresh = origin.copy_since(table, bench.scratch / "later.duckdb", since)
        if not fresh or len(fresh.columns) != len(last.columns) or not all(map(_holds, last.columns, fresh.columns)):
            return None
        bench.attach(bench.scratch / "later.duckdb", "later")
        # Rows at the highest value are read again, as more may have come with that same value.
        kept = f"FROM {old} o WHERE ({name} >= {highest}) IS NOT TRUE"
        if key:
            same = " AND ".join(f"o.{part} IS NOT DISTINCT FROM n.{part}" for part in map(quote_name, key))
            kept += f" AND NOT EXISTS (FROM {new} n WHERE {same})"
        values = ", ".join(f"CAST({quote_name(each.name)} AS {each.type})" for each in last.columns)
        query = f"{kept} UNION ALL SELECT {values} FROM {new}"
        return bench.write(query, last.row_count + fresh.row_count, fresh.notes)


def _holds(old: Column, new: Column) -> bool:
    """A decimal with no declared scale gets the one that its values need, which fewer rows may not."""
    if old.name == new.name and old.type.startswith(_WIDEST) and new.type.startswith(_WIDEST):
        return int(new.type[len(_WIDEST) : -1]) <= int(old.type[len(_WIDEST) : -1])
    return old == new
