"""A live table as one reader sees it: their grants, added up cell by cell, as one SELECT."""

import contextlib
from collections.abc import Collection, Mapping, Sequence

from sqlglot import exp

from core.access.grants import Mask
from core.access.policy import Rule
from core.data.catalog import VisibleTable
from core.data.live.allowed import parse_one
from core.data.live.binding import name
from core.data.live.conditions import condition_of
from core.data.live.dialects import POSTGRES, Dialect
from core.data.live.stored import no_column, stored_select
from core.data.rows import Column
from core.data.table import Table
from core.errors import Refusal

_MOST_REVEALING_FIRST: tuple[Mask | None, ...] = (None, "partial", "redact")
"""What is left, `hash` included, gives NULL."""
_YEAR = "substring(v, 1, 4) || '-**-**'"
_PARTIAL = r"""CASE
    WHEN regexp_matches(v, '^[^@]+@[^@]+$') AND NOT regexp_matches(v, '[ {breaks}]')
        THEN substring(v, 1, 1) || '***' || substring(v, strpos(v, '@'))
    WHEN length(v) >= 8 THEN '***' || substring(v, length(v) - 3)
    WHEN v IS NOT NULL THEN '***' END""".format(breaks="\t\n\f\r")
_REDACTED = "CASE WHEN v IS NOT NULL THEN '***' END"


def view_select(
    visible: VisibleTable, names: Collection[str], tables: Mapping[str, Table], dialect: Dialect, timezone: str
) -> exp.Select:
    table = visible.table
    conditions = {rule: found for rule in visible.rules if (found := _condition(table, rule, tables, timezone))}
    if Rule() in conditions:
        return stored_select(table, names, timezone)
    read = [pair for pair in zip(table.columns, visible.columns, strict=True) if pair[0].name.lower() in names]
    flags = {rule: name(f"sayso_rule_{number}") for number, rule in enumerate(conditions)}
    if any(table.column(flag.name) for flag in flags.values()):
        raise Refusal("Your access to that data no longer fits it. Ask an admin to check your grants.")
    filtered_on = {column.name for condition in conditions.values() for column in condition.find_all(exp.Column)}
    admitted = (
        exp.select(*(exp.Column(this=name(column.name)) for column, _ in read), no_column())
        .select(*(condition.as_(flags[rule].copy()) for rule, condition in conditions.items()))
        .from_(stored_select(table, {*names, *filtered_on}, timezone).subquery(name(table.name)))
        .where(exp.or_(*conditions.values()) if conditions else exp.false())
    )
    cells = [_cell(column, seen, flags, dialect).as_(name(column.name)) for column, seen in read]
    select = exp.select(*cells or [no_column()]).from_(admitted.subquery(name("admitted")))
    # PostgreSQL moves none of the reader's conditions past an OFFSET, so they never meet a hidden row.
    return select.offset(0) if dialect == POSTGRES and any(rule.rows for rule in visible.rules) else select


def _condition(table: Table, rule: Rule, tables: Mapping[str, Table], timezone: str) -> exp.Expr | None:
    """None for a rule that no longer fits the table or the reader's attributes: it admits nothing."""
    if not all(table.column(column) for column, _ in rule.masks):
        return None
    if not rule.rows:
        return exp.true()
    with contextlib.suppress(Refusal):
        return condition_of(table, rule.rows, dict(rule.values), tables, timezone)
    return None


def _cell(column: Column, seen: Column, flags: Mapping[Rule, exp.Identifier], dialect: Dialect) -> exp.Expr:
    """Where there is no fence, a condition that is moved ahead of the filter finds only NULL in a hidden row."""
    value: exp.Expr = exp.Column(this=name(column.name))
    text = exp.cast(value, "TEXT")
    plain = value if seen == column else text
    giving = {mask: [flags[r] for r in flags if r.mask_on(column.name) == mask] for mask in _MOST_REVEALING_FIRST}
    if dialect == POSTGRES and len(giving[None]) == len(flags):
        return plain
    forms = {None: plain, "partial": _over(_YEAR if column.is_time else _PARTIAL, text)}
    if column.type == "VARCHAR":
        forms["redact"] = _over(_REDACTED, value)
    branches = [
        exp.If(this=_any_of(giving[mask]), true=forms[mask]) for mask in giving if giving[mask] and mask in forms
    ]
    return exp.Case(ifs=branches or [exp.If(this=exp.false(), true=plain)])


def _over(template: str, value: exp.Expr) -> exp.Expr:
    return parse_one(template, "duckdb").transform(lambda node: value.copy() if isinstance(node, exp.Column) else node)


def _any_of(flags: Sequence[exp.Identifier]) -> exp.Expr:
    return exp.or_(*(exp.Column(this=flag.copy()) for flag in flags))
