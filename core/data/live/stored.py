"""A warehouse's table, unfiltered, under the names and types that Sayso lists for it."""

from collections.abc import Collection

from sqlglot import exp

from core.data.live.binding import name
from core.data.live.dialects import TRINO, dialect_named
from core.data.table import Table


def stored_select(table: Table, names: Collection[str], timezone: str) -> exp.Select:
    """Only the columns in `names`, so that a query can read no more than its footprint says."""
    assert table.live
    cells = []
    for column in table.columns:
        if column.name.lower() not in names:
            continue
        value: exp.Expr = exp.column(column.name, table="stored", quoted=True)
        if column.name in table.live.as_text:
            value = exp.cast(value, "TEXT")
        elif column.type.endswith("TIME ZONE") and dialect_named(table.live.dialect) == TRINO:
            # There each value has a zone of its own, which would decide its date.
            value = exp.AtTimeZone(this=value, zone=exp.Literal.string(timezone))
        cells.append(value.as_(name(column.name)))
    source = exp.table_(table.live.name, db=table.live.schema, quoted=True)
    source.set("alias", exp.TableAlias(this=name("stored")))
    return exp.select(*cells or [no_column()]).from_(source)


def no_column() -> exp.Expr:
    """For a table of which only the rows are counted."""
    return exp.Literal.number(1).as_(name("sayso_row"))
