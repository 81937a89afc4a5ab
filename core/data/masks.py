"""Masks as SQL. No mask can fail, whatever the column holds, so none can put a value in an error."""

import hashlib
from collections.abc import Sequence

from core.access.grants import Mask
from core.access.policy import WHOLE, Rule
from core.data.encoding import column_of
from core.data.rows import Column
from core.data.table import quote_name

_EMAIL = r"'[^@\s]+@[^@\s]+'"


def columns_seen(columns: tuple[Column, ...], rules: Sequence[Rule]) -> tuple[Column, ...]:
    """The columns with the types they have under these rules."""
    if rules == WHOLE:
        return columns
    return tuple(column_of(column.name, "VARCHAR") if _turns_to_text(column, rules) else column for column in columns)


def _turns_to_text(column: Column, rules: Sequence[Rule]) -> bool:
    if "ENUM(" in column.type:  # such a type spells out the values of hidden rows too
        return True
    if any(not rule.rows and not rule.mask_on(column.name) for rule in rules):
        return False
    return any(rule.mask_on(column.name) in ("partial", "hash") for rule in rules)


def masked_sql(column: Column, mask: Mask | None, seen: Column, key: bytes) -> str:
    """The column under one mask or none, in the type of `seen`. NULL stays NULL."""
    value = quote_name(column.name)
    text = f"CAST({value} AS VARCHAR)"
    plain = value if seen == column else text
    match mask:
        case None:
            return plain
        case "partial" if column.is_time:
            return f"left({text}, 4) || '-**-**'"
        case "partial":
            return (
                f"CASE WHEN regexp_full_match({text}, {_EMAIL}) THEN left({text}, 1) || '***@' || "
                f"split_part({text}, '@', 2) WHEN length({text}) >= 8 THEN '***' || right({text}, 4) "
                f"WHEN {value} IS NOT NULL THEN '***' END"
            )
        case "hash":
            return f"left({_hmac_sql(key, text)}, 16)"
        case "redact" if column.type == "VARCHAR":
            return f"CASE WHEN {value} IS NOT NULL THEN '***' END"
        case "redact" | "null":
            return f"CASE WHEN false THEN {plain} END"


def _hmac_sql(key: bytes, text: str) -> str:
    """HMAC-SHA256 (RFC 2104), for which DuckDB has no function."""
    block = (hashlib.sha256(key).digest() if len(key) > 64 else key).ljust(64, b"\0")
    inner, outer = (bytes(byte ^ pad for byte in block).hex() for pad in (0x36, 0x5C))
    return f"sha256(unhex('{outer}') || unhex(sha256(unhex('{inner}') || encode({text}))))"
