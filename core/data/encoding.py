"""The one way from DuckDB's types and values to columns and cells."""

from core.data.rows import Column, Kind

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_TIMESTAMPS = ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS")
_KINDS: dict[str, Kind] = {
    **{sign + name: "integer" for name in _INTEGERS for sign in ("", "U")},
    **dict.fromkeys(_TIMESTAMPS, "timestamp"),
    "FLOAT": "float",
    "DOUBLE": "float",
    "BIGNUM": "decimal",
    "BOOLEAN": "boolean",
    "DATE": "date",
}


def column_of(name: str, duckdb_type: str) -> Column:
    is_decimal = duckdb_type.startswith("DECIMAL(") and duckdb_type.endswith(")")
    return Column(name, duckdb_type, "decimal" if is_decimal else _KINDS.get(duckdb_type, "text"))


def cell_sql(column: Column, value: str) -> str:
    """SQL that turns the expression `value`, of this column's type, into a `Cell`.

    DuckDB does the encoding because Python's types lose things: a month becomes 30 days and infinity the year 9999.
    """
    text = f"CAST({value} AS VARCHAR)"
    match column.kind:
        case "integer" | "boolean":
            return value
        case "decimal" | "text":
            return text
        case "float":
            finite = f"CAST({text} AS DOUBLE)" if column.type == "FLOAT" else value  # else 0.1 reads 0.10000000149
        case "date":
            finite = text
        case "timestamp" if column.type in ("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"):
            finite = rf"regexp_replace(replace({text}, ' ', 'T'), '([+-]\d\d)$', '\1:00')"
        case "timestamp":
            finite = f"replace({text}, ' ', 'T')"
    return f"CASE WHEN isfinite({value}) THEN {finite} END"
