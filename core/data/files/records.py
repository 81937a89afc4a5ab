"""From JSON or JSON Lines text to cells."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.data.files.cells import Cells, Field, column_names, literal_path, one_row, quoted, trimmed
from core.data.table import quote_text
from core.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_NESTED_KEYS = 50  # an object with more is a lookup, not a group of columns
_MOST_COLUMNS = 2000
_LARGEST_VALUE_MB = 32
_MOST_BYTES_SEARCHED = 128 << 20
_NUMBERS = ("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE", "JSON")  # the last stands for a mix of types
_SPACE = re.compile(r"\s*")


def stage_records(db: DuckDBPyConnection, copy: Path, name: str) -> Cells:
    is_list = _parse(db, copy, name)
    structure, count = _structure(db, name)
    notes = []
    lists = [key for key, inner in structure.items() if isinstance(inner, list) and isinstance(inner[0], dict)]
    if count == 1 and lists and not is_list and name.lower().endswith(".json"):
        if len(lists) > 1:
            raise Refusal(f"{name} holds several lists of records ({', '.join(lists)}). Save each as its own file.")
        inner = f"unnest(json_extract(json, {_pointer(lists)})::JSON[])"
        db.execute(f"CREATE OR REPLACE TABLE records AS SELECT {inner} AS json FROM records")
        notes.append(f"Read the records under {quoted(lists[0])}, and nothing around them.")
        structure, _ = _structure(db, name)

    leaves = list(_leaves(structure, []))
    if len(leaves) > _MOST_COLUMNS:
        raise Refusal(f"{name} has {len(leaves):,} different keys. Save it as a list of records with the same keys.")
    names = column_names("_".join(keys) for keys, _ in leaves)
    fields = tuple(
        Field(names[place], f"c{place}", holds_numbers=kind in _NUMBERS, holds_json=not isinstance(kind, str))
        for place, (_, kind) in enumerate(leaves)
    )
    pointers = ", ".join(_pointer(keys) for keys, _ in leaves)
    values = ", ".join(f"{trimmed(f'found[{place}]')} AS {field.sql}" for place, field in enumerate(fields, 1))
    found = f"SELECT json_extract_string(json, [{pointers}]) AS found FROM records"
    db.execute(f"CREATE TABLE cells AS SELECT {values} FROM ({found}); DROP TABLE records")
    return Cells(name, fields, tuple(notes))


def _parse(db: DuckDBPyConnection, copy: Path, name: str) -> bool:
    """Fill `records` with one JSON value a row, and say whether the file is one list."""
    import duckdb

    with copy.open("rb") as file:
        is_list = file.read(4096).lstrip().startswith(b"[")
        file.seek(max(0, copy.stat().st_size - 4096))
        if is_list and file.read().rstrip().endswith((b",", b"[")):  # DuckDB takes this for the end of the list
            raise Refusal(_first_fault(copy, name, is_list))
    try:
        db.execute(
            f"""CREATE TABLE records AS SELECT json FROM read_json_objects(
                {literal_path(copy)}, format = '{"array" if is_list else "unstructured"}', hive_partitioning = false,
                maximum_object_size = {min(copy.stat().st_size + 1, _LARGEST_VALUE_MB << 20)})"""
        )
    except duckdb.InvalidInputException:
        raise Refusal(_first_fault(copy, name, is_list)) from None
    return is_list


def _structure(db: DuckDBPyConnection, name: str) -> tuple[dict[str, Any], int]:
    """The keys of all records, each with the type or the structure of its values, and how many records there are."""
    # Merging takes memory for every record it is given, so it gets one of each shape.
    merged, count, stray = one_row(
        db,
        """SELECT json_group_structure(json), sum(alike), min(place) FILTER (NOT prefix(json, '{'))
           FROM (SELECT any_value(json) AS json, min(rowid) AS place, count(*) AS alike
                 FROM records GROUP BY json_structure(json) ORDER BY place)""",
    )
    if stray is not None:
        raise Refusal(f'Item {stray + 1} of {name} is not a record such as {{"id": 1}}. Save a list of records.')
    structure = json.loads(merged) if count else None
    if not structure or not isinstance(structure, dict):
        raise Refusal(f"{name} holds no records. Export it again.")
    return structure, count


def _leaves(structure: dict[str, Any], above: list[str]) -> Iterator[tuple[list[str], Any]]:
    for key, inner in structure.items():
        if isinstance(inner, dict) and 0 < len(inner) <= _MOST_NESTED_KEYS:
            yield from _leaves(inner, [*above, key])
        else:
            yield [*above, key], inner


def _pointer(keys: list[str]) -> str:
    return quote_text("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _first_fault(copy: Path, name: str, is_list: bool) -> str:
    """DuckDB gives a byte within a record, and a person needs the line."""
    unplaced = f"{name} is not valid JSON, or holds one object of over {_LARGEST_VALUE_MB} MB. Export it as JSON Lines."
    if copy.stat().st_size > _MOST_BYTES_SEARCHED:
        return unplaced
    text = copy.read_text(encoding="utf-8")
    decoder = json.JSONDecoder(object_pairs_hook=lambda _: None)
    end = 0
    try:
        if is_list:
            decoder.decode(text)
        while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
            _, end = decoder.raw_decode(text, gap.end())
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"Line {error.lineno} of {name} is not valid JSON ({cause}, at column {error.colno}). Mend that line."
    return unplaced
