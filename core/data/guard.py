"""The allow-list over a parse tree. What it does not know, it refuses."""

import re
import string
from dataclasses import dataclass, field

from core.data.functions import check_function
from core.data.syntax import ONLY_READS, Node, children
from core.errors import Refusal

_EXPRESSIONS = {
    *("BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION"),
    *("LAMBDA", "OPERATOR", "PARAMETER", "POSITIONAL_REFERENCE", "STAR", "SUBQUERY", "TYPE", "WINDOW"),
}
_CLAUSES = {
    *("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"),
    *("BASE_TABLE", "EMPTY", "EXPRESSION_LIST", "JOIN", "PIVOT", "SHOW_REF", "SUBQUERY", "TABLE_FUNCTION"),
    *("DISTINCT_MODIFIER", "LIMIT_MODIFIER", "ORDER_MODIFIER", "ASCENDING", "DESCENDING", "ORDER_DEFAULT"),
}
# Were DuckDB ever to scope a WITH name differently than we do, these would reach a file or a system view.
RISKY_NAME = re.compile(r"^(duckdb|pg|pragma|sqlite)_|[./\\]")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def fold(name: str) -> str:
    """A name as DuckDB compares it: only ASCII letters lose their case."""
    return name.translate(_ASCII_LOWER)


@dataclass
class Outline:
    """What a statement refers to."""

    tables: list[Node] = field(default_factory=list)
    """Each reference to a stored table, as opposed to a WITH name."""
    parameters: list[Node] = field(default_factory=list)
    functions: set[str] = field(default_factory=set)


def guard(statement: Node) -> Outline:
    outline = Outline()
    pending: list[tuple[Node, frozenset[str]]] = [(statement, frozenset())]
    while pending:
        node, in_scope = pending.pop()
        if "class" in node:
            _check_expression(node, outline)
        elif isinstance(node.get("type"), str):
            _check_clause(node)
        if node.get("pivot_enum"):
            raise Refusal("PIVOT needs its values listed in brackets after IN.")

        rest = dict(node)
        for entry in rest.pop("cte_map", {"map": []})["map"]:
            pending.append((entry["value"], in_scope))  # it sees the earlier names, but not its own
            in_scope |= {fold(entry["key"])}
        match node.get("type"):
            case "RECURSIVE_CTE_NODE":
                pending.append((rest.pop("right"), in_scope | {fold(node["cte_name"])}))
            case "TABLE_FUNCTION":
                function = rest.pop("function")
                check_function(".".join(function["qualified_name"]["path"]), "table")
                pending += ((child, in_scope) for child in children(function))
            case "BASE_TABLE" if not _is_with_name(node, in_scope):
                outline.tables.append(node)
        pending += ((child, in_scope) for child in children(rest))
    return outline


def path_of(table: Node) -> tuple[str, ...]:
    return tuple(table["qualified_name"]["path"])


def _is_with_name(table: Node, in_scope: frozenset[str]) -> bool:
    name, *more = path_of(table)
    if more or fold(name) not in in_scope:
        return False
    if RISKY_NAME.search(fold(name)):
        raise Refusal(f"{name} cannot be a name in WITH, as it looks like a file or a system table. Choose another.")
    return True


def _check_expression(node: Node, outline: Outline) -> None:
    match node["class"]:
        case "FUNCTION" | "WINDOW":
            check_function(node["function_name"], "expression")
            outline.functions.add(node["function_name"].lower())
        case "PARAMETER":
            outline.parameters.append(node)
        case "TYPE" if len(path_of(node)) > 1:
            raise Refusal("Name a type without a schema, as in CAST(total AS INTEGER).")
        case kind if kind not in _EXPRESSIONS:
            raise Refusal(f"That kind of expression ({kind}) is not available here.")


def _check_clause(node: Node) -> None:
    if node["type"] not in _CLAUSES:
        raise Refusal(ONLY_READS)
    if node["type"] == "SHOW_REF" and (node["show_type"] not in ("DESCRIBE", "SUMMARY") or not node["query"]):
        raise Refusal("SHOW is not available here. Ask for the list of tables, or DESCRIBE one of them.")
    if node.get("at_clause"):
        raise Refusal("AT is not available here: a query reads each table as it is now.")
