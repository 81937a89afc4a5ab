"""A query's rows, kept with what they mean and what was read to get them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from sqlalchemy import Connection, insert, select, update

from core.access.policy import Footprint
from core.analysis.scope import Analysis
from core.data.catalog import Catalog, VisibleTable
from core.data.rows import Cell, Rows
from core.rendering.chart import Chart
from core.semantic.answer_shape import AnswerShape
from core.semantic.query import MetricQuery
from core.store.columns import dumps, loads
from core.store.schema import results


@dataclass(frozen=True)
class Version:
    name: str
    source: str
    loaded_at: datetime | None
    """None for a live table."""

    @classmethod
    def of(cls, visible: VisibleTable) -> "Version":
        return cls(visible.name, visible.table.source, None if visible.table.live else visible.table.loaded_at)


@dataclass(frozen=True)
class Provenance:
    tables: tuple[str, ...]
    loaded_at: datetime | None
    """Of the table that was loaded longest ago."""
    filtered: bool
    """Whether the asker's grants hid some rows."""
    attributes: tuple[str, ...]
    """What those grants went by: "countries: Germany, France"."""
    masked: tuple[str, ...]
    versions: tuple[Version, ...] = ()
    metrics: tuple[tuple[str, str], ...] = ()
    """Each with what it meant at the time."""

    @classmethod
    def of(cls, reads: Footprint, catalog: Catalog) -> "Provenance":
        direct = (r for r in reads if not r.inherited and r.table_id in catalog.visible)
        read = [(catalog.visible[r.table_id], r.columns) for r in direct]
        limiting = [rule for visible, _ in read if visible.filtered for rule in visible.rules]
        attributes = {f"{name}: {', '.join(map(str, values)) or 'none'}" for r in limiting for name, values in r.values}
        return cls(
            tables=tuple(sorted({visible.name for visible, _ in read})),
            loaded_at=min((visible.table.loaded_at for visible, _ in read if not visible.table.live), default=None),
            versions=tuple(sorted({Version.of(v) for v, _ in read}, key=str)),
            filtered=bool(limiting),
            attributes=tuple(sorted(attributes)),
            masked=tuple(sorted({name for visible, columns in read for name in visible.masks if name in columns})),
        )


@dataclass(frozen=True)
class Words:
    """What an analysis makes of its own rows, in place of the usual headline and findings."""

    headline: str
    findings: tuple[str, ...] = ()
    notable: bool = False
    """Whether it found something that an alert should go off for."""


@dataclass(frozen=True)
class Result:
    id: str
    account_id: str
    turn_id: str | None
    sql: str
    rows: Rows
    shape: AnswerShape
    provenance: Provenance
    reads: Footprint
    """What its query read."""
    context: Footprint = frozenset()
    """What the model had been shown when it wrote the query, since SQL and titles can repeat any of that."""
    query: MetricQuery | None = None
    """Set when it was compiled from the company's definitions."""
    chart: Chart | None = None
    """The chart that was asked for. Without one, Sayso chooses."""
    as_table: bool = False
    words: Words | None = None
    doubts: tuple[str, ...] = ()
    """Reasons to think it wrong, such as a sum that a join inflates."""
    notes: tuple[str, ...] = ()
    analysis: Analysis | None = None
    """Set when an analysis worked it out. Its SQL is then every statement that ran."""

    @property
    def footprint(self) -> Footprint:
        return self.reads | self.context


def save_result(tx: Connection, result: Result, now: datetime) -> None:
    row = {"id": result.id, "account_id": result.account_id, "turn_id": result.turn_id, "created_at": now}
    tx.execute(insert(results), row | {"about": _about(result), "rows": dumps(result.rows.rows)})


def note_redrawn(tx: Connection, result: Result) -> None:
    """So that it is saved with the chart that it was last shown as."""
    tx.execute(update(results).where(results.c.id == result.id).values(about=_about(result)))


def _about(result: Result) -> str:
    return dumps(replace(result, rows=replace(result.rows, rows=())))


def load_result(
    tx: Connection, result_id: str, *, with_rows: bool = True, most_rows: int | None = None
) -> Result | None:
    """Whoever calls this checks that the reader is cleared for it."""
    about = tx.scalar(select(results.c.about).where(results.c.id == result_id))
    if about is None:
        return None
    result = loads(Result, about)
    if not with_rows:
        return result
    cells = tx.execute(select(results.c.rows).where(results.c.id == result_id)).scalar_one()
    rows = (
        loads(tuple[tuple[Cell, ...], ...], cells) if most_rows is None else tuple(islice(_rows_in(cells), most_rows))
    )
    return replace(result, rows=replace(result.rows, rows=rows))


def _rows_in(cells: str) -> Iterator[tuple[Cell, ...]]:
    """One at a time. They are stored with no spaces, so one character parts each from the next."""
    decoder, end = json.JSONDecoder(), 0
    while cells.startswith("[", end + 1):
        row, end = decoder.raw_decode(cells, end + 1)
        yield tuple(row)


def results_of_turn(tx: Connection, turn_id: str, *, with_rows: bool = True) -> list[Result]:
    ids = tx.scalars(select(results.c.id).where(results.c.turn_id == turn_id).order_by(results.c.created_at)).all()
    return [result for result_id in ids if (result := load_result(tx, result_id, with_rows=with_rows))]
