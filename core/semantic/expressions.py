"""The SQL of a metric or a dimension, parsed and tied to its table."""

from dataclasses import dataclass
from functools import lru_cache

import sqlglot
from sqlglot import exp

from core.data.rows import Column
from core.errors import Refusal

_FORBIDDEN = (
    ((exp.Query, exp.Table), "a subquery"),
    ((exp.Window,), "a window function"),
    ((exp.Alias, exp.Aliases), "an alias"),
    ((exp.Placeholder, exp.Parameter), "a parameter"),
    ((exp.Columns, exp.PositionalColumn), "columns that it does not name"),
)


@dataclass(frozen=True)
class Expression:
    sql: str
    """For a query of one table. Safe to use as an operand."""
    qualified_sql: str
    """The same, with the table's name before each column."""
    columns: frozenset[str]
    column: Column | None
    """Set when the expression is nothing but this column."""
    aggregates: bool | None
    """None when it calls a function that only the database knows."""
    additive: bool
    """Whether its values for separate groups add up to its value for them all."""
    plain_sum: bool
    """Additive even where a group's value is NULL, which `sum(a) - sum(b)` is not."""
    is_count: bool
    answers_how_many: bool


@lru_cache(maxsize=2048)
def parse_expression(sql: str, owner: str, table: str, columns: tuple[Column, ...]) -> Expression:
    """`owner` names the definition in refusals; `table` is the name that its table goes by."""
    tree = _parse(sql, owner)
    by_name = {column.name.lower(): column for column in columns}
    tree = exp.Paren(this=tree)  # so that every node has a parent to be replaced in
    used = {_tie(node, owner, table, by_name) for node in list(tree.find_all(exp.Column))}
    for division in list(tree.find_all(exp.Div, exp.IntDiv, exp.Mod)):
        if not isinstance(divisor := division.expression.unnest(), exp.Nullif) and not _is_nonzero(divisor):
            division.set("expression", exp.Nullif(this=divisor, expression=exp.Literal.number(0)))
    body = tree.unnest()
    call = _without_filter(body)
    is_count = isinstance(call, exp.Count | exp.CountIf | exp.ApproxDistinct)
    sums_integers = isinstance(call, exp.Sum) and all(
        by_name[node.name.lower()].kind == "integer" for node in call.find_all(exp.Column)
    )
    operand = tree if isinstance(body, exp.Binary | exp.Unary | exp.Predicate) else body
    plain_sql = _write(operand)
    for node in tree.find_all(exp.Column):
        node.set("table", exp.to_identifier(table, quoted=True))
    return Expression(
        sql=plain_sql,
        qualified_sql=_write(operand),
        columns=frozenset(column.name for column in used),
        column=next(iter(used)) if isinstance(body, exp.Column) else None,
        aggregates=True if tree.find(exp.AggFunc) else None if tree.find(exp.Anonymous) else False,
        additive=_is_additive(body),
        plain_sum=_is_plain_sum(body),
        is_count=is_count,
        answers_how_many=is_count or sums_integers,
    )


def _parse(sql: str, owner: str) -> exp.Expr:
    try:
        [tree] = sqlglot.parse(sql, read="duckdb")
    except (sqlglot.errors.SqlglotError, ValueError):
        tree = None
    for kinds, what in _FORBIDDEN:
        if tree and tree.find(*kinds):
            raise Refusal(f"The SQL of {owner} has {what}. Write one expression over the columns of its own table.")
    if not isinstance(tree, exp.Condition | exp.Filter | exp.WithinGroup | exp.AtTimeZone) or any(
        not isinstance(s.parent, exp.Count) for s in tree.find_all(exp.Star)
    ):
        raise Refusal(f"The SQL of {owner} is not one SQL expression. Write one such as sum(amount) or upper(region).")
    if any(isinstance(dot.expression, exp.Func) for dot in tree.find_all(exp.Dot)):
        raise Refusal(f"The SQL of {owner} calls a function with a dot. Write upper(region), not region.upper().")
    return tree


def _tie(node: exp.Column, owner: str, table: str, columns: dict[str, Column]) -> Column:
    """Rewrites `column`, `table.column` or `column.field` to start at the column, spelled as its table spells it."""
    names = [part.name for part in node.parts]
    if len(names) > 1 and names[0].lower() == table.rpartition(".")[2].lower():
        names = names[1:]
    column = columns.get(names[0].lower())
    if column is None:
        raise Refusal(f"The SQL of {owner} uses {'.'.join(names)}, which is not a column of {table}.")
    tied: exp.Expr = exp.column(column.name, quoted=True)
    for field in names[1:]:
        tied = exp.Dot(this=tied, expression=exp.to_identifier(field, quoted=True))
    node.replace(tied)
    return column


def _write(node: exp.Expr) -> str:
    return node.sql("duckdb", comments=False, normalize_functions="lower")


def _without_filter(node: exp.Expr) -> exp.Expr:
    call: exp.Expr = node.this if isinstance(node, exp.Filter) else node
    return call


def _is_nonzero(node: exp.Expr) -> bool:
    return node.is_number and node.to_py() != 0


def _is_plain_sum(node: exp.Expr) -> bool:
    call = _without_filter(node)
    return isinstance(call, exp.Sum | exp.Count | exp.CountIf) and not call.find(exp.Distinct)


def _is_additive(node: exp.Expr) -> bool:
    match node:
        case exp.Paren() | exp.Neg():
            return _is_additive(node.this)
        case exp.Add() | exp.Sub():
            return _is_additive(node.left) and _is_additive(node.right)
        case exp.Mul() if node.left.is_number:
            return _is_additive(node.right)
        case exp.Mul() | exp.Div():
            return node.right.is_number and _is_additive(node.left)
        case exp.Coalesce():
            return _is_additive(node.this) and all(e.is_number and e.to_py() == 0 for e in node.expressions)
        case exp.Round() if decimals := node.args.get("decimals"):
            return decimals.is_int and decimals.to_py() >= 2 and _is_additive(node.this)
    return _is_plain_sum(node)
