"""SQL to and from DuckDB's own parse tree, so that what is checked is what DuckDB will run."""

import json
from functools import cache
from typing import Any

import duckdb

from core.data.table import quote_text
from core.errors import Refusal

Node = dict[str, Any]

ONLY_READS = "This only reads data. Send one SELECT statement."
_NESTED = (dict, list)


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _call(function: str, argument: str) -> str:
    return str(_parser().execute(f"SELECT {function}({quote_text(argument)})").fetchall()[0][0])


def parse(sql: str, after: str = "") -> Node:
    """The tree of exactly one statement of the SELECT family. `after` is our own opening, if `sql` is a fragment."""
    try:
        parsed = json.loads(_call("json_serialize_sql", after + sql))
    except RecursionError:
        raise Refusal("That SQL is nested too deeply. Write it in simpler steps.") from None
    if parsed["error"]:
        raise Refusal(_why_unparsed(sql, len(after), parsed))
    match parsed["statements"]:
        case [statement]:
            return dict(statement["node"])
        case []:
            raise Refusal("There is no SQL to run.")
        case _:
            raise Refusal("Send one statement at a time.")


def unparse(node: Node) -> str:
    return _call("json_deserialize_sql", json.dumps({"error": False, "statements": [{"node": node}]}))


def _why_unparsed(sql: str, offset: int, failure: Node) -> str:
    if failure["error_type"] != "not implemented" or "SELECT statements" not in failure["error_message"]:
        message = failure["error_message"].rstrip(".!")
        if "position" not in failure:
            return f"That SQL cannot be read: {message}."
        lines = sql.encode()[: int(failure["position"]) - offset].decode(errors="ignore").split("\n")
        return f"That SQL cannot be read: {message} (line {len(lines)}, column {len(lines[-1]) + 1})."
    words = [text.strip().lower() for text, kind in tokens(sql) if kind == duckdb.token_type.keyword]
    if {"pivot", "pivot_wider"} & set(words) and words[0] in ("pivot", "pivot_wider", "select", "from", "with"):
        return "PIVOT needs its values listed, as in PIVOT sales ON year IN (2023, 2024) USING sum(total)."
    return ONLY_READS


def tokens(sql: str) -> list[tuple[str, duckdb.token_type]]:
    """Each token with the space that follows it. Joined up, they give the SQL without its leading space."""
    if "\0" in sql or any("\ud800" <= character <= "\udfff" for character in set(sql)):
        raise Refusal("That SQL holds a character that is not text. Remove it and try again.")
    encoded = sql.encode()  # DuckDB counts in bytes
    found = duckdb.tokenize(sql)
    ends = [start for start, _ in found[1:]] + [len(encoded)]
    return [(encoded[start:end].decode(), kind) for (start, kind), end in zip(found, ends, strict=False)]


def without_semicolon(sql: str) -> str:
    """A statement in a form that can stand inside brackets."""
    start = end = len(sql)
    for text, kind in reversed(tokens(sql)):
        start -= len(text)
        if text.startswith(";"):
            end = start
        elif kind != duckdb.token_type.comment:
            break
    return sql[:end]


def children(node: Node) -> list[Node]:
    """The nodes directly below, under whatever key, so that no walk can miss a part that DuckDB adds."""
    found, pending = [], [value for value in node.values() if type(value) in _NESTED]
    while pending:
        if type(value := pending.pop()) is dict:
            found.append(value)
        elif type(value) is list:
            pending += value
    return found


def descendants(node: Node) -> list[Node]:
    found = [node]
    for each in found:
        found += children(each)
    return found
