"""How a staged copy differs from the version it was copied from. Asked before the commit, which may renumber rows."""

from collections.abc import Collection, Sequence

from core.data.change import Difference, Sample
from core.data.encoding import cell_sql
from core.data.rows import Column
from core.data.sandbox import Sandbox

SAMPLED = 3
_LONGEST_CELL = 2000


class Comparison:
    """Columns go by number here, so that one named `rowid` cannot hide the real one."""

    def __init__(self, sandbox: Sandbox, columns: Sequence[Column], old: str, new: str) -> None:
        self._sandbox = sandbox
        self._columns = {f"c{index}": column for index, column in enumerate(columns)}
        self._old, self._new = (
            f"{table} AS {name}({', '.join(self._columns)})" for table, name in ((old, "o"), (new, "n"))
        )

    def deleted(self, count: int) -> Difference:
        return Difference(removed=count, old_rows=self._sample(_only_in(self._old, self._new)))

    def updated(self, assigned: Collection[str]) -> Difference:
        """A row that was set to what it held already has not changed."""
        [(moved,)] = self._sandbox.run(
            f"SELECT (SELECT max(rowid) FROM {self._new}) > (SELECT max(rowid) FROM {self._old})"
        )
        if moved:  # DuckDB updates a list by deleting its row and adding another
            gone, come = _only_in(self._old, self._new), _only_in(self._new, self._old)
            old, new = f"({gone}) EXCEPT ALL ({come})", f"({come}) EXCEPT ALL ({gone})"
            return Difference(changed=self._count(new), old_rows=self._sample(old), new_rows=self._sample(new))
        differs = " OR ".join(
            f"{_exact(column, f'o.{name}')} IS DISTINCT FROM {_exact(column, f'n.{name}')}"
            for name, column in self._columns.items()
            if column.name.lower() in assigned
        )
        pairs = f"FROM {self._old} POSITIONAL JOIN {self._new} WHERE {differs}"
        if not (changed := self._count(pairs)):
            return Difference()
        ids = self._sandbox.run(f"SELECT o.rowid {pairs} LIMIT {SAMPLED}")
        chosen = f"WHERE rowid IN ({', '.join(str(id_) for (id_,) in ids)}) ORDER BY rowid"
        old_rows, new_rows = (self._sample(f"FROM {table} {chosen}") for table in (self._old, self._new))
        return Difference(changed=changed, old_rows=old_rows, new_rows=new_rows, paired=True)

    def _count(self, rows: str) -> int:
        return int(self._sandbox.run(f"SELECT count(*) FROM ({rows})")[0][0])

    def _sample(self, rows: str) -> Sample:
        return first_rows(self._sandbox, list(self._columns.values()), rows)


def first_rows(sandbox: Sandbox, columns: Sequence[Column], rows: str) -> Sample:
    cells = [cell_sql(column, f"#{position}") for position, column in enumerate(columns, 1)]
    cut = (
        f"left({cell}, {_LONGEST_CELL})" if c.kind == "text" else cell for cell, c in zip(cells, columns, strict=True)
    )
    return tuple(sandbox.run(f"SELECT {', '.join(cut)} FROM ({rows}) LIMIT {SAMPLED}"))


def _only_in(one: str, other: str) -> str:
    return f"FROM {one} WHERE rowid NOT IN (SELECT rowid FROM {other})"


def _exact(column: Column, value: str) -> str:
    """As bytes, since a collation may hold a equal to A."""
    return f"encode(CAST({value} AS VARCHAR))" if column.kind == "text" else value
