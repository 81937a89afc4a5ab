"""Keeps the meaning of DuckDB's SQL where sqlglot's own translation would fail or give other figures."""

from sqlglot import exp

from core.data.live.binding import name
from core.data.live.dialects import POSTGRES, TRINO, Dialect
from core.errors import Refusal

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Between, exp.In)


def align_unions(tree: exp.Expr) -> None:
    """UNION ALL BY NAME, as a plain UNION ALL. It comes before binding, as it repeats parts of the query."""
    for union in list(tree.find_all(exp.SetOperation)):
        if not union.args.get("by_name"):
            continue
        branches = _branches(union)
        holders = {column.lower(): branch for branch in reversed(branches) for column in branch.named_selects}
        names = list(dict.fromkeys(column.lower() for branch in branches for column in branch.named_selects))
        aligned: list[exp.Select] = []
        for branch in branches:
            own = {column.lower() for column in branch.named_selects}
            # PostgreSQL takes two bare NULLs for text, so those of the first branch borrow their type.
            cells = [
                exp.Column(this=name(each)) if each in own else exp.null() if aligned else _no_row(each, holders[each])
                for each in names
            ]
            select = exp.select(*(cell.as_(name(each)) for cell, each in zip(cells, names, strict=True)))
            aligned.append(select.from_(branch.subquery("branch")))
        for branch, select in zip(branches, aligned, strict=True):
            branch.replace(select)


def _branches(node: exp.Expr) -> list[exp.Select]:
    if isinstance(node, exp.Union) and node.args.get("by_name") and not node.args.get("distinct"):
        node.set("by_name", None)
        return [*_branches(node.this), *_branches(node.expression)]
    if not isinstance(node, exp.Select) or node.is_star or not all(node.named_selects):
        raise Refusal("On a live source, BY NAME needs UNION ALL and a name for each column.")
    return [node]


def _no_row(column: str, branch: exp.Select) -> exp.Expr:
    return exp.select(exp.Column(this=name(column))).from_(branch.subquery("branch")).where(exp.false()).subquery()


def translate(tree: exp.Query, dialect: Dialect) -> None:
    """In place, on a bound tree."""
    for select in list(tree.find_all(exp.Select)):
        _spell_out_clauses(select)
    for node in reversed(list(tree.dfs())):  # operands before what uses them
        parent, key, index = node.parent, node.arg_key, node.index
        if parent and key and (new := _translated(node, dialect)) is not node:
            new.type = node.type
            parent.set(key, new, index)


def _spell_out_clauses(select: exp.Select) -> None:
    if (group := select.args.get("group")) and group.args.get("all") and not group.expressions:
        keys = [
            each.unalias().copy()
            for each in select.selects
            if each.find(exp.Column) and not each.find(exp.AggFunc, exp.Window)
        ]
        select.set("group", exp.Group(expressions=keys) if keys else None)
    aliased = {each.alias_or_name: each.unalias() for each in select.selects}
    for term in order.expressions if (order := select.args.get("order")) else ():
        if isinstance(term.this, exp.Var):
            raise Refusal("On a live source, list the columns to order by.")
        for column in list(term.find_all(exp.Column)):  # elsewhere an alias can only be a whole term
            if column is not term.this and not column.table and column.name in aliased:
                column.replace(exp.paren(aliased[column.name]))


def _translated(node: exp.Expr, dialect: Dialect) -> exp.Expr:
    match node:
        case exp.Div():
            divisor = exp.Nullif(this=node.expression, expression=exp.Literal.number(0))
            return exp.Div(this=_cast(node.this, "DOUBLE"), expression=divisor, typed=True)
        case exp.Avg() if isinstance(node.this, exp.Distinct):
            node.this.set("expressions", [_cast(each, "DOUBLE") for each in node.this.expressions])
        case exp.Avg():  # Trino would round the average of decimals to their own scale
            node.set("this", _cast(node.this, "DOUBLE"))
        case exp.Round() if dialect == POSTGRES and node.this.is_type("double", "float"):
            node.set("this", exp.Cast(this=node.this, to=exp.DataType(this=exp.DataType.Type.DECIMAL)))
            return _cast(node, "DOUBLE")
        case exp.AnyValue():  # DuckDB's passes over NULL
            return exp.Max(this=node.this)
        case exp.IgnoreNulls() if isinstance(node.this, exp.Max | exp.Sum):  # left by any_value, also inside a sum
            return node.this
        case exp.CountIf():
            return exp.Count(this=exp.case().when(node.this, exp.Literal.number(1)))
        case exp.Contains():
            return exp.paren(exp.StrPosition(this=node.this, substr=node.expression) > 0)
        case exp.Median() | exp.PercentileCont() | exp.PercentileDisc() if dialect == TRINO:
            raise Refusal("Trino has no exact median or percentile, so this cannot be worked out on that source.")
        case exp.DateTrunc() | exp.TimestampTrunc() if node.this.is_type("date"):
            node.set("this", _cast(node.this, "TIMESTAMP"))
        case exp.Add() | exp.Sub() if dialect != POSTGRES and node.this.is_type("date"):
            return _date_arithmetic(node)
        case exp.Literal() if node.is_string and isinstance(node.parent, _COMPARISONS):
            return _as_compared(node, node.parent)
    return node


def _date_arithmetic(node: exp.Binary) -> exp.Expr:
    if node.right.is_type(*exp.DataType.INTEGER_TYPES):
        days = node.right if isinstance(node, exp.Add) else exp.Neg(this=exp.paren(node.right))
        return exp.DateAdd(this=node.left, expression=days, unit=exp.var("DAY"))
    if node.right.is_type("date") and isinstance(node, exp.Sub):
        return exp.DateDiff(this=node.left, expression=node.right, unit=exp.var("DAY"))
    return node


def _as_compared(text: exp.Literal, comparison: exp.Expr) -> exp.Expr:
    """DuckDB reads text as the date or time that it is compared with."""
    other = comparison.expression if text is comparison.this else comparison.this
    if other and other.type and other.is_type(*exp.DataType.TEMPORAL_TYPES):
        return exp.Cast(
            this=exp.Literal.string(text.name.replace("T", " ", text.name[10:11] == "T")), to=other.type.copy()
        )
    return text


def _cast(node: exp.Expr, type_: str) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType.build(type_))
