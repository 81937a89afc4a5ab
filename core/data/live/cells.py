"""From a driver's types and values to columns and cells, encoded as DuckDB's are."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from core.data.encoding import column_of
from core.data.rows import Cell, Column

_ZONED = "TIMESTAMP WITH TIME ZONE"
_BY_NAME = {
    **dict.fromkeys(("int2", "int4", "int8", "tinyint", "smallint", "integer", "bigint"), "BIGINT"),
    **dict.fromkeys(("float4", "float8", "real", "double"), "DOUBLE"),
    **dict.fromkeys(("bool", "boolean"), "BOOLEAN"),
    **dict.fromkeys(("numeric", "decimal"), "DECIMAL"),
    **dict.fromkeys(("timestamptz", "timestamp with time zone"), _ZONED),
    "timestamp": "TIMESTAMP",
    "date": "DATE",
}
_BY_CLASS = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", Decimal: "DECIMAL", datetime: "TIMESTAMP", date: "DATE"}


def encode_column(
    heading: str, type_name: str, whole: bool, values: Sequence[object], timezone: str
) -> tuple[Column, list[Cell]]:
    """Where the driver's name for the type is not known, the values tell."""
    present = [value for value in values if value is not None]
    type_ = _BY_NAME.get(re.sub(r"\(.*\)", "", type_name.lower()))
    type_ = type_ or _BY_CLASS.get(type(next(iter(present), None)), "VARCHAR")
    if type_ == "DECIMAL":
        exponents = (value.as_tuple().exponent for value in present if isinstance(value, Decimal))
        scale = max((-exponent for exponent in exponents if isinstance(exponent, int)), default=0)
        type_ = "HUGEINT" if whole and scale <= 0 else f"DECIMAL(38,{max(scale, 0)})"
    column, zone = column_of(heading, type_), ZoneInfo(timezone)
    return column, [None if value is None else _cell(value, column, zone) for value in values]


def _cell(value: object, column: Column, zone: ZoneInfo) -> Cell:
    match value:
        case bool() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal() if not value.is_finite():
            return None
        case Decimal():
            return int(value) if column.kind == "integer" else f"{value:f}"
        case datetime():
            text = (value.astimezone(zone) if value.tzinfo else value).isoformat()
            return re.sub(r"(\.\d+?)0+(?!\d)", r"\1", text)
        case str() if column.is_time:
            text = re.sub(r"(:\d\d(\.\d+)?[+-]\d\d)$", r"\1:00", value.replace(" ", "T", 1))
            return None if "infinity" in value else text
    return str(value)
