"""A reader's attributes, put into a row filter's parse tree as constants of the right type."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime

import duckdb

from core.data.rows import Column
from core.data.syntax import Node, descendants, tokens
from core.data.table import Table
from core.errors import Refusal
from core.linking.account import AttributeValue

Attributes = Mapping[str, tuple[AttributeValue, ...]]

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ENDS_OPERAND = re.compile(r"""[\w"')\]]$""")


def with_parameters(condition: str) -> str:
    """Spell each `:name` as `$name`, which DuckDB parses. Strings, casts, slices and structs keep their colons."""
    parts: list[str] = []
    for text, kind in tokens(condition):
        if kind == duckdb.token_type.operator and text.startswith(("$", "?")):
            raise Refusal("Write an attribute as :name.")
        is_attribute = text == ":" and not (parts and _ENDS_OPERAND.search(parts[-1]))
        parts.append("$" if is_attribute else text)
    return "".join(parts)


def fill_in(condition: Node, attributes: Attributes | None, tables: Sequence[Table]) -> None:
    """Replace each parameter in place. Without attributes they become NULL, which serves to check the rest."""

    def constants(parameter: Node, other: Node | None) -> list[Node]:
        if attributes is None:
            return [_constant("NULL_LITERAL", "")]
        name = parameter["identifier"]
        typed = [typed_constant(name, value, _column(other, tables)) for value in attributes[name]]
        return list({repr(node): node for node in typed}.values())

    def fill_single(operand: Node, other: Node | None) -> None:
        if _is_parameter(operand):
            only, *more = constants(operand, other)
            if more:
                name = operand["identifier"]
                raise Refusal(f"Someone has several values for :{name}, where one is needed. Write IN :{name}.")
            _become(operand, only)

    for node in descendants(condition):  # parents come first, so each parameter is met with what it is compared to
        match node:
            case {"function_name": "contains", "arguments": [{"expression": values}, {"expression": item}]} if (
                _is_parameter(values)  # this is how DuckDB parses `item IN $values`
            ):
                _become(node, {"class": "OPERATOR", "type": "COMPARE_IN", "children": [item, dict(values)]})
                values.clear()
        match node:
            case {"type": "COMPARE_IN" | "COMPARE_NOT_IN", "children": [item, *listed]}:
                node["children"] = [item]
                for each in listed:
                    node["children"] += constants(each, item) if _is_parameter(each) else [each]
                    if _is_parameter(each):
                        each.clear()
                fill_single(item, listed[0])
            case {"class": "COMPARISON", "left": left, "right": right}:
                fill_single(left, right)
                fill_single(right, left)
            case {"class": "BETWEEN", "input": item, "lower": lower, "upper": upper}:
                fill_single(lower, item)
                fill_single(upper, item)
            case _:
                fill_single(node, None)


def _is_parameter(node: Node) -> bool:
    return node.get("class") == "PARAMETER"


def _become(node: Node, other: Node) -> None:
    node.clear()
    node.update(other)


def _constant(kind: str, text: str) -> Node:
    return {"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": {"kind": kind, "text": text}}


def _column(node: Node | None, tables: Sequence[Table]) -> Column | None:
    """The column that this expression is, if its name leaves no doubt about its kind."""
    if not node or node.get("class") != "COLUMN_REF":
        return None
    return column_called(node["column_names"][-1], tables)


def column_called(name: str | None, tables: Sequence[Table]) -> Column | None:
    columns = [column for table in tables if name and (column := table.column(name))]
    return columns[0] if len({column.kind for column in columns}) == 1 else None


def typed_constant(name: str, value: AttributeValue, column: Column | None) -> Node:
    """DuckDB's own casts would let the number 7 match the code '007', and the text '3.6' match the id 4."""
    kind = column.kind if column else None
    takes_number = column is None or column.is_number
    match value:
        case bool():
            if kind in (None, "boolean"):
                return _constant("BOOLEAN", str(value).lower())
        case int() if takes_number:
            return _constant("INTEGER", str(value))
        case float() if takes_number and math.isfinite(value):
            return _constant("NUMERIC", repr(value))
        case str() if column and column.is_number and _NUMBER.fullmatch(value):
            return _constant("NUMERIC" if "." in value else "INTEGER", value)
        case str() if column and column.is_time and (moment := _iso(value, column)):
            return _constant("STRING", moment)
        case str() if kind in (None, "text") and "\0" not in value:
            return _constant("STRING", value)
    if column is None:
        raise Refusal(f"Someone's value for :{name} cannot be used in SQL. Correct their attributes.")
    needed = {"text": "text, in quotes", "boolean": "true or false"}.get(column.kind, "a number")
    raise Refusal(
        f"Someone's value for :{name} does not fit the column {column.name}. "
        f"It must be {'a date such as 2024-01-31' if column.is_time else needed}."
    )


def _iso(text: str, column: Column) -> str | None:
    try:
        return (date if column.kind == "date" else datetime).fromisoformat(text).isoformat()
    except ValueError:
        return None
