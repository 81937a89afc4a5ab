"""A live source's tables and columns. No row is read."""

import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import inspect, types
from sqlalchemy.exc import SAWarning

from core.data.encoding import column_of
from core.data.live.dialects import POSTGRES, dialect_named
from core.data.origins.connections import engine_for, scrubbed
from core.data.origins.database import Database
from core.data.origins.origin import included
from core.data.origins.secrets import SecretUrl
from core.data.rows import Column
from core.data.table import Live
from core.errors import Refusal

_STATEMENT_SECONDS = 60


@dataclass(frozen=True)
class Listed:
    name: str
    columns: tuple[Column, ...]
    live: Live
    left_out: tuple[str, ...]
    """Columns that cannot be read as text, or whose name differs from an earlier one only in letter case."""


def list_live(url: SecretUrl, include: Sequence[str]) -> list[Listed]:
    engine = engine_for(url, _STATEMENT_SECONDS)
    dialect_named(engine.dialect.name)
    with closing(Database(url)) as origin:
        if not (tables := included(origin.tables(), include)):
            raise Refusal("No table there fits `include`." if include else "There are no tables there.")
    with scrubbed(url), engine.connect() as connection, warnings.catch_warnings(action="ignore", category=SAWarning):
        inspector = inspect(connection)
        return [
            _listed(
                table.name, Live(url.written, engine.dialect.name, schema, name), inspector.get_columns(name, schema)
            )
            for table in tables
            for schema, name in [table.address]
        ]


def _listed(name: str, live: Live, found: Sequence[Any]) -> Listed:
    columns: dict[str, Column] = {}
    as_text, left_out = [], []
    for each in found:
        column, type_ = each["name"], _duckdb_type(each["type"])
        has_text = dialect_named(live.dialect) == POSTGRES or isinstance(
            each["type"], types.String | types.Time | types.Uuid
        )
        if column.lower() in columns or not (type_ or has_text):
            left_out.append(column)
            continue
        columns[column.lower()] = column_of(column, type_ or "VARCHAR")
        as_text += [] if type_ else [column]
    return Listed(name, tuple(columns.values()), replace(live, as_text=tuple(as_text)), tuple(left_out))


def _duckdb_type(kind: types.TypeEngine[Any]) -> str | None:
    match kind:
        case types.Boolean():
            return "BOOLEAN"
        case types.Integer():
            return "BIGINT" if isinstance(kind, types.BigInteger) else "INTEGER"
        case types.Float():
            return "DOUBLE"
        case types.Numeric():
            return f"DECIMAL({kind.precision},{kind.scale or 0})" if kind.precision else "DECIMAL(38,10)"
        case types.DateTime():
            return "TIMESTAMP WITH TIME ZONE" if kind.timezone else "TIMESTAMP"
        case types.Date():
            return "DATE"
    return "VARCHAR" if type(kind).__name__.upper() in ("VARCHAR", "TEXT", "STRING") else None
