"""SQL written for dbt's warehouse, as DuckDB's. What could come out differently there is refused."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from core.errors import Refusal

_DIALECTS = ("duckdb", "postgres", "redshift", "snowflake", "bigquery", "databricks", "spark", "trino", "athena")
"""Those that compare text exactly, as DuckDB does."""

_ALIKE_EVERYWHERE = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null, exp.Paren, exp.Add, exp.Sub, exp.Mul, exp.Neg),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Is, exp.Between, exp.And, exp.Or, exp.Not),
    *(exp.Case, exp.If, exp.Coalesce, exp.Nullif, exp.Abs),
)
_DIVIDING_ALIKE = ("snowflake", "bigquery", "databricks", "spark")
"""The others cut a division of whole numbers short."""


def translated(sql: str, adapter: str, standing_for: Mapping[str, str] | None = None) -> str:
    """With `standing_for`, each name in it must be one of those, and is replaced by that SQL of DuckDB's."""
    tree = exp.Paren(this=_parsed(sql, adapter))
    for node in tree.walk() if adapter != "duckdb" else ():
        is_alike = isinstance(node, _ALIKE_EVERYWHERE) or (isinstance(node, exp.Div) and adapter in _DIVIDING_ALIKE)
        if not is_alike or (node.is_string and adapter not in _DIALECTS):
            raise Refusal(f"its SQL has {node.sql()}, which {adapter or 'dbt'} and DuckDB may work out differently.")
    for column in list(tree.find_all(exp.Column)) if standing_for is not None else ():
        if column.table or not standing_for or column.name.lower() not in standing_for:
            raise Refusal(f"it uses {column.sql()} without saying what that is.")
        part = _parsed(standing_for[column.name.lower()], "duckdb")
        column.replace(part if isinstance(part, exp.Column) else exp.Paren(this=part))
    return str(tree.this.sql("duckdb", comments=False, normalize_functions="lower"))


def column_in(sql: str, adapter: str, *, or_its_day: bool = False) -> str:
    tree = _parsed(sql, adapter).unnest()
    is_cast = isinstance(tree, exp.Cast) and tree.to.is_type("date")
    is_cut = isinstance(tree, exp.DateTrunc | exp.TimestampTrunc) and tree.text("unit").lower() == "day"
    if or_its_day and (is_cast or is_cut):
        tree = tree.this
    if not isinstance(tree, exp.Column):
        raise Refusal(f"{sql} is an expression, where Sayso needs a column.")
    return tree.name


def _parsed(sql: str, adapter: str) -> exp.Expr:
    try:
        [tree] = sqlglot.parse(sql, read=adapter if adapter in _DIALECTS else None)
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        tree = None
    if tree is None or "{{" in sql or "{%" in sql:
        raise Refusal("its SQL is not one plain expression.")
    return tree
