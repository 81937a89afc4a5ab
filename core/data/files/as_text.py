"""A small CSV file's cells as they are written, with no types guessed, and the line that each row is on."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from core.data.files.delimited import stage_delimited
from core.data.files.text import copy_as_utf8
from core.errors import Refusal

MOST_BYTES = 50_000_000


@dataclass(frozen=True)
class TextTable:
    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[int, tuple[str, ...]], ...]
    notes: tuple[str, ...]


def read_as_text(path: Path, encoding: str | None = None) -> TextTable:
    import duckdb

    with TemporaryDirectory() as folder, duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        copy = Path(folder, "input")
        try:
            if path.stat().st_size > MOST_BYTES:
                raise Refusal(f"{path.name} is larger than {MOST_BYTES // 1_000_000} MB. Split it up.")
            notes = copy_as_utf8(path, copy, encoding)
        except OSError as error:
            raise Refusal(f"I cannot open {path.name}: {error.strerror}.") from None
        cells = stage_delimited(db, copy, path.name)
        values = ", ".join(f"coalesce({field.sql}, '')" for field in cells.fields)
        rows = db.execute(f"SELECT {values} FROM cells ORDER BY rowid").fetchall()
        lines = enumerate(copy.read_text(encoding="utf-8").split("\n"), 1)
    # DuckDB does not number lines. The copy matches the file line for line, so each row is found by its longest piece.
    pieces = (max(re.split(r'["\\\n]', "\n".join(row)), key=len).strip() for row in rows)
    numbers = [next((number for number, line in lines if piece in line), 0) for piece in pieces]
    return TextTable(
        path.name,
        tuple(field.name for field in cells.fields),
        tuple(zip(numbers, rows, strict=True)),
        notes + cells.notes,
    )
