import contextlib

import duckdb


def copied(origin, name, folder):
    """Each column's type and values as text, and the notes."""
    target = folder / f"copy_of_{name}.duckdb"
    with contextlib.closing(origin):
        loaded = origin.copy(next(table for table in origin.tables() if table.name == name), target)
    with duckdb.connect(target, read_only=True) as db:
        rows = db.execute("SET TimeZone = 'UTC'; SELECT COLUMNS(*)::VARCHAR FROM data").fetchall()
    return {c.name: (c.type, *(row[n] for row in rows)) for n, c in enumerate(loaded.columns)}, loaded.notes
