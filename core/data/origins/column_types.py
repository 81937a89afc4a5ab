"""Which DuckDB type holds a database's column without loss. Values arrive as text, and every one of them counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import types

from core.data.files.cells import one_row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WHOLE = r"0|-?[1-9]\d*"
_DAY = r"\d{4,}-\d\d-\d\d"
_MOMENT = rf"{_DAY}([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
_SHAPES = {
    "BIGINT": _WHOLE,
    "UBIGINT": _WHOLE,
    "HUGEINT": _WHOLE,
    "DOUBLE": rf"(?i)(-0|{_WHOLE})(\.\d+)?(e[+-]?\d+)?|nan|-?inf(inity)?",
    "DATE": f"{_DAY}|-?infinity",
    "TIMESTAMP": f"{_MOMENT}|-?infinity",
    "TIMESTAMPTZ": rf"{_MOMENT}(Z|[+-]\d\d(:?\d\d)*)?|-?infinity",
    "TIME": r"\d\d?:[\d:.]+",
}
"""DuckDB's casts would round 1.5 to 2, and drop a time or an offset."""
_NUMBERS = ("BIGINT", "HUGEINT", "DOUBLE")
_TIMES = ("DATE", "TIMESTAMP", "TIMESTAMPTZ")
_NO_DATE = r"0000-.*|\d{4}-00-.*|\d{4}-\d\d-00.*"
_FLOAT_NOISE = 10
"""More decimals than this in SQLite, which keeps them as floats, are not a person's."""


@dataclass(frozen=True)
class Declared:
    name: str
    candidates: tuple[str, ...] = ()
    """The first type that holds every value is taken, or else text."""
    missing: str = ""
    """A pattern for values that stand for none, such as MySQL's zero date."""
    digits: tuple[int, int] = (0, 0)
    """A decimal's precision and scale, if it has them."""
    guessed: bool = False


def declared(name: str, kind: types.TypeEngine[Any], dialect: str) -> Declared:
    spelled, loose, mysql = type(kind).__name__.upper(), dialect == "sqlite", dialect == "mysql"
    blank = "^$" if loose else ""
    match kind:
        case types.Boolean():
            return Declared(name, ("BOOLEAN", *_NUMBERS), blank)
        case _ if isinstance(kind, types.Integer) or (mysql and spelled in ("BIT", "YEAR")):
            is_large = spelled == "BIT" or (spelled == "BIGINT" and getattr(kind, "unsigned", False))
            return Declared(name, ("UBIGINT",) if is_large else _NUMBERS, blank)
        case types.Float():
            return Declared(name, ("DOUBLE",), blank)
        case _ if isinstance(kind, types.Numeric) or spelled == "MONEY":
            digits = (getattr(kind, "precision", 0) or 0, getattr(kind, "scale", 0) or 0)
            return Declared(name, ("DECIMAL", "DOUBLE"), blank or "NaN|-?Infinity", digits)
        case types.DateTime():
            has_zone = kind.timezone or (mysql and spelled == "TIMESTAMP")
            return Declared(name, _TIMES[2 if has_zone else 1 :], _NO_DATE if mysql else blank)
        case types.Date():
            return Declared(name, _TIMES, _NO_DATE if mysql else blank)
        case types.Time():
            return Declared(name, ("TIMETZ",) if kind.timezone else ("TIME", "INTERVAL"), blank)
        case types.JSON() | types.ARRAY():
            return Declared(name, ("JSON",))
        case types.Uuid():
            return Declared(name, ("UUID",))
        case _ if spelled == "INTERVAL":
            return Declared(name, ("INTERVAL",))
        case _ if is_binary(kind):
            return Declared(name, ("BLOB",))
        case types.NullType() | types.String() if loose:  # SQLite has no dates, and no types for a view's expressions
            return Declared(name, _TIMES if isinstance(kind, types.String) else _NUMBERS + _TIMES, guessed=True)
    return Declared(name)


def is_binary(kind: types.TypeEngine[Any]) -> bool:
    return type(kind).__name__.upper().endswith(("BLOB", "BINARY", "BYTEA"))


def settle(db: "DuckDBPyConnection", table: str, cell: str, column: Declared, *, loose: bool) -> tuple[str, list[str]]:
    """SQL for the typed value of the text in `cell`, and notes that quote no value."""
    value, notes = cell, []
    if column.missing:
        is_missing = f"regexp_full_match({cell}, '{column.missing}')"
        if count := one_row(db, f"SELECT count(*) FROM {table} WHERE {is_missing}")[0]:
            value = f"CASE WHEN NOT {is_missing} THEN {cell} END"
            notes.append(f"{column.name}: read {count:,} blank, zero-date or not-a-number values as null.")
    if column.guessed and not one_row(db, f"SELECT count({cell}) FROM {table}")[0]:
        return cell, []
    for candidate in column.candidates:
        kind = _decimal(db, table, value, column, loose=loose) if candidate == "DECIMAL" else candidate
        shaped = f"regexp_full_match(v, '{_SHAPES[kind]}') AND " if kind in _SHAPES else ""
        misfits = f"FROM (SELECT {value} AS v FROM {table}) WHERE v IS NOT NULL AND NOT ({shaped}TRY_CAST(v AS {kind})"
        if kind and not db.execute(f"{misfits} IS NOT NULL) LIMIT 1").fetchall():
            if candidate != column.candidates[0] and not column.guessed:
                notes.append(f"{column.name} is {kind}, as not all of its values fit {column.candidates[0]}.")
            return f"CAST({value} AS {kind})", notes
    if column.candidates and not column.guessed:
        return cell, [f"{column.name} is text, as not all of its values fit {column.candidates[0]}."]
    return cell, []


def _decimal(db: "DuckDBPyConnection", table: str, value: str, column: Declared, *, loose: bool) -> str:
    """Empty if no decimal holds them all."""
    plain, whole, scale = one_row(
        db,
        r"SELECT coalesce(bool_and(regexp_full_match(v, '-?\d+(\.\d+)?')), true),"
        " coalesce(max(length(ltrim(split_part(v, '.', 1), '-0'))), 0),"
        f" coalesce(max(length(rtrim(split_part(v, '.', 2), '0'))), 0) FROM (SELECT {value} AS v FROM {table})",
    )
    precision, declared_scale = column.digits
    if not plain or whole + scale > 38 or (loose and scale > max(_FLOAT_NOISE, declared_scale)):
        return ""
    if 0 < precision <= 38 and scale <= declared_scale and whole <= precision - declared_scale:
        return f"DECIMAL({precision}, {declared_scale})"
    return f"DECIMAL(38, {scale})"
