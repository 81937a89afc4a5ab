from dataclasses import dataclass
from itertools import count

import pytest

from core.data.files import ReadOptions, read_file
from tests.tables import attached


@dataclass
class Read:
    types: dict
    rows: list
    notes: str
    file: object

    def column(self, place=-1):
        return list(self.types.values())[place], [row[place] for row in self.rows]


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, reads it, and gives the stored table with every value as text."""
    versions = count()

    def read(content, name="sales.csv", **options):
        path, target = tmp_path / name, tmp_path / f"{next(versions)}.duckdb"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        loaded = read_file(path, target, ReadOptions(**options))
        with attached(target, "READ_ONLY") as db:
            rows = db.execute("SET SESSION TimeZone = 'UTC'; SELECT COLUMNS(*)::VARCHAR FROM data").fetchall()
        assert loaded.row_count == len(rows)
        return Read({column.name: column.type for column in loaded.columns}, rows, " ".join(loaded.notes), target)

    return read
